package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"

	"scoutmail/internal/importer"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/retention"
)

// problemsLogged keeps a wholly wrong source from flooding the log.
const problemsLogged = 20

// Keeping holds the activities that bring data in and take it away.
type Keeping struct {
	Store     *store.Store
	Pipeline  *pipeline.Pipeline
	Sources   *importer.Sources
	Retention retention.Limits
}

// PullSources imports the configured sources. A retry reads only those that are left. Its error names no cause but a
// refusal, since a database's own may quote the DSN or the query.
func (k *Keeping) PullSources(ctx context.Context) (StepResult, error) {
	if len(k.Sources.Feeds) == 0 {
		return StepResult{}, nil
	}
	beat := startHeartbeat(ctx)
	defer beat.stop()
	pulls, err := k.Store.Imports.Pulls(ctx)
	if err != nil {
		return StepResult{}, err
	}
	var (
		rows   StepResult
		unread []importer.Kind
	)
	info, log := activity.GetInfo(ctx), activity.GetLogger(ctx)
	for i, feed := range k.Sources.Feeds {
		if beat.report(i, len(k.Sources.Feeds)); info.Attempt > 1 && pulls[string(feed.Kind)].After(info.ScheduledTime) {
			continue
		}
		problems := 0
		summary, err := k.Sources.Pull(ctx, feed, importer.Options{Report: func(p importer.Problem) {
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
	refusals, err := k.Sources.Refusals(ctx)
	if err != nil {
		log.Error("cannot read the log of imports", "error", err)
	}
	summary := fmt.Sprintf("cannot read the sources %v; the worker's log and `scoutmail pull` show why", unread)
	return rows, errors.New(strings.TrimSuffix(summary+". "+reason.Join(refusals...).String(), ". "))
}

// Erase removes the data of all who have been forgotten.
func (k *Keeping) Erase(ctx context.Context) (StepResult, error) {
	beat := startHeartbeat(ctx)
	defer beat.stop()
	people, err := k.Pipeline.Erase(ctx, beat.report)
	return StepResult{int64(people)}, err
}

// PruneResult is what a prune did, and what it found undone.
type PruneResult struct {
	retention.Pruned
	// Unerased counts the forgotten whose data is still there.
	Unerased int `json:"unerased,omitempty"`
}

// PruneStore deletes what is no longer needed.
func (k *Keeping) PruneStore(ctx context.Context) (PruneResult, error) {
	beat := startHeartbeat(ctx)
	defer beat.stop()
	pruned, err := k.Store.Retention.Prune(ctx, scout.DateOf(time.Now(), k.Sources.Zone), k.Retention, func(rows int) { beat.report(rows, 0) })
	if err != nil {
		return PruneResult{}, err
	}
	unerased, err := k.Store.Retention.Unerased(ctx)
	return PruneResult{pruned, len(unerased)}, err
}
