package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// garbageRoom is about how far a worker's heap may grow beyond what is in use. By default Go lets a heap double. That
// collects a small heap too often, and gives a large pool as much room again as it needs.
const garbageRoom = 384 << 20

// The percent stays within these, so that a huge heap is not collected all the time and an idle worker stays small.
const leastPercent, mostPercent = 20, 400

// LimitGarbage paces the collector by garbageRoom from now on, unless GOGC is set. It may be called again.
var LimitGarbage = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
})

func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(live[0].Value.Uint64()))
	// Nothing refers to this object, so the next collection calls pace again.
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

func percentFor(liveBytes uint64) int {
	return int(min(max(100*garbageRoom/max(liveBytes, 1), leastPercent), mostPercent))
}
