// Package pool reuses working memory without letting a huge input pin its own.
package pool

import (
	"sync"
	"weak"
)

// large is the input size, in bytes, from which memory is held only weakly.
const large = 256 << 10

// Pool holds values of T whose size follows that of some input. The zero Pool
// is ready to use.
//
// A sync.Pool alone would hand a huge value to the next small job, and so keep
// it alive for as long as there is work. Here it serves only large jobs, and the
// first collection that finds it idle frees it.
type Pool[T any] struct{ small, large sync.Pool }

// Get returns a used or a zero value for an input of the given size.
func (p *Pool[T]) Get(size int) *T {
	var value *T
	if size < large {
		value, _ = p.small.Get().(*T)
	} else if held, ok := p.large.Get().(*weak.Pointer[T]); ok {
		value = held.Value()
	}
	if value == nil {
		value = new(T)
	}
	return value
}

// Put hands back a value that has grown to serve an input of the given size.
func (p *Pool[T]) Put(value *T, size int) {
	if size < large {
		p.small.Put(value)
	} else {
		held := weak.Make(value)
		p.large.Put(&held)
	}
}
