package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"scoutmail/internal/scout"
	"scoutmail/workflows"
)

// schedulePolicy starts every firing of the last day, which is as long as any can be of use, and leaves it
// to each to see whether it is stale. Temporal's default would start the oldest and drop the rest.
var schedulePolicy = client.SchedulePolicies{
	Overlap: enums.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL, CatchupWindow: 24 * time.Hour,
}

// listingLimit is how long a new schedule may take to show in Temporal's list.
const listingLimit = time.Minute

// trigger is a schedule as the settings want it.
type trigger struct {
	id     string
	at     scout.TimeOfDay
	zone   string
	action *client.ScheduleWorkflowAction
}

func (s *Starter) triggers() []trigger {
	zone := s.Settings.Zone.String()
	triggers := []trigger{newTrigger(matchScheduleID, s.Settings.Mail.MatchAt, zone)}
	for _, slot := range s.Settings.Mail.Slots {
		triggers = append(triggers, newTrigger(slotScheduleID(slot.Name), slot.At, zone))
	}
	return append(triggers, newTrigger(pruneScheduleID, s.Settings.Retention.PruneAt, zone))
}

// newTrigger knows by a schedule's id what it starts.
func newTrigger(id string, at scout.TimeOfDay, zone string) trigger {
	daily := func(summary string, workflow any, input ...any) trigger {
		return trigger{id, at, zone, &client.ScheduleWorkflowAction{
			ID: id, TaskQueue: workflows.ControlQueue, StaticSummary: summary, Workflow: workflow, Args: input,
		}}
	}
	switch id {
	case matchScheduleID:
		return daily("The daily match", workflows.DailyMatch, workflows.DailyMatchInput{Zone: zone})
	case pruneScheduleID:
		return daily("The daily prune", workflows.Prune)
	}
	name := scheduleName(id)
	return daily("The "+name+" slot", workflows.Slot, workflows.SlotInput{Name: name})
}

func (t trigger) spec() client.ScheduleSpec {
	return client.ScheduleSpec{TimeZoneName: t.zone, Calendars: []client.ScheduleCalendarSpec{{
		Hour: []client.ScheduleRange{{Start: t.at.Hour}}, Minute: []client.ScheduleRange{{Start: t.at.Minute}},
	}}}
}

func (t trigger) isMetBy(schedule Schedule, policy *client.SchedulePolicies) bool {
	return schedule.ID == t.id && schedule.At == t.at.String() && schedule.Zone == t.zone && *policy == schedulePolicy
}

// ScheduleChange is what applying the settings did to one schedule.
type ScheduleChange struct {
	Name string
	// Outcome is created, updated, unchanged or deleted.
	Outcome string
	Paused  bool
}

// ApplySchedules makes the schedules what the settings say. One that is paused stays so, and where all
// are paused, new ones are too.
func (s *Starter) ApplySchedules(ctx context.Context) (changes []ScheduleChange, err error) {
	if s.Settings.Zone == time.Local {
		return nil, errors.New(
			"a schedule needs a named time_zone, such as Asia/Tokyo: Local differs from host to host")
	}
	existing, err := s.Schedules(ctx)
	if err != nil {
		return nil, err
	}
	anyActive := slices.ContainsFunc(existing, func(schedule Schedule) bool { return !schedule.Paused })
	allPaused := len(existing) > 0 && !anyActive
	wanted := s.triggers()
	for _, t := range wanted {
		change := ScheduleChange{Name: scheduleName(t.id), Outcome: "unchanged"}
		if i := slices.IndexFunc(existing, func(schedule Schedule) bool { return schedule.ID == t.id }); i < 0 {
			change.Outcome, change.Paused, err = "created", allPaused, s.createSchedule(ctx, t, allPaused, "")
		} else if change.Paused = existing[i].Paused; existing[i].Outdated {
			change.Outcome, err = "updated", s.updateSchedule(ctx, t)
		}
		if err != nil {
			return changes, fmt.Errorf("applying the schedule %s: %w", change.Name, err)
		}
		changes = append(changes, change)
	}
	for _, schedule := range existing {
		if slices.ContainsFunc(wanted, func(t trigger) bool { return t.id == schedule.ID }) {
			continue
		}
		err := s.Temporal.ScheduleClient().GetHandle(ctx, schedule.ID).Delete(ctx)
		if err != nil && !isNotFound(err) {
			return changes, fmt.Errorf("deleting the schedule %s: %w", schedule.Name, err)
		}
		changes = append(changes, ScheduleChange{Name: schedule.Name, Outcome: "deleted"})
	}
	return changes, s.awaitListing(ctx, wanted)
}

func (s *Starter) createSchedule(ctx context.Context, t trigger, paused bool, note string) error {
	_, err := s.Temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: t.id, Spec: t.spec(), Action: t.action, Paused: paused, Note: note,
		Overlap: schedulePolicy.Overlap, CatchupWindow: schedulePolicy.CatchupWindow,
	})
	// Several hosts of one deploy may apply at once.
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return s.updateSchedule(ctx, t)
	}
	return err
}

func (s *Starter) updateSchedule(ctx context.Context, t trigger) error {
	return s.Temporal.ScheduleClient().GetHandle(ctx, t.id).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			return &client.ScheduleUpdate{Schedule: &client.Schedule{
				Spec: new(t.spec()), Action: t.action, Policy: new(schedulePolicy),
				State: in.Description.Schedule.State,
			}}, nil
		},
	})
}

// awaitListing returns once Temporal lists the schedules, since the list is how the next apply finds those to delete.
func (s *Starter) awaitListing(ctx context.Context, wanted []trigger) error {
	for deadline := time.Now().Add(listingLimit); time.Now().Before(deadline); time.Sleep(pollInterval) {
		listed, err := s.listedSchedules(ctx, isOurSchedule)
		if err != nil || !slices.ContainsFunc(wanted, func(t trigger) bool { return !slices.Contains(listed, t.id) }) {
			return err
		}
	}
	return errors.New("the schedules are applied, but Temporal does not list them yet; check its visibility store")
}
