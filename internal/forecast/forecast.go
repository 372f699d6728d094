package forecast

import (
	"fmt"
	"slices"
	"time"

	"scoutmail/internal/scout"
)

// Forecast sets a run's finish against the first slot after its start, which would have to wait for it.
// Its times are in the configured zone.
type Forecast struct {
	// Finish is zero while there is neither a finished chunk nor an earlier run to go by.
	Finish time.Time `json:"finish,omitzero"`
	// Slot is empty if no slot is due by the end of the next day.
	Slot   string    `json:"slot,omitempty"`
	SlotAt time.Time `json:"slot_at,omitzero"`
	Misses bool      `json:"misses_slot"`
}

func (f *Forecast) String() string {
	const layout = "2006-01-02 15:04"
	finish := "has no forecast yet"
	if !f.Finish.IsZero() {
		finish = "should finish at " + f.Finish.Format(layout)
	}
	switch {
	case f.Misses:
		return fmt.Sprintf("%s, and will miss the %s slot of %s", finish, f.Slot, f.SlotAt.Format(layout))
	case f.Slot != "":
		return fmt.Sprintf("%s; the %s slot is at %s", finish, f.Slot, f.SlotAt.Format(layout))
	}
	return finish
}

// phase is a part of a run that starts when the one before it has ended.
type phase struct {
	done, total int
	// paced reports that its steps are alike, so that the finished ones foretell the rest.
	paced      bool
	start, end time.Time
}

func phasesOf(run *scout.Run, steps []scout.Step) []phase {
	start := run.FrozenAt
	next := func(total int, paced bool, stages ...scout.Stage) phase {
		p := phase{total: total, paced: paced, start: start, end: start}
		for _, step := range steps {
			if slices.Contains(stages, step.Stage) {
				p.done, p.end = p.done+1, later(p.end, step.EndedAt)
			}
		}
		start = p.end
		return p
	}
	return []phase{
		next(2, false, scout.StageIndex, scout.StagePrepare),
		next(run.Chunks, true, scout.StageScore),
		next(run.Ranges, true, scout.StageRank),
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// remaining goes by the pace of the phase under way, and for all else by how long it took in an earlier
// run. The pace is measured up to now, so the forecast of a run that has stalled keeps slipping.
func remaining(phases, usual []phase, now time.Time) (left time.Duration, known bool) {
	current := slices.IndexFunc(phases, func(p phase) bool { return p.done < p.total })
	if current < 0 {
		return 0, true
	}
	p := phases[current]
	elapsed := max(now.Sub(p.start), 0)
	switch {
	case p.paced && p.done > 0:
		left = elapsed / time.Duration(p.done) * time.Duration(p.total-p.done)
	case usual != nil:
		left = max(usual[current].end.Sub(usual[current].start)-elapsed, 0)
	case current < len(phases)-1:
		return 0, false
	}
	if usual != nil {
		left += usual[len(usual)-1].end.Sub(usual[current].end)
	}
	return left, true
}

func (r Reader) forecast(run *scout.Run, steps []scout.Step, usual []phase, now time.Time) *Forecast {
	var f Forecast
	left, known := remaining(phasesOf(run, steps), usual, now)
	if known {
		f.Finish = now.Add(left).In(r.Calendar.Zone).Round(time.Second)
	}
	f.Slot, f.SlotAt = r.nextSlot(run.FrozenAt)
	f.Misses = f.Slot != "" && now.Add(left).After(f.SlotAt)
	return &f
}

func (r Reader) nextSlot(after time.Time) (name string, at time.Time) {
	today := scout.DateOf(after, r.Calendar.Zone)
	for _, date := range []scout.Date{today, today + 1} {
		year, month, day := date.Start(time.UTC).Date()
		for _, slot := range r.Slots {
			due := time.Date(year, month, day, slot.At.Hour, slot.At.Minute, 0, 0, r.Calendar.Zone)
			if due.After(after) && !r.Calendar.BarsDate(date).Given() && (name == "" || due.Before(at)) {
				name, at = slot.Name, due
			}
		}
	}
	return name, at
}
