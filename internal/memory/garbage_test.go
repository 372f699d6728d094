package memory

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheCollectorFollowsTheSizeOfTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	LimitGarbage()
	comesTo := func(least, most uint64) func() bool {
		return func() bool {
			runtime.GC()
			percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(percent)
			return percent[0].Value.Uint64() >= least && percent[0].Value.Uint64() <= most
		}
	}
	large := make([]byte, 2*garbageRoom)
	require.Eventually(t, comesTo(45, 50), time.Minute, time.Millisecond)
	runtime.KeepAlive(large)
	require.Eventually(t, comesTo(mostPercent, mostPercent), time.Minute, time.Millisecond)
}
