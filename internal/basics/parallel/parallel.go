// Package parallel spreads independent work over the processors.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls do for each index below n, and returns the error of the lowest index that failed.
// After an error it starts no further calls.
func For(n int, do func(i int) error) error {
	var (
		next    atomic.Int64 // The lowest index that no worker has taken.
		workers sync.WaitGroup
		errs    = make([]error, n)
	)
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() {
			for {
				i := int(next.Add(1) - 1)
				if i >= n {
					return
				}
				errs[i] = do(i)
				if errs[i] != nil {
					next.Store(int64(n)) // No index is left for any worker to take.
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}

// Each is like For, for work that cannot fail.
func Each(n int, do func(i int)) {
	_ = For(n, func(i int) error { // No call returns an error.
		do(i)
		return nil
	})
}
