package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"scoutmail/internal/digest"
	"scoutmail/internal/explain"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// latestRevision reads records as they are now.
const latestRevision = sqldb.StillCurrent - 1

type shortlistRequest struct {
	CandidateID string `path:"candidate_id"`
	Paging
}

// Shortlist is a candidate's best jobs in a run, best first.
type Shortlist struct {
	Run         scout.RunID      `json:"run"`
	Date        scout.Date       `json:"date"`
	CandidateID string           `json:"candidate_id"`
	Jobs        []ShortlistedJob `json:"jobs"`
	More
}

// ShortlistedJob is a job as the run saw it.
type ShortlistedJob struct {
	Rank        int             `json:"rank"`
	JobID       string          `json:"job_id"`
	Title       string          `json:"title"`
	CompanyID   string          `json:"company_id"`
	CompanyName string          `json:"company_name"`
	Score       scout.Score     `json:"score"`
	Parts       []explain.Part  `json:"parts"`
	Reasons     []reason.Reason `json:"reasons" doc:"The facts that a mail gives for this job."`
}

type bestRequest struct {
	JobID string `path:"job_id"`
	Paging
}

// BestCandidates are the best of a job's audience who are outside their cooldowns, best first.
type BestCandidates struct {
	Run        scout.RunID       `json:"run"`
	Date       scout.Date        `json:"date"`
	JobID      string            `json:"job_id"`
	Matched    int               `json:"matched" doc:"The size of the whole audience, at the time of the run."`
	Candidates []RankedCandidate `json:"candidates"`
	More
}

// RankedCandidate is a member of a job's audience.
type RankedCandidate struct {
	Rank        int         `json:"rank"`
	CandidateID string      `json:"candidate_id"`
	Score       scout.Score `json:"score"`
	Fit         scout.Fit   `json:"fit"`
}

type pairRequest struct {
	CandidateID string `path:"candidate_id"`
	JobID       string `path:"job_id"`
}

func (a *API) addMatches() {
	notThere := []int{http.StatusNotFound, http.StatusConflict}
	add(a, scout.Support, huma.Operation{
		OperationID: "shortlist", Method: http.MethodGet, Path: "/candidates/{candidate_id}/shortlist",
		Summary: "List a candidate's best jobs, with reasons", Errors: notThere,
		Description: "From the latest run, without what has been refused since. A newer candidate has none.",
	}, a.shortlist)
	add(a, scout.Support, huma.Operation{
		OperationID: "best-candidates", Method: http.MethodGet, Path: "/jobs/{job_id}/candidates",
		Summary: "List a job's best candidates", Errors: notThere,
		Description: "Up to 100 from the latest run, without those who have refused it since. It is not for " +
			"recruiters, since someone's absence may show a block.",
	}, a.bestCandidates)
	add(a, scout.Support, huma.Operation{
		OperationID: "explain-pair", Method: http.MethodGet, Path: "/candidates/{candidate_id}/jobs/{job_id}",
		Summary: "Say why a job was or was not mailed to a candidate", Errors: notThere,
		Description: "As `scoutmail explain` does. It is not for recruiters, since it names blocks.",
	}, a.pair)
}

// lookAt returns the latest run, and a candidate as it saw them. They are nil if they are newer than the run. Someone
// who is retired or forgotten is not found, although the run may still have them.
func (a *API) lookAt(ctx context.Context, id, what string) (*scout.Run, *scout.CandidateVersion, error) {
	if _, err := a.Store.Records.Candidate(ctx, latestRevision, id); err != nil {
		return nil, nil, missing(err, "candidate_id", "no candidate has this id")
	}
	run, err := a.currentRun(ctx)
	if err != nil {
		return nil, nil, err
	}
	candidate, err := a.Store.Records.Candidate(ctx, run.Revision, id)
	if err != nil && !errors.Is(err, sqldb.ErrNotFound) {
		return nil, nil, err
	}
	return run, candidate, a.noteLook(ctx, id, what)
}

func (a *API) shortlist(ctx context.Context, in *shortlistRequest) (*Shortlist, error) {
	run, candidate, err := a.lookAt(ctx, in.CandidateID, "shortlist")
	if err != nil {
		return nil, err
	}
	list := &Shortlist{Run: run.ID, Date: run.Date, CandidateID: in.CandidateID}
	if candidate == nil {
		return list, nil
	}
	catalogue, err := a.Store.Catalogues.At(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	entries, err := a.allowedJobs(ctx, run, candidate.Num)
	entries, list.More = pageOf(in.Paging, entries)
	for i, e := range entries {
		list.Jobs = append(list.Jobs, ShortlistedJob{
			Rank: in.Offset + i + 1, JobID: e.Job.ID, Title: e.Job.Title,
			CompanyID: e.Job.CompanyID, CompanyName: e.Job.CompanyName, Score: e.Score, Parts: e.Parts,
			Reasons: digest.Fits(catalogue, &candidate.Candidate, &e.Job.Job, scout.Locale(callerOf(ctx).language)),
		})
	}
	return list, err
}

func (a *API) bestCandidates(ctx context.Context, in *bestRequest) (*BestCandidates, error) {
	job, err := a.Store.Records.Job(ctx, latestRevision, in.JobID)
	if err != nil {
		return nil, missing(err, "job_id", "no job has this id")
	}
	run, err := a.currentRun(ctx)
	if err != nil {
		return nil, err
	}
	best := &BestCandidates{Run: run.ID, Date: run.Date, JobID: job.ID}
	audience, err := a.Store.Runs.Audience(ctx, run.ID, job.Num)
	if errors.Is(err, sqldb.ErrNotFound) {
		return best, nil
	}
	if err != nil {
		return nil, err
	}
	ranked, err := a.allowedCandidates(ctx, &job.Job, audience.Best)
	if err != nil {
		return nil, err
	}
	best.Matched = audience.Matched
	best.Candidates, best.More = pageOf(in.Paging, ranked)
	return best, a.noteLook(ctx, "", "best-candidates")
}

func (a *API) pair(ctx context.Context, in *pairRequest) (*explain.Pair, error) {
	run, candidate, err := a.lookAt(ctx, in.CandidateID, "job "+in.JobID)
	if err != nil {
		return nil, err
	}
	if candidate == nil {
		return nil, missing(sqldb.ErrNotFound, "candidate_id", "the candidate is newer than the latest match")
	}
	pair, err := a.Explainer.Pair(ctx, run, in.CandidateID, in.JobID)
	return pair, missing(err, "job_id", "the latest match had no job with this id")
}
