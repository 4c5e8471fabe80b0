package durable

import (
	"sync"
	"sync/atomic"
)

// Parallel is how many files are worth having under way at once.
const Parallel = 64

// workers is how many calls Each has running. More only cost threads.
const workers = 8

// Each calls do for every item, side by side, and returns when all are done.
func Each[T any](items []T, do func(T)) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			do(items[i])
		}
	}
	var others sync.WaitGroup
	for range min(workers, len(items)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
