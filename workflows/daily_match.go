package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/internal/scout"
)

// DailyMatchInput is what the match's schedule gives each firing.
type DailyMatchInput struct {
	// Zone is the schedule's own, so the date does not depend on which worker is asked.
	Zone string
}

// DailyMatch runs a fresh match for the day on which it was due, unless that day is over: after an
// outage, a match for an old date would only delay today's and be published in its place.
func DailyMatch(ctx workflow.Context, in DailyMatchInput) error {
	// This reads only the zone database, which gives every replay the same dates.
	//workflowcheck:ignore
	zone, err := time.LoadLocation(in.Zone)
	if err != nil {
		return err
	}
	date := scout.DateOf(dueAt(ctx), zone)
	if date < scout.DateOf(workflow.Now(ctx), zone) {
		workflow.SetCurrentDetails(ctx, fmt.Sprintf("Skipped: %s is over.", date))
		return nil
	}
	// Old data still gives shortlists. Each slot pulls again, and decides whether it is too old to mail.
	pullSources(ctx)
	_, err = awaitMatch(ctx, scout.MatchNeed{Date: date, Fresh: true})
	return err
}

var scheduledStart = temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime")

// dueAt returns when a schedule meant the workflow to start, or else when it started.
func dueAt(ctx workflow.Context) time.Time {
	if due, scheduled := workflow.GetTypedSearchAttributes(ctx).GetTime(scheduledStart); scheduled {
		return due
	}
	return workflow.GetInfo(ctx).WorkflowStartTime
}
