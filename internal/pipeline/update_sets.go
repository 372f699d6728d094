package pipeline

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/keyword"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// fewChanges is how many changed texts a worker searches itself. It reads that many in about the time that Solr takes
// to answer a large run's keywords, however few texts Solr is asked about.
const fewChanges = 15_000

// textChanges is how a run's texts differ from those of an earlier text revision.
type textChanges struct {
	unchanged *roaring.Bitmap
	// changed has the others, or is nil if they are more than a few.
	changed *keyword.Index
}

// sentTexts are those that this worker last sent to Solr. index is nil if they were more than a few.
type sentTexts struct {
	candidates *roaring.Bitmap
	index      *keyword.Index
}

// update answers those of the terms that an earlier run answered.
func (p *Pipeline) update(ctx context.Context, run *scout.Run, t *timer, terms []string) (runs.KeywordSets, error) {
	sets := runs.KeywordSets{}
	earlier, err := p.store.Runs.EarlierTextRevision(ctx, run.TextRevision)
	if err != nil || earlier == 0 {
		return sets, err
	}
	before, err := p.store.Runs.KeywordSets(ctx, run.Analysis, earlier, terms, scout.AllSections)
	if err != nil {
		return nil, err
	}
	changes, err := p.changes.get(cacheKey{run: run.ID, revision: earlier}, func() (*textChanges, error) {
		return p.changesSince(ctx, run, earlier)
	})
	if err != nil {
		return nil, err
	}
	t.charge(&t.MySQL)
	terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return before[term] == nil })
	if changes.changed != nil {
		for _, term := range terms {
			sets[term] = roaring.BitmapOf(changes.changed.Search(term)...)
		}
	} else if err := p.ask(ctx, run, t, terms, earlier, sets); err != nil {
		return nil, err
	}
	for term, set := range sets {
		if set != nil {
			set.Or(roaring.And(before[term], changes.unchanged))
		}
	}
	t.charge(&t.Compute)
	return sets, nil
}

func (p *Pipeline) changesSince(ctx context.Context, run *scout.Run, textRevision int64) (*textChanges, error) {
	texts, err := p.store.Records.Texts(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	changes, changed := &textChanges{unchanged: roaring.New()}, roaring.New()
	for _, text := range texts {
		if text.Revision > textRevision {
			changed.Add(text.Candidate)
		} else {
			changes.unchanged.Add(text.Candidate)
		}
	}
	if sent := p.lastSent.take(cacheKey{revision: run.Revision}); sent.index != nil && sent.candidates.Equals(changed) {
		changes.changed = sent.index
	} else if changed.GetCardinality() <= p.fewChanges {
		changes.changed, err = p.indexInMemory(ctx, run.Revision, changed)
	}
	return changes, err
}

// indexInMemory makes some candidates' texts, as of a revision, searchable without Solr.
func (p *Pipeline) indexInMemory(ctx context.Context, revision int64, nums *roaring.Bitmap) (*keyword.Index, error) {
	var index keyword.Index
	for page := range slices.Chunk(nums.ToArray(), documentsPerRequest) {
		candidates, err := p.store.Records.CandidatesAt(ctx, revision, page)
		if err != nil {
			return nil, err
		}
		for _, c := range candidates {
			index.Add(c.Num, keyword.Lines(c.SearchText()))
		}
	}
	return &index, nil
}
