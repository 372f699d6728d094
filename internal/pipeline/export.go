package pipeline

import (
	"context"
	"slices"
	"strings"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// Exports fetch a page at a time, so that a slow reader holds no query open.
const exportPage = 1000

// Entry is a scored pair, by the user's own ids. Rank counts from 1.
type Entry struct {
	CandidateID, JobID string
	Rank               int
	Score              scout.Score
}

// EachShortlisted calls emit with every entry of a run's shortlists, by candidate id and then rank.
func (p *Pipeline) EachShortlisted(ctx context.Context, run *scout.Run, emit func(Entry) error) error {
	candidateIDs, err := p.store.Records.CandidateIDs(ctx)
	if err != nil {
		return err
	}
	jobIDs, err := p.store.Records.JobIDs(ctx)
	if err != nil {
		return err
	}
	nums := make([]scout.CandidateNum, len(candidateIDs))
	for num := range nums {
		nums[num] = uint32(num)
	}
	slices.SortFunc(nums, func(x, y scout.CandidateNum) int {
		return strings.Compare(candidateIDs[x], candidateIDs[y])
	})
	for page := range slices.Chunk(nums, exportPage) {
		shortlists, err := p.store.Runs.Shortlists(ctx, run.ID, page)
		if err != nil {
			return err
		}
		for _, num := range page {
			for i, job := range shortlists[num] {
				if err := emit(Entry{candidateIDs[num], jobIDs[job.Job], i + 1, job.Score}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// EachMatch calls emit with the whole audience of every job, or of the one named: by job id, and then
// best first. Pairs are not stored, so they are worked out again from the run's frozen input.
func (p *Pipeline) EachMatch(ctx context.Context, run *scout.Run, jobID string, emit func(Entry) error) error {
	sizes, err := p.store.Runs.AudienceSizes(ctx, run)
	if err != nil {
		return err
	}
	if jobID != "" {
		if _, err := p.store.Records.Job(ctx, run.Revision, jobID); err != nil {
			return err
		}
	}
	sizes = slices.DeleteFunc(sizes, func(s runs.AudienceSize) bool {
		return s.Matched == 0 || jobID != "" && s.JobID != jobID
	})
	candidateIDs, err := p.store.Records.CandidateIDs(ctx)
	if err != nil {
		return err
	}
	for page := range slices.Chunk(sizes, exportPage) {
		nums := make([]scout.JobNum, len(page))
		for i, size := range page {
			nums[i] = size.Job
		}
		jobs, err := p.store.Records.JobsAt(ctx, run.Revision, nums)
		if err != nil {
			return err
		}
		scorer, err := p.ScorerFor(ctx, run, jobs...)
		if err != nil {
			return err
		}
		slices.SortFunc(jobs, func(x, y *scout.JobVersion) int { return strings.Compare(x.ID, y.ID) })
		for _, job := range jobs {
			matches, err := scorer.Matches(&job.Job)
			if err != nil {
				return err
			}
			for i, m := range matches {
				if err := emit(Entry{candidateIDs[m.Candidate], job.ID, i + 1, m.Score}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// ScorerFor returns a scorer that can match some of a published run's jobs again.
func (p *Pipeline) ScorerFor(ctx context.Context, run *scout.Run, jobs ...*scout.JobVersion) (*match.Scorer, error) {
	pool, err := p.pool(ctx, run)
	if err != nil {
		return nil, err
	}
	sets, err := p.setsOfJobs(ctx, run, pool, jobs)
	if err != nil {
		return nil, err
	}
	return match.NewScorer(pool, sets), nil
}

// setsOfJobs returns the sets of the open jobs' keywords.
func (p *Pipeline) setsOfJobs(
	ctx context.Context, run *scout.Run, pool *match.Pool, jobs []*scout.JobVersion,
) (match.KeywordSets, error) {
	// A redrive deletes the refusals of a dead job's keywords.
	dead, err := p.store.Runs.DeadJobs(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	var terms []string
	for _, job := range jobs {
		if job.OpenAt(pool.At) && !dead.Contains(job.Num) {
			terms = append(terms, pool.Terms(&job.Job)...)
		}
	}
	slices.Sort(terms)
	return p.keywordSets(ctx, run, slices.Compact(terms), pool.Sections())
}
