package scout

import "time"

// RecentRuns is how many past runs a new run is compared with.
const RecentRuns = 7

// RunID numbers the runs of an installation.
type RunID int64

// RunState is where a run stands.
type RunState string

// A run is running until it ends in one of the other states.
const (
	RunRunning   RunState = "running"
	RunPublished RunState = "published"
	RunFailed    RunState = "failed"
	RunCancelled RunState = "cancelled"
)

// Run is one match of every job against every candidate, over input frozen at Revision.
type Run struct {
	ID            RunID         `json:"id"`
	WorkflowRunID string        `json:"workflow_run_id"`
	Date          Date          `json:"date"`
	FrozenAt      time.Time     `json:"frozen_at"`
	Revision      int64         `json:"revision"`
	Settings      MatchSettings `json:"settings"`
	State         RunState      `json:"state"`
	Failure       string        `json:"failure,omitempty"`
	EndedAt       time.Time     `json:"ended_at,omitzero"`
	// Shadow numbers the shadow trial whose history the run used, and is 0 for a real run.
	Shadow int64 `json:"shadow,omitempty"`

	Candidates int `json:"candidates"`
	// Jobs counts the open ones.
	Jobs   int   `json:"jobs"`
	Chunks int   `json:"chunks"`
	Ranges int   `json:"ranges"`
	Pairs  int64 `json:"eligible_pairs"`
	// DeadJobs counts those that failed for their own reasons and were left out.
	DeadJobs int `json:"dead_jobs"`

	// TextRevision, TextSum and Analysis identify the Solr index that answers the run's keywords.
	TextRevision int64  `json:"-"`
	TextSum      int64  `json:"-"`
	Analysis     string `json:"-"`
	// Recipe is the one by which the run's pool was compiled.
	Recipe Opt[int64] `json:"-"`
}

// MatchSettings are the settings that are frozen with a run.
type MatchSettings struct {
	Zone          string    `json:"zone"`
	ShortlistSize int       `json:"shortlist_size"`
	Cooldowns     Cooldowns `json:"cooldowns"`
	Weights       Weights   `json:"weights"`
	// Model is the learnt model that was in force as the run was frozen.
	Model ModelID `json:"model,omitempty"`
	// Treatment is nil unless an experiment scores some candidates in another way. It is added as the run is frozen.
	Treatment *TreatmentScoring `json:"treatment,omitempty"`
	// Aliases are the user's own.
	Aliases        AliasGroups `json:"aliases,omitempty"`
	BuiltinAliases bool        `json:"builtin_aliases"`
	// ChunkJobs caps the jobs of a chunk. It has no bearing on the result.
	ChunkJobs int `json:"chunk_jobs"`
	// ShardCandidates caps the candidates of a shard, unless it is 0. It has no bearing on the result.
	ShardCandidates int `json:"shard_candidates,omitempty"`
}

// Weights say how much each part counts toward a score, relative to the others.
type Weights struct {
	Title       float64 `json:"title"`
	Skills      float64 `json:"skills"`
	Resume      float64 `json:"resume"`
	Experience  float64 `json:"experience"`
	Salary      float64 `json:"salary"`
	Location    float64 `json:"location"`
	Activity    float64 `json:"activity"`
	Preferences float64 `json:"preferences"`
}

// WeightCount is how many weights there are.
const WeightCount = 8

// All returns the weights in the order of their declaration.
func (w *Weights) All() [WeightCount]*float64 {
	return [...]*float64{
		&w.Title, &w.Skills, &w.Resume, &w.Experience, &w.Salary, &w.Location, &w.Activity, &w.Preferences,
	}
}

// The packed rows have room for this many entries.
const (
	MaxShortlistSize = 100
	BestPerJob       = 100
)

// Shortlist is a candidate's best jobs, best first.
type Shortlist struct {
	Candidate CandidateNum
	Jobs      []ScoredJob
}

// Audience is how many candidates are eligible for a job, and the best of those outside their cooldowns.
type Audience struct {
	Job     JobNum
	Matched int
	Best    []ScoredCandidate
}

// DeadJob is a job that was left out of a run.
type DeadJob struct {
	Job   JobNum
	Cause string
}

// RunTerminated is the Failure of a run whose workflow was terminated from outside. It is stored, so it never changes.
const RunTerminated = "its workflow was terminated"

// RunAnalysisChanged is the Failure of a run that workers with different rules for text shared, during an upgrade.
// Whoever waited for it starts another. Older releases write these words too, so they never change.
const RunAnalysisChanged = "keyword analysis changed during the run; run `scoutmail match` again"
