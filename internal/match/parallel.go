package match

import (
	"runtime"
	"sync"
)

// inParallel splits 0 to n among the processors.
func inParallel(n int, work func(first, end int)) {
	var group sync.WaitGroup
	parts := runtime.GOMAXPROCS(0)
	for part := range parts {
		group.Go(func() { work(n*part/parts, n*(part+1)/parts) })
	}
	group.Wait()
}
