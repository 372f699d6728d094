package activities

import (
	"context"

	"go.temporal.io/sdk/activity"

	"scoutmail/internal/pipeline"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// Matching holds the activities of a match.
type Matching struct {
	Store    *store.Store
	Pipeline *pipeline.Pipeline
	// Settings and Window are for a match that a workflow starts.
	Settings scout.MatchSettings
	Window   int
}

func classifyMatch(err error) error {
	return finalIf(err, runs.ErrRunEnded, runs.ErrUnpublishable, sqldb.ErrNotFound, pipeline.ErrAnalysisChanged)
}

// FreezeInput asks for a run.
type FreezeInput struct {
	WorkflowRunID string
	Date          scout.Date
	Settings      scout.MatchSettings
}

// RunRef names a run.
type RunRef struct {
	Run scout.RunID
}

// StepRef names a chunk or a range of a run.
type StepRef struct {
	Run scout.RunID
	N   int
}

// StepResult counts what a step dealt with.
type StepResult struct {
	Items int64
}

func stepResult(step scout.Step, err error) (StepResult, error) {
	return StepResult{step.Items}, classifyMatch(err)
}

// Freeze pins the input of a new run.
func (a *Matching) Freeze(ctx context.Context, in FreezeInput) (RunRef, error) {
	defer startHeartbeat(ctx).stop()
	run, err := a.Pipeline.Freeze(ctx, in.WorkflowRunID, in.Date, in.Settings)
	if err != nil {
		return RunRef{}, classifyMatch(err)
	}
	return RunRef{run.ID}, nil
}

// IndexRun makes Solr hold a run's candidates.
func (a *Matching) IndexRun(ctx context.Context, in RunRef) (StepResult, error) {
	beat := startHeartbeat(ctx)
	defer beat.stop()
	step, err := a.Pipeline.IndexRun(ctx, in.Run, beat.report)
	if err != nil {
		return stepResult(step, err)
	}
	// An index that is left over costs only space, so the run goes on, and the next one tries again.
	if err := a.Pipeline.DropOutdatedIndexes(ctx, in.Run); err != nil {
		activity.GetLogger(ctx).Warn("could not drop an outdated Solr collection", "error", err)
	}
	return stepResult(step, nil)
}

// CompileInput names one of so many equal parts of a run's records.
type CompileInput struct {
	Run         scout.RunID
	Part, Parts int
}

// Compile compiles the new records of one part, and counts them.
func (a *Matching) Compile(ctx context.Context, in CompileInput) (StepResult, error) {
	defer startHeartbeat(ctx).stop()
	compiled, err := a.Pipeline.Compile(ctx, in.Run, in.Part, in.Parts)
	return StepResult{compiled}, classifyMatch(err)
}

// Listing is the size of a run's work.
type Listing struct {
	Jobs, Candidates, Chunks, Ranges int
}

// Prepare builds the pool of candidates and lists the jobs into chunks.
func (a *Matching) Prepare(ctx context.Context, in RunRef) (Listing, error) {
	defer startHeartbeat(ctx).stop()
	step, err := a.Pipeline.Prepare(ctx, in.Run)
	if err != nil {
		return Listing{}, classifyMatch(err)
	}
	run, err := a.Store.Runs.Run(ctx, in.Run)
	if err != nil {
		return Listing{}, classifyMatch(err)
	}
	return Listing{Jobs: run.Jobs, Candidates: int(step.Items), Chunks: run.Chunks, Ranges: run.Ranges}, nil
}

// Search answers a chunk's keywords.
func (a *Matching) Search(ctx context.Context, in StepRef) (StepResult, error) {
	defer startHeartbeat(ctx).stop()
	return stepResult(a.Pipeline.Search(ctx, in.Run, in.N))
}

// Score scores a chunk's eligible pairs and stores the best.
func (a *Matching) Score(ctx context.Context, in StepRef) (StepResult, error) {
	beat := startHeartbeat(ctx)
	defer beat.stop()
	return stepResult(a.Pipeline.Score(ctx, in.Run, in.N, beat.report))
}

// Rank writes the shortlists of a range of candidates.
func (a *Matching) Rank(ctx context.Context, in StepRef) (StepResult, error) {
	defer startHeartbeat(ctx).stop()
	return stepResult(a.Pipeline.Rank(ctx, in.Run, in.N))
}

// Publish makes a complete run the current one.
func (a *Matching) Publish(ctx context.Context, in RunRef) error {
	defer startHeartbeat(ctx).stop()
	return classifyMatch(a.Store.Runs.Publish(ctx, in.Run))
}

// AbandonInput says how a workflow's run ended without being published.
type AbandonInput struct {
	WorkflowRunID string
	State         scout.RunState
	Failure       string
}

// Abandon records that a run failed or was cancelled.
func (a *Matching) Abandon(ctx context.Context, in AbandonInput) error {
	defer startHeartbeat(ctx).stop()
	return a.Store.Runs.Abandon(ctx, in.WorkflowRunID, in.State, in.Failure)
}
