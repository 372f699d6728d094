package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
)

// DraftError is why a run cannot say whom a job would reach. It starts with the job's field.
type DraftError struct{ error }

// DraftScorer returns a scorer that can match any job against a published run's candidates. catalogue is the one by
// which the job was read.
func (p *Pipeline) DraftScorer(
	ctx context.Context, run *scout.Run, catalogue *scout.Catalogue, job *scout.Job,
) (*match.Scorer, error) {
	pool, err := p.pool(ctx, run)
	if err != nil {
		return nil, err
	}
	for _, c := range catalogue.Conditions {
		// The run would pass over such a condition, and so count too many.
		field := c.JobFields()[0]
		if !c.SetByCandidate() && field.IsSet(job) && pool.Catalogue.Condition(c.Name) == nil {
			return nil, DraftError{fmt.Errorf("%s: the field is newer than the latest match", field.Name)}
		}
	}
	keywords, err := pool.Keywords(job)
	if err != nil {
		return nil, DraftError{fmt.Errorf("scout_keywords: %w", err)}
	}
	terms := keywords.Terms()
	sets, err := p.store.Runs.KeywordSets(ctx, run.Analysis, run.TextRevision, terms, scout.AllSections)
	if err != nil {
		return nil, err
	}
	unseen := slices.DeleteFunc(terms, func(term string) bool { return sets[term] != nil })
	err = p.answerUnseen(ctx, run, unseen, sets)
	if _, refused := errors.AsType[*solr.TermError](err); refused {
		return nil, DraftError{errors.New("scout_keywords: Solr cannot search for one of them")}
	}
	if err != nil {
		return nil, err
	}
	return match.NewScorer(pool, match.KeywordSets(sets)), nil
}
