package schema

import "sync"

// memo does each piece of work once, without making other keys wait for it.
type memo[K comparable, V any] struct{ work sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	once, _ := m.work.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}
