package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/keyword"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store/runs"
)

// A draft may have keywords that its run never asked for, and by then Solr may hold a later run's candidates. Solr
// still answers for everyone whose text is the same. The few others are searched in memory, as the run had them.

const (
	// maxDrift bounds the candidates who are searched in memory.
	maxDrift = 50_000
	// keptAnswers bounds the answers that are kept. A recruiter who types asks for the same terms again and again.
	keptAnswers = 1000
	// searchTries allows for commits that come between a look at the index and the search.
	searchTries = 3
)

// ErrNoSearch reports that keywords which a run has not seen cannot be searched for now.
var ErrNoSearch = errors.New("new keywords cannot be searched for now")

// drift is how an index differs from the one that a run had.
type drift struct {
	index solr.Fingerprint
	// changed has the run's candidates whose text Solr no longer holds, and texts finds terms in that text.
	changed *roaring.Bitmap
	texts   *keyword.Index
}

// tooLarge reports that texts is nil.
func (d *drift) tooLarge() bool { return d.changed.GetCardinality() > maxDrift }

// unseenTerms is what is kept for the drafts against one run.
type unseenTerms struct {
	// measuring guards drift, and is held while that is measured.
	measuring sync.Mutex
	drift     *drift

	mu      sync.Mutex
	answers runs.KeywordSets
}

func (p *Pipeline) unseenOf(run *scout.Run) *unseenTerms {
	empty := func() (*unseenTerms, error) { return &unseenTerms{answers: runs.KeywordSets{}}, nil }
	u, _ := p.unseen.get(cacheKey{run: run.ID}, empty) // empty never fails.
	return u
}

// WarmDrafts loads all that drafts against a run need, or keeps it loaded.
func (p *Pipeline) WarmDrafts(ctx context.Context, run *scout.Run) error {
	if _, err := p.pool(ctx, run); err != nil || p.solr == nil {
		return err
	}
	_, err := p.driftOf(ctx, run)
	return err
}

// answerUnseen adds to sets the answers that a run would have had for some terms.
func (p *Pipeline) answerUnseen(ctx context.Context, run *scout.Run, terms []string, sets runs.KeywordSets) error {
	u := p.unseenOf(run)
	u.mu.Lock()
	terms = slices.DeleteFunc(terms, func(term string) bool {
		sets[term] = u.answers[term]
		return sets[term] != nil
	})
	u.mu.Unlock()
	if len(terms) == 0 {
		return nil
	}
	answers, err := p.searchAsOf(ctx, run, terms)
	for try := 1; errors.Is(err, solr.ErrStale) && try < searchTries; try++ {
		answers, err = p.searchAsOf(ctx, run, terms)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoSearch, err)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.answers) >= keptAnswers {
		clear(u.answers)
	}
	for i, term := range terms {
		sets[term], u.answers[term] = answers[i], answers[i]
	}
	return nil
}

// searchAsOf answers terms for a run's candidates. An answer may also name candidates that the run does not have.
func (p *Pipeline) searchAsOf(ctx context.Context, run *scout.Run, terms []string) ([]*roaring.Bitmap, error) {
	if p.solr == nil {
		return nil, errors.New("solr_urls is not set")
	}
	d, err := p.driftOf(ctx, run)
	if err != nil {
		return nil, err
	}
	if d.tooLarge() {
		return nil, fmt.Errorf("Solr lacks the run's text of more than %d candidates", maxDrift)
	}
	answers, err := p.solr.Search(ctx, terms, 0, d.index)
	for i, set := range answers {
		set.AndNot(d.changed)
		set.AddMany(d.texts.Search(terms[i]))
	}
	return answers, err
}

// driftOf compares Solr's index with a run's, unless it has been compared as it is now.
func (p *Pipeline) driftOf(ctx context.Context, run *scout.Run) (*drift, error) {
	now, err := p.solr.Fingerprint(ctx)
	if err != nil {
		return nil, err
	}
	if now == (solr.Fingerprint{Count: int64(run.Candidates), Sum: run.TextSum}) {
		return &drift{index: now, changed: roaring.New(), texts: new(keyword.Index)}, nil
	}
	u := p.unseenOf(run)
	u.measuring.Lock()
	defer u.measuring.Unlock()
	if u.drift == nil || u.drift.index != now {
		u.drift, err = p.measureDrift(ctx, run)
	}
	return u.drift, err
}

func (p *Pipeline) measureDrift(ctx context.Context, run *scout.Run) (*drift, error) {
	held, err := p.solr.Digests(ctx)
	if err != nil {
		return nil, err
	}
	d := &drift{changed: roaring.New()}
	for _, digest := range held {
		d.index.Add(digest)
	}
	texts, err := p.store.Records.Texts(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		if digest, found := held[text.Candidate]; !found || digest != text.Digest {
			d.changed.Add(text.Candidate)
		}
	}
	if d.tooLarge() {
		return d, nil
	}
	if d.texts, err = p.indexInMemory(ctx, run.Revision, d.changed); err != nil {
		return nil, err
	}
	return d, nil
}
