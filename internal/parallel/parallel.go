// Package parallel spreads the work on a list over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below count.
func Each(count int, work func(i int)) {
	Runs(count, 1, func(_, from, to int) {
		for i := from; i < to; i++ {
			work(i)
		}
	})
}

// Workers returns how many goroutines [Runs] uses at most.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Runs cuts the indexes below count into runs of at least shortest, and calls work
// for each with the number of the goroutine that has taken it. A few goroutines take
// the runs in turn: one for each would cost as much as a small piece of work.
func Runs(count, shortest int, work func(worker, from, to int)) {
	if count <= shortest {
		work(0, 0, count)
		return
	}
	const runsEach = 16
	workers := Workers()
	length := max(shortest, count/(workers*runsEach))
	var next atomic.Int64
	drain := func(worker int) {
		for {
			from := int(next.Add(1)-1) * length
			if from >= count {
				return
			}
			work(worker, from, min(from+length, count))
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(workers, (count+length-1)/length); worker++ {
		others.Add(1)
		go func() {
			defer others.Done()
			drain(worker)
		}()
	}
	drain(0)
	others.Wait()
}
