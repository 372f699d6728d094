package scout

import "time"

// Stage is a kind of step in a run.
type Stage string

// The stages, in order. Index and prepare run side by side.
const (
	StageIndex   Stage = "index"
	StagePrepare Stage = "prepare"
	StageSearch  Stage = "search"
	StageScore   Stage = "score"
	StageRank    Stage = "rank"
)

// Step is a finished piece of a run: a chunk's search or scoring, a range's ranking, or a whole stage.
type Step struct {
	Stage     Stage     `json:"stage"`
	N         int       `json:"n"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at"`
	// Items counts what the stage processes: documents, candidates, keywords, eligible pairs or shortlists.
	Items int64 `json:"items"`
	Spent
}

// Spent is where a step's time went.
type Spent struct {
	Solr    time.Duration `json:"solr_ns"`
	Compute time.Duration `json:"compute_ns"`
	MySQL   time.Duration `json:"mysql_ns"`
}
