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
	return p.search(ctx, id, n, func(run *scout.Run) (*match.Chunk, error) { return p.chunk(ctx, run, n) })
}

// searchAhead does the first chunks' searches until ctx ends. Most of Prepare keeps only one processor busy, and this
// gives Solr the others. It gives up at any trouble, which the chunk's own step will meet and report.
func (p *Pipeline) searchAhead(ctx context.Context, id scout.RunID, chunks []*match.Chunk) {
	if _, err := p.store.Runs.Step(ctx, id, scout.StageIndex, 0); err != nil {
		return
	}
	for n, chunk := range chunks {
		if _, err := p.search(ctx, id, n, func(*scout.Run) (*match.Chunk, error) { return chunk, nil }); err != nil {
			return
		}
	}
}

func (p *Pipeline) search(
	ctx context.Context, id scout.RunID, n int, load func(*scout.Run) (*match.Chunk, error),
) (scout.Step, error) {
	return p.step(ctx, id, scout.StageSearch, n, func(run *scout.Run, t *timer) error {
		if run.Analysis != solr.AnalysisVersion() {
			return ErrAnalysisChanged
		}
		chunk, err := load(run)
		if err != nil {
			return err
		}
		terms, err := p.store.Runs.Unanswered(ctx, run.Analysis, run.TextRevision, chunk.Terms)
		if err != nil {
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
		terms = slices.DeleteFunc(terms, func(term string) bool { _, ok := sets[term]; return ok })
		if err := p.answerNew(ctx, run, t, terms); err != nil {
			return err
		}
		return p.store.Runs.FinishSearch(ctx, id, t.Step)
	})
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
