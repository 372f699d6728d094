package worker

import (
	"testing"
	"testing/synctest"
	"time"

	"go.temporal.io/sdk/worker"
)

type slowToStop struct {
	worker.Worker
	takes time.Duration
}

func (w slowToStop) Stop() { time.Sleep(w.takes) }

func TestADrainWaitsForEveryQueueButNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cases := map[time.Duration]time.Duration{drainTimeout: drainTimeout, time.Minute: 8500 * time.Millisecond}
		for slowest, want := range cases {
			began := time.Now()
			drain([]worker.Worker{slowToStop{takes: time.Second}, slowToStop{takes: slowest}})
			if took := time.Since(began); took != want {
				t.Errorf("with a queue that takes %v, the drain took %v, want %v", slowest, took, want)
			}
			time.Sleep(slowest)
		}
	})
}
