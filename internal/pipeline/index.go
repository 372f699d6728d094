package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/keyword"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/runs"
)

const (
	documentsPerRequest = 500
	indexRequests       = 4
)

// Progress is told how many of how many are done. It may be called from several goroutines.
type Progress func(done, total int)

// Index brings Solr up to date outside a run, and returns how many documents that took.
func (p *Pipeline) Index(ctx context.Context, progress Progress) (int64, error) {
	revision, err := p.store.Revision(ctx)
	if err != nil {
		return 0, err
	}
	var t timer
	_, err = p.sync(ctx, revision, &t, progress)
	return t.Items, err
}

// IndexRun makes Solr hold exactly a run's candidates.
func (p *Pipeline) IndexRun(ctx context.Context, id scout.RunID, progress Progress) (scout.Step, error) {
	return p.step(ctx, id, scout.StageIndex, 0, func(run *scout.Run, t *timer) error {
		if run.Analysis != solr.AnalysisVersion() {
			return ErrAnalysisChanged
		}
		indexed, err := p.sync(ctx, run.Revision, t, progress)
		if err != nil {
			return err
		}
		return p.store.Runs.FinishIndex(ctx, id, t.Step, indexed)
	})
}

// DropOutdatedIndexes deletes what earlier releases left in Solr, once a run of this release has been indexed. Only
// one match runs at a time, so no older one can then be using it.
func (p *Pipeline) DropOutdatedIndexes(ctx context.Context, id scout.RunID) error {
	run, err := p.store.Runs.Run(ctx, id)
	if err != nil || run.Analysis != solr.AnalysisVersion() {
		return err
	}
	return p.solr.DropOutdated(ctx)
}

// sync compares what Solr holds with what it should, and sends the difference. It keeps no note of
// how far it got, so nothing is wrong after a crash, a restore or an emptied index.
func (p *Pipeline) sync(ctx context.Context, revision int64, t *timer, progress Progress) (runs.Indexed, error) {
	p.syncing.Lock()
	defer p.syncing.Unlock()
	texts, err := p.store.Records.Texts(ctx, revision)
	if err != nil {
		return runs.Indexed{}, err
	}
	want := fingerprintOf(texts)
	indexed := runs.Indexed{Candidates: want.Count, TextSum: want.Sum}
	for _, text := range texts {
		indexed.TextRevision = max(indexed.TextRevision, text.Revision)
	}
	t.charge(&t.MySQL)
	defer t.charge(&t.Solr)

	if err := p.solr.Ping(ctx); err != nil {
		return indexed, err
	}
	if have, err := p.solr.Fingerprint(ctx); err != nil || have == want {
		return indexed, err
	}
	changed, err := p.sendDifference(ctx, revision, texts, progress)
	if err != nil {
		return indexed, err
	}
	t.Items += int64(changed)
	have, err := p.solr.Fingerprint(ctx)
	if err == nil && have != want {
		err = fmt.Errorf("after a commit Solr holds %d documents, for %d candidates: %w",
			have.Count, want.Count, solr.ErrStale)
	}
	return indexed, err
}

func (p *Pipeline) sendDifference(
	ctx context.Context, revision int64, texts []records.Text, progress Progress,
) (int, error) {
	// What an interrupted attempt sent need not be sent again.
	if err := p.solr.Commit(ctx); err != nil {
		return 0, err
	}
	held, err := p.heldDigests(ctx)
	if err != nil {
		return 0, err
	}
	var missing []scout.CandidateNum
	for _, text := range texts {
		if digest, ok := held[text.Candidate]; !ok || digest != text.Digest {
			missing = append(missing, text.Candidate)
		}
		delete(held, text.Candidate)
	}
	if err := p.solr.Delete(ctx, slices.Sorted(maps.Keys(held))); err != nil {
		return 0, err
	}
	// A run's searches will look at just these texts, unless an index outside a run has sent some of them.
	var inMemory *keyword.Index
	if uint64(len(missing)) <= p.fewChanges {
		inMemory = new(keyword.Index)
	}
	var sent atomic.Int64
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(indexRequests)
	for nums := range slices.Chunk(missing, documentsPerRequest) {
		group.Go(func() error {
			if err := p.send(groupCtx, revision, nums, inMemory); err != nil {
				return err
			}
			progress(int(sent.Add(int64(len(nums)))), len(missing))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	p.lastSent.put(cacheKey{revision: revision}, sentTexts{roaring.BitmapOf(missing...), inMemory})
	return len(missing) + len(held), p.solr.Commit(ctx)
}

func fingerprintOf(texts []records.Text) (f solr.Fingerprint) {
	for _, text := range texts {
		f.Add(text.Digest)
	}
	return f
}

// heldDigests returns the digest of every document in Solr. Usually those are the last run's, which MySQL lists far
// more cheaply.
func (p *Pipeline) heldDigests(ctx context.Context) (map[scout.CandidateNum]uint64, error) {
	revision, err := p.store.Runs.LastIndexedRevision(ctx)
	if err != nil {
		return nil, err
	}
	texts, err := p.store.Records.Texts(ctx, revision)
	if err != nil {
		return nil, err
	}
	have, err := p.solr.Fingerprint(ctx)
	if err != nil {
		return nil, err
	}
	if have != fingerprintOf(texts) {
		return p.solr.Digests(ctx)
	}
	held := make(map[scout.CandidateNum]uint64, len(texts))
	for _, text := range texts {
		held[text.Candidate] = text.Digest
	}
	return held, nil
}

func (p *Pipeline) send(
	ctx context.Context, revision int64, nums []scout.CandidateNum, inMemory *keyword.Index,
) error {
	candidates, err := p.store.Records.CandidatesAt(ctx, revision, nums)
	if err != nil {
		return err
	}
	documents := make([]solr.Document, len(candidates))
	for i, c := range candidates {
		documents[i] = solr.Document{Num: c.Num, Revision: c.TextRevision, Digest: c.TextDigest, Text: c.SearchText()}
	}
	return p.solr.Add(ctx, documents, inMemory)
}
