package console

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowCountNeverHoldsAPageUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			m       cache[string, int]
			loads   int
			failure error
		)
		get := func() (int, error) {
			ctx, cancel := context.WithTimeout(t.Context(), countWait)
			defer cancel()
			value, err := m.get(ctx, "key", time.Minute, func(context.Context) (int, error) {
				time.Sleep(time.Second)
				loads++
				return loads, failure
			})
			if value == nil {
				return 0, err
			}
			return *value, err
		}
		for i, step := range []struct {
			after   time.Duration
			failure error
			want    int
			fails   bool
		}{
			{0, nil, 0, false}, {0, nil, 0, false}, {time.Second, nil, 1, false},
			{time.Minute, nil, 1, false}, {time.Second, nil, 2, false},
			{time.Minute, errors.New("down"), 2, false}, {time.Second, nil, 0, true},
			{retryAfter, nil, 0, true}, {time.Second, nil, 4, false},
		} {
			time.Sleep(step.after)
			synctest.Wait()
			failure = step.failure
			if got, err := get(); got != step.want || (err != nil) != step.fails {
				t.Errorf("step %d gets %d, %v", i, got, err)
			}
		}
	})
}
