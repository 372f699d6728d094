// Package explain says why a published run treated a pair, or a job, as it did. Verdicts and scores come
// from the code that matches, run again on the run's frozen input. What became of the mail is read from the
// slots' records.
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"scoutmail/internal/delivery"
	"scoutmail/internal/match"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
)

// Explainer is safe for concurrent use. It keeps the latest run's pool in memory for a while.
type Explainer struct {
	store    *store.Store
	pipeline *pipeline.Pipeline
	// planner says what would become of a pair that no slot has decided on.
	planner delivery.Planner
}

// New returns an explainer.
func New(planner delivery.Planner) *Explainer {
	return &Explainer{store: planner.Store, pipeline: pipeline.New(planner.Store, nil), planner: planner}
}

// MinFit returns the lowest fit at which a slot would mail a job.
func (e *Explainer) MinFit() scout.Fit { return e.planner.MinFit }

// Heading names the run and the job that an explanation is about.
type Heading struct {
	Run  scout.RunID `json:"run"`
	Date scout.Date  `json:"date"`
	// Model is the learnt model of the run, outside any treatment arm.
	Model scout.ModelID `json:"model,omitempty"`
	JobID string        `json:"job_id"`
	// Dead is why the job failed and was left out of the run, if it was.
	Dead string `json:"dead,omitempty"`
}

// subject is a job as a run saw it.
type subject struct {
	Heading
	run       *scout.Run
	catalogue *scout.Catalogue
	zone      *time.Location
	job       *scout.JobVersion
	scorer    *match.Scorer
	funnel    *match.Funnel
}

func (e *Explainer) subject(ctx context.Context, run *scout.Run, jobID string) (*subject, error) {
	job, err := e.store.Records.Job(ctx, run.Revision, jobID)
	if err != nil {
		return nil, notIn(run, err)
	}
	subjects, err := e.subjects(ctx, run, []scout.JobNum{job.Num})
	if err != nil {
		return nil, err
	}
	s := subjects[job.ID]
	s.funnel = s.scorer.Funnel(&s.job.Job)
	return s, nil
}

// subjects returns, by id, those of some jobs that a run knew. They share a scorer, and have no funnels yet.
func (e *Explainer) subjects(ctx context.Context, run *scout.Run, nums []scout.JobNum) (map[string]*subject, error) {
	zone, err := time.LoadLocation(run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	jobs, err := e.store.Records.JobsAt(ctx, run.Revision, nums)
	if err != nil {
		return nil, err
	}
	dead, err := e.store.Runs.DeadCauses(ctx, run.ID, nums)
	if err != nil {
		return nil, err
	}
	catalogue, err := e.store.Catalogues.At(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	scorer, err := e.pipeline.ScorerFor(ctx, run, jobs...)
	subjects := make(map[string]*subject, len(jobs))
	for _, job := range jobs {
		heading := Heading{run.ID, run.Date, run.Settings.Model, job.ID, dead[job.Num]}
		subjects[job.ID] = &subject{
			Heading: heading, run: run, catalogue: catalogue, zone: zone, job: job, scorer: scorer,
		}
	}
	return subjects, err
}

func notIn(run *scout.Run, err error) error {
	if errors.Is(err, sqldb.ErrNotFound) {
		return fmt.Errorf("%w in run %d; if it was imported since, run `scoutmail match`", err, run.ID)
	}
	return err
}

// Job says how many candidates each of a job's conditions removes.
type Job struct {
	Heading
	Open       bool        `json:"open"`
	Candidates int         `json:"candidates"`
	Audience   int         `json:"audience"`
	Conditions []Condition `json:"conditions"`
	// Relax is the employer's condition without which the audience would grow most, if any would.
	Relax match.Rule `json:"relax,omitempty"`
}

// Condition is what one rule does to a job's audience.
type Condition struct {
	Rule match.Rule    `json:"rule"`
	Asks reason.Reason `json:"asks"`
	// Candidates marks a rule that candidates set, which an employer cannot relax.
	Candidates bool `json:"set_by_candidates,omitempty"`
	// Removes counts all who fail it, and RemovesAlone those who fail nothing else.
	Removes      int `json:"removes"`
	RemovesAlone int `json:"removes_alone"`
	// Left counts those who pass it and every rule before it.
	Left int `json:"left"`
}

// Job explains a job's audience.
func (e *Explainer) Job(ctx context.Context, run *scout.Run, jobID string) (*Job, error) {
	s, err := e.subject(ctx, run, jobID)
	if err != nil {
		return nil, err
	}
	return s.figures(), nil
}

// figures reads the subject's funnel.
func (s *subject) figures() *Job {
	job, gain := &Job{Heading: s.Heading, Open: s.funnel.Open, Candidates: s.run.Candidates}, 0
	for _, r := range s.funnel.Rules {
		asks := s.asks(r.Rule)
		isCandidates := s.isCandidates(r.Rule)
		if !asks.Given() || isCandidates && r.Fail == 0 {
			continue
		}
		if isCandidates {
			asks = reason.Of(reason.AsksByCandidates).Because(asks)
		}
		job.Conditions = append(job.Conditions, Condition{r.Rule, asks, isCandidates, r.Fail, r.Alone, r.Left})
		if r.Alone > gain && !isCandidates && r.Rule != match.RuleConsent && r.Rule != match.RuleBlocks {
			job.Relax, gain = r.Rule, r.Alone
		}
	}
	if job.Open && job.Dead == "" {
		job.Audience = job.Conditions[len(job.Conditions)-1].Left
	}
	return job
}

// Pair says why a candidate and a job scored as they did, and why they were or were not mailed.
type Pair struct {
	Heading
	CandidateID string    `json:"candidate_id"`
	Eligible    bool      `json:"eligible"`
	Rules       []Verdict `json:"rules"`
	// Score is the sum of Parts. A pair that is not eligible shows what it would have scored.
	Score scout.Score `json:"score"`
	Parts []Part      `json:"parts"`
	// Fit is how well the job's work suits the candidate, and FitBasis what it comes from.
	Fit      scout.Fit     `json:"fit"`
	FitBasis reason.Reason `json:"fit_basis"`
	// Rank is the job's place on the candidate's shortlist, and AudienceRank the candidate's in the job's audience.
	Rank         int      `json:"rank,omitempty"`
	Shortlisted  int      `json:"shortlisted"`
	AudienceRank int      `json:"audience_rank,omitempty"`
	Audience     int      `json:"audience"`
	Mail         Decision `json:"mail"`
	// NextDue is about the candidate, whatever the job.
	NextDue    Due        `json:"next_due"`
	Experiment Assignment `json:"experiment,omitzero"`
	// Slots has what each slot since the run recorded about the pair, earliest first.
	Slots []SlotDecision `json:"slots"`
}

// Verdict is one rule's outcome, with the values that it compared. Asks is empty if the job sets no such condition.
type Verdict struct {
	Rule   match.Rule    `json:"rule"`
	Passed bool          `json:"passed"`
	Asks   reason.Reason `json:"job"`
	Has    reason.Reason `json:"candidate"`
}

// RuleOpen is the one rule that is about the job alone.
const RuleOpen match.Rule = "open"

// Part is one part of a score.
type Part struct {
	Name  string      `json:"name"`
	Score scout.Score `json:"score"`
	Most  scout.Score `json:"most"`
}

// namedParts leaves out the parts that the run did not have, and the boost unless there is one.
func namedParts(got match.Breakdown) []Part {
	most := got.Most
	parts := []Part{
		{"work", got.Work, most.Work},
		{"title", got.Title, most.Title}, {"skills", got.Skills, most.Skills}, {"resume", got.Resume, most.Resume},
		{"experience", got.Experience, most.Experience}, {"salary", got.Salary, most.Salary},
		{"location", got.Location, most.Location}, {"activity", got.Activity, most.Activity},
		{"preferences", got.Preferences, most.Preferences},
	}
	for _, learnt := range []Part{
		{"employer", got.Employer, most.Employer}, {"traits", got.Traits, most.Traits},
		{"seniority", got.Seniority, most.Seniority},
	} {
		if learnt.Most > 0 {
			parts = append(parts, learnt)
		}
	}
	if got.Boost > 0 {
		parts = append(parts, Part{"boost", got.Boost, most.Boost})
	}
	if most.Work == 0 {
		return slices.DeleteFunc(parts, func(p Part) bool { return p.Name == "work" || p.Name == "preferences" })
	}
	return parts
}

// Pair explains a pair.
func (e *Explainer) Pair(ctx context.Context, run *scout.Run, candidateID, jobID string) (*Pair, error) {
	c, err := e.store.Records.Candidate(ctx, run.Revision, candidateID)
	if err != nil {
		return nil, notIn(run, err)
	}
	s, err := e.subject(ctx, run, jobID)
	if err != nil {
		return nil, err
	}
	parts := s.scorer.Parts(&s.job.Job, c.Num)
	p := &Pair{
		Heading: s.Heading, CandidateID: c.ID, Score: parts.Total(),
		Parts: namedParts(parts), Fit: parts.Fit, FitBasis: parts.Basis,
		Rules: []Verdict{{Rule: RuleOpen, Passed: s.funnel.Open, Asks: s.asks(RuleOpen)}},
	}
	for _, r := range s.funnel.Rules {
		if passed := r.Passes(c.Num); s.isWorthShowing(r.Rule, &c.Candidate) {
			p.Rules = append(p.Rules, Verdict{r.Rule, passed, s.asks(r.Rule), s.has(r.Rule, c, passed)})
		}
	}
	if s.Dead == "" {
		if p.AudienceRank, p.Audience, err = s.scorer.Rank(&s.job.Job, c.Num); err != nil {
			return nil, err
		}
	}
	shortlists, err := e.store.Runs.Shortlists(ctx, run.ID, []scout.CandidateNum{c.Num})
	if err != nil {
		return nil, err
	}
	shortlist := shortlists[c.Num]
	p.Eligible, p.Shortlisted, p.Rank = p.AudienceRank > 0, len(shortlist), 1+indexOfJob(shortlist, s.job.Num)
	if p.NextDue, err = e.Due(ctx, run, c.Num); err != nil {
		return nil, err
	}
	if p.Experiment, err = e.assignment(ctx, run, scout.Address(c.Email)); err != nil {
		return nil, err
	}
	key := pairKey{candidate: c.Num, job: s.job.Num}
	q := &question{subject: s, key: key, candidate: c, pair: p, shortlist: shortlist}
	return p, e.decide(ctx, q)
}

func indexOfJob(jobs []scout.ScoredJob, num scout.JobNum) int {
	return slices.IndexFunc(jobs, func(job scout.ScoredJob) bool { return job.Job == num })
}
