package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/sdk/activity"

	"scoutmail/internal/importer"
	"scoutmail/internal/reason"
)

// problemsLogged keeps a wholly wrong source from flooding the log.
const problemsLogged = 20

// Importing holds the activity that brings data in.
type Importing struct {
	Sources *importer.Sources
}

// PullSources imports the configured sources. A retry reads only those that are left. Its error names no cause but a
// refusal, since a database's own error may quote the DSN or the query.
func (a *Importing) PullSources(ctx context.Context) (StepResult, error) {
	if len(a.Sources.Feeds) == 0 {
		return StepResult{}, nil
	}
	beat := startHeartbeat(ctx)
	defer beat.stop()
	pulls, err := a.Sources.Store.Imports.Pulls(ctx)
	if err != nil {
		return StepResult{}, err
	}
	var (
		rows   StepResult
		unread []importer.Kind
	)
	info, log := activity.GetInfo(ctx), activity.GetLogger(ctx)
	for i, feed := range a.Sources.Feeds {
		beat.report(i, len(a.Sources.Feeds))
		if info.Attempt > 1 && pulls[string(feed.Kind)].After(info.ScheduledTime) {
			continue
		}
		problems := 0
		summary, err := a.Sources.Pull(ctx, feed, importer.Options{Report: func(p importer.Problem) {
			if problems++; problems <= problemsLogged {
				log.Warn("a source's row was left out", "problem", p.String())
			}
		}})
		if rows.Items += int64(summary.Rows); err != nil {
			log.Error("cannot read a source", "kind", feed.Kind, "error", err)
			unread = append(unread, feed.Kind)
		}
	}
	if len(unread) == 0 {
		return rows, nil
	}
	refusals, err := a.Sources.Refusals(ctx)
	if err != nil {
		log.Error("cannot read the log of imports", "error", err)
	}
	summary := fmt.Sprintf("cannot read the sources %v; the worker's log and `scoutmail pull` show why", unread)
	return rows, errors.New(strings.TrimSuffix(summary+". "+reason.Join(refusals...).String(), ". "))
}
