package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/learning"
	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/results"
)

// PastScouts returns a sample of the latest weeks' scouts, from the shadow trial if there is one. Their own runs may
// have been pruned, so each is compared anew: the job as it last was, with the candidate as this run has them.
// The caller adds the scoring to beat.
func (p *Pipeline) PastScouts(ctx context.Context, run *scout.Run, trial int64) (*learning.Input, error) {
	pool, err := p.pool(ctx, run)
	if err != nil {
		return nil, err
	}
	sample, inRun := learning.Sample{Limit: learning.MostScouts}, roaring.BitmapOf(pool.CandidatesByID...)
	// A slot can be sent on the day after its run's.
	last := run.Date + 1
	err = p.store.Results.EachMail(ctx, trial, last-learning.WindowDays, last, func(mail results.SentMail) error {
		if !inRun.Contains(mail.Candidate) || mail.Outcomes.Has(results.Bounces) {
			return nil
		}
		for _, s := range mail.Scouts {
			sample.Add(learning.Scout{
				Candidate: mail.Candidate, Job: s.Job, Day: mail.Day, Score: s.Score, Place: uint8(s.Place),
				Response: responseOf(s.Outcomes),
			})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	in := &learning.Input{Scouts: sample.Scouts(), Jobs: map[scout.JobNum]*scout.Job{}, Catalogue: pool.Catalogue}
	if err := p.compareAnew(ctx, in, match.NewScorer(pool, nil)); err != nil {
		return nil, err
	}
	in.Scouts = slices.DeleteFunc(in.Scouts, func(s learning.Scout) bool { return in.Jobs[s.Job] == nil })
	return in, nil
}

func responseOf(outcomes results.Outcomes) learning.Response {
	switch {
	case outcomes.Has(results.Applications) || outcomes.Has(results.Replies):
		return learning.Applied
	case outcomes.Has(results.Clicks) && !outcomes.Has(results.Dismissals):
		return learning.Clicked
	}
	return learning.NoResponse
}

// compareAnew reads the scouts' jobs, and fills in each scout's PastPair.
func (p *Pipeline) compareAnew(ctx context.Context, in *learning.Input, scorer *match.Scorer) error {
	byJob := map[scout.JobNum][]*learning.Scout{}
	for i := range in.Scouts {
		s := &in.Scouts[i]
		byJob[s.Job] = append(byJob[s.Job], s)
	}
	for page := range slices.Chunk(slices.Sorted(maps.Keys(byJob)), recordsPerPage) {
		jobs, err := p.store.Records.LatestJobs(ctx, page, true)
		if err != nil {
			return err
		}
		for num, job := range jobs {
			scouts := byJob[num]
			slices.SortStableFunc(scouts, func(a, b *learning.Scout) int { return cmp.Compare(b.Score, a.Score) })
			candidates := make([]scout.CandidateNum, len(scouts))
			for i, s := range scouts {
				candidates[i] = s.Candidate
			}
			for i, pair := range scorer.PastPairs(&job.Job, candidates) {
				scouts[i].PastPair = pair
			}
			// The long texts are no longer needed, and would be most of the memory.
			job.Description, job.Message = "", ""
			in.Jobs[num] = &job.Job
		}
	}
	return nil
}

// modelsOf returns the learnt models that a run scores by.
func (p *Pipeline) modelsOf(ctx context.Context, run *scout.Run) (models []*scout.Model, err error) {
	for _, id := range run.Settings.Models() {
		model, err := p.store.Models.Model(ctx, id)
		if err != nil {
			return nil, err
		}
		models = append(models, model)
	}
	return models, nil
}
