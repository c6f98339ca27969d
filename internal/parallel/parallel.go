// Package parallel spreads the work on a list of files over all cores.
package parallel

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below count, and joins the errors in order.
// A few goroutines take the indexes in turn: one for each small file would cost
// as much as reading it.
func Each(count int, work func(i int) error) error {
	errs := make([]error, count)
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			errs[i] = work(i)
		}
	}
	var others sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) - 1 {
		others.Add(1)
		go func() {
			defer others.Done()
			drain()
		}()
	}
	drain()
	others.Wait()
	return errors.Join(errs...)
}
