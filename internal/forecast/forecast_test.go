package forecast

import (
	"testing"
	"time"

	"scoutmail/internal/scout"
)

var (
	zone  = time.FixedZone("JST", 9*60*60)
	three = time.Date(2026, time.April, 1, 3, 0, 0, 0, zone)
)

func minute(n int) time.Time { return three.Add(time.Duration(n) * time.Minute) }

func step(stage scout.Stage, from, to int, spent scout.Spent) scout.Step {
	return scout.Step{Stage: stage, StartedAt: minute(from), EndedAt: minute(to), Spent: spent}
}

func TestForecast(t *testing.T) {
	ended := func(stage scout.Stage, at int) scout.Step { return step(stage, 0, at, scout.Spent{}) }
	run := &scout.Run{FrozenAt: three, Chunks: 4, Ranges: 1}
	whole := []scout.Step{
		ended(scout.StagePrepare, 5), ended(scout.StageIndex, 10),
		ended(scout.StageScore, 20), ended(scout.StageScore, 30),
		ended(scout.StageScore, 40), ended(scout.StageScore, 50),
		ended(scout.StageRank, 55),
	}
	usual := phasesOf(run, whole)
	r := Reader{Calendar: scout.Calendar{Zone: zone}, Slots: []scout.SlotTime{
		{Name: "evening", At: scout.TimeOfDay{Hour: 18}}, {Name: "morning", At: scout.TimeOfDay{Hour: 8}},
	}}
	for _, c := range []struct {
		name      string
		done, now int
		usual     []phase
		finish    time.Time
		misses    bool
	}{
		{"nothing to go by", 0, 1, nil, time.Time{}, false},
		{"nothing to go by, and the slot is past", 0, 301, nil, time.Time{}, true},
		{"just begun", 0, 1, usual, minute(55), false},
		{"a slow start", 1, 280, usual, minute(325), true},
		{"half the chunks of a first run", 4, 30, nil, minute(50), false},
		{"half the chunks", 4, 30, usual, minute(55), false},
		{"stalled after one chunk", 3, 90, usual, minute(335), true},
		{"only publishing is left", 7, 56, usual, minute(56), false},
	} {
		f := r.forecast(run, whole[:c.done], c.usual, minute(c.now))
		if !f.Finish.Equal(c.finish) || f.Misses != c.misses || f.Slot != "morning" || !f.SlotAt.Equal(minute(300)) {
			t.Errorf("%s: the run %s", c.name, f)
		}
	}
	if name, at := r.nextSlot(minute(16 * 60)); name != "morning" || !at.Equal(minute(29*60)) {
		t.Errorf("after the evening comes %s at %s", name, at)
	}
	r.Calendar.Blackouts = []scout.Date{scout.DateOf(three, zone)}
	if _, at := r.nextSlot(three); !at.Equal(minute(29 * 60)) {
		t.Errorf("on a blackout date the next slot is at %s", at)
	}
}

func TestBottleneck(t *testing.T) {
	const m = time.Minute
	scoring := func(from, to int) scout.Step {
		return step(scout.StageScore, from, to, scout.Spent{Compute: time.Duration(to-from) * m})
	}
	run := &scout.Run{FrozenAt: three}
	for _, c := range []struct {
		name    string
		percent int
		steps   []scout.Step
	}{
		{"Solr", 60, []scout.Step{step(scout.StageSearch, 2, 10, scout.Spent{Solr: 6 * m, MySQL: 2 * m})}},
		{"MySQL", 75, []scout.Step{step(scout.StageRank, 0, 4, scout.Spent{Compute: m, MySQL: 3 * m})}},
		{"scoring", 100, []scout.Step{scoring(1, 3), scoring(0, 9)}},
		// Together the steps took longer than the wait, but they ran side by side.
		{"waiting", 60, []scout.Step{scoring(6, 10), scoring(6, 10)}},
	} {
		if b := bottleneckOf(run, c.steps); b.Name != c.name || b.Percent != c.percent {
			t.Errorf("got %s, want %s with %d%%", b, c.name, c.percent)
		}
	}
	if b := bottleneckOf(run, nil); b != nil {
		t.Errorf("a run with no steps has the bottleneck %s", b)
	}
}
