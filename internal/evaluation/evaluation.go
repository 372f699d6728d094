// Package evaluation holds a run's rankings against a platform's own labelled pairs.
package evaluation

import (
	"context"
	"fmt"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// Run is a published run. It names records by their places among its ids.
type Run interface {
	// IDs returns those of the candidates and the open jobs, sorted.
	IDs() (candidates, jobs []string)
	// MaxParts returns the most that each part would be under some weights.
	MaxParts(weights scout.Weights) match.Parts
	// EachAudience calls visit with each of the jobs, and those of its audience who are marked in among.
	EachAudience(ctx context.Context, jobs []uint32, among []bool, visit func(job uint32, members []match.Member)) error
}

// Report says how well a run ranks the relevant pairs.
type Report struct {
	// Relevant counts the pairs that are judged, and Ineligible those of them that no ranking has.
	Relevant   int `json:"relevant_pairs"`
	Ineligible int `json:"ineligible_pairs"`
	// Unknown counts relevant pairs that are left out, because the run lacks the candidate or the open job.
	Unknown int `json:"unknown_pairs"`
	// Candidates and Jobs count those with a relevant pair.
	Candidates int     `json:"candidates"`
	Jobs       int     `json:"jobs"`
	MailSize   int     `json:"recall_at"`
	Trials     []Trial `json:"results"`
}

// Trial is the outcome of one set of weights.
type Trial struct {
	Weights      scout.Weights `json:"weights"`
	PerCandidate Metrics       `json:"per_candidate"`
	PerJob       Metrics       `json:"per_job"`
}

type places struct{ candidate, job uint32 }

// evaluation is the state of one call of Evaluate.
type evaluation struct {
	run              Run
	most             []match.Parts
	grades           map[places]float64
	candidates, jobs *side
	eligible         int
}

// Evaluate ranks every eligible pair under each set of weights. Cooldowns are ignored, since a pair that
// drew a reply has been mailed.
func Evaluate(ctx context.Context, run Run, labels *Labels, weights []scout.Weights, mailSize int) (*Report, error) {
	candidateIDs, jobIDs := run.IDs()
	e := &evaluation{
		run: run, grades: map[places]float64{},
		candidates: newSide(len(candidateIDs)), jobs: newSide(len(jobIDs)),
	}
	for _, w := range weights {
		e.most = append(e.most, run.MaxParts(w))
	}
	report := &Report{MailSize: mailSize}
	for pair, grade := range labels.Grades {
		candidate, hasCandidate := slices.BinarySearch(candidateIDs, pair.CandidateID)
		job, hasJob := slices.BinarySearch(jobIDs, pair.JobID)
		switch {
		case grade == 0:
		case !hasCandidate || !hasJob:
			report.Unknown++
		default:
			e.grades[places{uint32(candidate), uint32(job)}] = grade
			e.candidates.label(uint32(candidate), grade, len(weights))
			e.jobs.label(uint32(job), grade, len(weights))
		}
	}
	if len(e.grades) == 0 {
		return nil, fmt.Errorf("nothing to judge: of %d pairs, %d have a grade above 0, "+
			"and none of those names a candidate and an open job of the run",
			len(labels.Grades), report.Unknown)
	}
	if err := e.rank(ctx); err != nil {
		return nil, err
	}
	candidates, _ := e.candidates.labelled()
	jobs, _ := e.jobs.labelled()
	report.Relevant, report.Ineligible = len(e.grades), len(e.grades)-e.eligible
	report.Candidates, report.Jobs = len(candidates), len(jobs)
	for trial, w := range weights {
		perCandidate, perJob := e.candidates.mean(trial, mailSize), e.jobs.mean(trial, mailSize)
		report.Trials = append(report.Trials, Trial{w, perCandidate, perJob})
	}
	return report, nil
}

// rank first scores the relevant pairs, and then counts what comes before each.
func (e *evaluation) rank(ctx context.Context) error {
	labelledJobs, _ := e.jobs.labelled()
	_, labelledCandidates := e.candidates.labelled()
	if err := e.run.EachAudience(ctx, labelledJobs, labelledCandidates, e.addRelevant); err != nil {
		return err
	}
	e.candidates.sort()
	e.jobs.sort()
	everyone := slices.Repeat([]bool{true}, len(labelledCandidates))
	if err := e.run.EachAudience(ctx, labelledJobs, everyone, e.count); err != nil {
		return err
	}
	var otherJobs []uint32
	for job, grades := range e.jobs.grades {
		if grades == nil {
			otherJobs = append(otherJobs, uint32(job))
		}
	}
	return e.run.EachAudience(ctx, otherJobs, labelledCandidates, e.count)
}

func (e *evaluation) addRelevant(job uint32, members []match.Member) {
	for i := range members {
		m := &members[i]
		grade, relevant := e.grades[places{m.IDOrder, job}]
		if !relevant {
			continue
		}
		e.eligible++
		for trial := range e.most {
			score := m.Fits.Weighted(&e.most[trial]).Total()
			e.candidates.rankings[m.IDOrder][trial].add(positionOf(score, job), grade)
			e.jobs.rankings[job][trial].add(positionOf(score, m.IDOrder), grade)
		}
	}
}

func (e *evaluation) count(job uint32, members []match.Member) {
	for i := range members {
		m := &members[i]
		for trial := range e.most {
			score := m.Fits.Weighted(&e.most[trial]).Total()
			if rankings := e.candidates.rankings[m.IDOrder]; rankings != nil {
				rankings[trial].count(positionOf(score, job))
			}
			if rankings := e.jobs.rankings[job]; rankings != nil {
				rankings[trial].count(positionOf(score, m.IDOrder))
			}
		}
	}
}
