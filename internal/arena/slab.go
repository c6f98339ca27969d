package arena

// Slab hands out zeroed values of T, many to an allocation. The zero Slab is ready to use.
type Slab[T any] struct {
	chunk []T
	used  int
}

// Take returns count values, which are valid until [Slab.Reset].
func (s *Slab[T]) Take(count int) []T {
	if count > len(s.chunk)-s.used {
		const largest = 1024 // of a chunk that is not needed whole
		s.chunk, s.used = make([]T, max(count, min(2*len(s.chunk), largest))), 0
	}
	s.used += count
	return s.chunk[s.used-count : s.used : s.used]
}

// New is [Slab.Take] for one value.
func (s *Slab[T]) New() *T { return &s.Take(1)[0] }

// Reset reuses the memory.
func (s *Slab[T]) Reset() {
	clear(s.chunk[:s.used])
	s.used = 0
}
