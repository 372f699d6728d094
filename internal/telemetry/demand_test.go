package telemetry

import (
	"testing"
	"time"

	"scoutmail/internal/scout"
)

func TestWorkersAreAskedForAheadOfTheWork(t *testing.T) {
	zone := time.FixedZone("JST", 9*60*60)
	d := Demand{Busy: 4, Lead: 15 * time.Minute, Times: []scout.TimeOfDay{{Minute: 5}, {Hour: 8}}, Zone: zone}
	at := func(hour, minute int) time.Time {
		return time.Date(2026, time.March, 31, hour, minute, 0, 0, d.Zone).UTC()
	}
	for _, c := range []struct {
		now             time.Time
		working, queued bool
		want            int
	}{
		{now: at(7, 44)}, {now: at(7, 45), want: 4}, {now: at(8, 5), want: 4}, {now: at(8, 6)},
		{now: at(23, 49)}, {now: at(23, 50), want: 4},
		{now: at(12, 0), working: true, want: 4}, {now: at(12, 0), queued: true, want: 1},
	} {
		if got := d.workers(c.now, c.working, c.queued); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
