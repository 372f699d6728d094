package activities

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"

	"scoutmail/internal/pipeline"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/retention"
)

// Housekeeping holds the activities that no mail waits for. Each may be interrupted and run again.
type Housekeeping struct {
	Store     *store.Store
	Pipeline  *pipeline.Pipeline
	Retention retention.Limits
	Zone      *time.Location
	// Match is what the next run is expected to freeze.
	Match scout.MatchSettings
}

// SyncIndex brings Solr up to date outside a run, and compiles the records for the next one.
func (h *Housekeeping) SyncIndex(ctx context.Context) (StepResult, error) {
	beat := startHeartbeat(ctx)
	defer beat.stop()
	documents, err := h.Pipeline.Index(ctx, beat.report)
	if err == nil {
		err = h.Pipeline.CompileAhead(ctx, &h.Match)
	}
	return StepResult{documents}, classifyMatch(err)
}

// Erase removes the data of all who have been forgotten.
func (h *Housekeeping) Erase(ctx context.Context) (StepResult, error) {
	beat := startHeartbeat(ctx)
	defer beat.stop()
	// Unlike an ordinary heartbeat, this one waits for Temporal's answer, and fails if the attempt has been given up.
	hasTurn := func(ctx context.Context) error {
		return activity.GetClient(ctx).RecordActivityHeartbeat(ctx, activity.GetInfo(ctx).TaskToken)
	}
	people, err := h.Pipeline.Erase(ctx, hasTurn, beat.report)
	return StepResult{int64(people)}, err
}

// PruneResult is what a prune did, and what it found undone.
type PruneResult struct {
	retention.Pruned
	// Unerased counts the forgotten whose data is still there.
	Unerased int `json:"unerased,omitempty"`
}

// PruneStore deletes what is no longer needed.
func (h *Housekeeping) PruneStore(ctx context.Context) (PruneResult, error) {
	beat := startHeartbeat(ctx)
	defer beat.stop()
	today := scout.DateOf(time.Now(), h.Zone)
	pruned, err := h.Store.Retention.Prune(ctx, today, h.Retention, func(rows int) { beat.report(rows, 0) })
	if err != nil {
		return PruneResult{}, err
	}
	unerased, err := h.Store.Retention.Unerased(ctx)
	return PruneResult{pruned, len(unerased)}, err
}
