package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"

	"go.temporal.io/sdk/client"
)

// The ids of our schedules. Any other schedule in the namespace is left alone.
const (
	schedulePrefix     = "scoutmail-"
	matchScheduleID    = schedulePrefix + "match"
	pruneScheduleID    = schedulePrefix + "prune"
	slotSchedulePrefix = schedulePrefix + "slot-"
)

// Schedule is one daily trigger as Temporal has it.
type Schedule struct {
	ID string `json:"id"`
	// Name is "match", "prune", or a slot's.
	Name string `json:"name"`
	// At is empty where the schedule was edited by hand into something other than a daily time.
	At     string    `json:"at"`
	Zone   string    `json:"zone"`
	Paused bool      `json:"paused"`
	Note   string    `json:"note,omitempty"`
	Next   time.Time `json:"next,omitzero"`
	Last   time.Time `json:"last,omitzero"`
	// Since is when it was made or last changed. It does not make up for a time before that.
	Since time.Time `json:"-"`
	// Outdated reports that applying the settings would change or delete it.
	Outdated bool `json:"outdated"`
}

// Schedules returns our schedules in the order of their times.
func (s *Starter) Schedules(ctx context.Context) ([]Schedule, error) {
	ids, err := s.listedSchedules(ctx, isOurSchedule)
	if err != nil {
		return nil, err
	}
	wanted := s.triggers()
	// Temporal's list lags, so it only adds to the ids that are asked for one by one.
	for _, t := range wanted {
		ids = append(ids, t.id)
	}
	slices.Sort(ids)
	schedules := []Schedule{}
	for _, id := range slices.Compact(ids) {
		described, err := s.Temporal.ScheduleClient().GetHandle(ctx, id).Describe(ctx)
		if isNotFound(err) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("reading the schedule %s: %w", id, err)
		}
		schedule := s.summarize(id, described)
		isWanted := func(t trigger) bool { return t.isMetBy(schedule, described.Schedule.Policy) }
		schedule.Outdated = !slices.ContainsFunc(wanted, isWanted)
		schedules = append(schedules, schedule)
	}
	slices.SortStableFunc(schedules, func(a, b Schedule) int { return cmp.Compare(a.At, b.At) })
	return schedules, nil
}

// MissingSchedules returns the ids that the settings call for, and that are not among the schedules.
func (s *Starter) MissingSchedules(schedules []Schedule) (ids []string) {
	for _, t := range s.triggers() {
		if !slices.ContainsFunc(schedules, func(schedule Schedule) bool { return schedule.ID == t.id }) {
			ids = append(ids, t.id)
		}
	}
	return ids
}

func (s *Starter) listedSchedules(ctx context.Context, wanted func(id string) bool) (ids []string, err error) {
	entries, err := s.Temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && entries.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = entries.Next(); err == nil && wanted(entry.ID) {
			ids = append(ids, entry.ID)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("listing the schedules: %w", err)
	}
	return ids, nil
}

func isOurSchedule(id string) bool {
	return id == matchScheduleID || id == pruneScheduleID || strings.HasPrefix(id, slotSchedulePrefix)
}

// slotScheduleID escapes the name, because Temporal's client puts ids in a header that takes only ASCII.
func slotScheduleID(name string) string { return slotSchedulePrefix + url.PathEscape(name) }

func scheduleName(id string) string {
	escaped, slot := strings.CutPrefix(id, slotSchedulePrefix)
	if !slot {
		return strings.TrimPrefix(id, schedulePrefix)
	}
	name, _ := url.PathUnescape(escaped)
	return cmp.Or(name, escaped)
}

func (s *Starter) summarize(id string, described *client.ScheduleDescription) Schedule {
	spec, state, info := described.Schedule.Spec, described.Schedule.State, described.Info
	schedule := Schedule{ID: id, Name: scheduleName(id), Zone: spec.TimeZoneName, Paused: state.Paused}
	schedule.Since = slices.MaxFunc([]time.Time{info.CreatedAt, info.LastUpdateAt}, time.Time.Compare)
	if len(spec.Calendars) == 1 && len(spec.Intervals) == 0 {
		if calendar := spec.Calendars[0]; len(calendar.Hour) == 1 && len(calendar.Minute) == 1 {
			schedule.At = fmt.Sprintf("%02d:%02d", calendar.Hour[0].Start, calendar.Minute[0].Start)
		}
	}
	if state.Paused {
		schedule.Note = state.Note
	} else if len(info.NextActionTimes) > 0 {
		schedule.Next = info.NextActionTimes[0].In(s.Settings.Zone)
	}
	if fired := len(info.RecentActions); fired > 0 {
		schedule.Last = info.RecentActions[fired-1].ScheduleTime.In(s.Settings.Zone)
	}
	return schedule
}

// NoNote stands for the note of a schedule that was paused without one.
const NoNote = "by an operator"

// PauseSchedules stops the named schedules from firing, or all if none is named, and returns the names of those that
// it changed. What they have started goes on.
func (s *Starter) PauseSchedules(ctx context.Context, names []string, note string) ([]string, error) {
	return s.eachSchedule(ctx, names, func(schedule Schedule, handle client.ScheduleHandle) error {
		if schedule.Paused && (note == "" || note == schedule.Note) {
			return scout.ErrUnchanged
		}
		return handle.Pause(ctx, client.SchedulePauseOptions{Note: cmp.Or(note, NoNote)})
	})
}

// ResumeSchedules undoes PauseSchedules. What was due meanwhile is not made up for.
func (s *Starter) ResumeSchedules(ctx context.Context, names []string) ([]string, error) {
	return s.eachSchedule(ctx, names, func(schedule Schedule, handle client.ScheduleHandle) error {
		if !schedule.Paused {
			return scout.ErrUnchanged
		}
		return handle.Unpause(ctx, client.ScheduleUnpauseOptions{Note: "resumed by an operator"})
	})
}

func (s *Starter) eachSchedule(
	ctx context.Context, names []string, change func(Schedule, client.ScheduleHandle) error,
) (changed []string, err error) {
	schedules, err := s.Schedules(ctx)
	if err != nil {
		return nil, err
	}
	if len(schedules) == 0 {
		return nil, errors.New("there are no schedules: run `scoutmail schedule apply`")
	}
	var known []string
	for _, schedule := range schedules {
		known = append(known, schedule.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			list := strings.Join(known, ", ")
			return nil, fmt.Errorf("there is no schedule named %q; the schedules are %s", name, list)
		}
	}
	for _, schedule := range schedules {
		if len(names) > 0 && !slices.Contains(names, schedule.Name) {
			continue
		}
		switch err := change(schedule, s.Temporal.ScheduleClient().GetHandle(ctx, schedule.ID)); {
		case err == nil:
			changed = append(changed, schedule.Name)
		case !errors.Is(err, scout.ErrUnchanged):
			return changed, fmt.Errorf("the schedule %s: %w", schedule.Name, err)
		}
	}
	if len(changed) == 0 {
		return nil, scout.ErrUnchanged
	}
	return changed, nil
}
