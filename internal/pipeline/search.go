package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store/runs"
)

const termsPerPage = 256

// ErrAnalysisChanged reports a run that was frozen by a release that analyses text differently.
var ErrAnalysisChanged = errors.New(scout.RunAnalysisChanged)

// Search makes sure that every keyword of a chunk has an answer in MySQL. Where an earlier run has one, it looks only
// at the candidates whose text has changed since.
func (p *Pipeline) Search(ctx context.Context, id scout.RunID, n int) (scout.Step, error) {
	return p.step(ctx, id, scout.StageSearch, n, func(run *scout.Run, t *timer) error {
		chunk, err := p.chunk(ctx, run, n)
		if err != nil {
			return err
		}
		if err := p.answer(ctx, run, t, chunk.Terms); err != nil {
			return err
		}
		return p.store.Runs.FinishSearch(ctx, id, t.Step)
	})
}

// searchAhead answers the first chunks' keywords until ctx ends. Most of Prepare keeps only one processor busy, and
// this gives Solr the others. It gives up at any trouble, which the chunk's own step will meet and report. It marks no
// step as done, because a retry of Prepare may list the jobs into other chunks.
func (p *Pipeline) searchAhead(ctx context.Context, id scout.RunID, chunks []*match.Chunk) {
	if _, err := p.store.Runs.Step(ctx, id, scout.StageIndex, 0); err != nil {
		return
	}
	run, err := p.store.Runs.Run(ctx, id)
	for n := 0; err == nil && n < len(chunks); n++ {
		err = p.answer(ctx, run, new(timer), chunks[n].Terms)
	}
}

// answer stores an answer for each of the terms that has none.
func (p *Pipeline) answer(ctx context.Context, run *scout.Run, t *timer, terms []string) error {
	if run.Analysis != solr.AnalysisVersion() {
		return ErrAnalysisChanged
	}
	terms, err := p.store.Runs.Unanswered(ctx, run.Analysis, run.TextRevision, terms)
	if err != nil || len(terms) == 0 {
		return err
	}
	sets, err := p.update(ctx, run, t, terms)
	if err != nil {
		return err
	}
	if err := p.store.Runs.PutKeywordSets(ctx, run, sets); err != nil {
		return err
	}
	t.Items = int64(len(sets))
	return p.answerNew(ctx, run, t, slices.DeleteFunc(terms, func(term string) bool { _, ok := sets[term]; return ok }))
}

// answerNew asks Solr about everyone, a page of terms at a time. Chunks that run side by side share their commonest
// keywords, which are the dearest. So each stores its answers at once, and skips those that another has stored. Each
// also takes its own order, or they would all come to the same keywords at the same time.
func (p *Pipeline) answerNew(ctx context.Context, run *scout.Run, t *timer, terms []string) error {
	rand.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
	for page := range slices.Chunk(terms, termsPerPage) {
		page, err := p.store.Runs.Unanswered(ctx, run.Analysis, run.TextRevision, page)
		if err != nil {
			return err
		}
		sets := runs.KeywordSets{}
		if err := p.ask(ctx, run, t, page, 0, sets); err != nil {
			return err
		}
		if err := p.store.Runs.PutKeywordSets(ctx, run, sets); err != nil {
			return err
		}
		t.Items += int64(len(page))
	}
	t.charge(&t.MySQL)
	return nil
}

// ask adds to sets Solr's answers among the candidates whose text changed after a revision.
func (p *Pipeline) ask(
	ctx context.Context, run *scout.Run, t *timer, terms []string, changedAfter int64, sets runs.KeywordSets,
) error {
	t.charge(&t.MySQL)
	defer t.charge(&t.Solr)
	expect := solr.Fingerprint{Count: int64(run.Candidates), Sum: run.TextSum}
	for batch := range slices.Chunk(terms, termsPerPage) {
		for repaired := false; len(batch) > 0; {
			answers, err := p.solr.Search(ctx, batch, changedAfter, expect)
			refused, isRefusal := errors.AsType[*solr.TermError](err)
			switch {
			case isRefusal:
				sets[batch[refused.Index]] = nil
				batch = slices.Concat(batch[:refused.Index], batch[refused.Index+1:])
			case errors.Is(err, solr.ErrStale) && !repaired:
				if repaired, err = true, p.repair(ctx, run.ID); err != nil {
					return fmt.Errorf("repairing the index: %w", err)
				}
			case err != nil:
				return err
			default:
				for i, term := range batch {
					sets[term] = answers[i]
				}
				batch = nil
			}
		}
	}
	return nil
}

// repair puts a run's candidates back into an index that lost them, unless a later run may be using it.
func (p *Pipeline) repair(ctx context.Context, id scout.RunID) error {
	run, err := p.store.Runs.Run(ctx, id)
	if err != nil {
		return err
	}
	if run.State != scout.RunRunning {
		return runs.ErrRunEnded
	}
	_, err = p.sync(ctx, run.Revision, &timer{}, func(int, int) {})
	return err
}
