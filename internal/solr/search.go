package solr

import (
	"context"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"
)

// ErrStale means that the index does not hold the documents that the caller expects.
var ErrStale = errors.New("the index does not hold the expected documents")

// TermError means that Solr works, but refuses one term. Asking again will not help.
type TermError struct {
	Index int // in the terms given to Search
	Err   error
}

func (e *TermError) Error() string { return fmt.Sprintf("solr refuses keyword %d: %v", e.Index, e.Err) }
func (e *TermError) Unwrap() error { return e.Err }

// Solr holds a whole reply in memory, at over 100 bytes a hit. So the terms of a request share a budget of hits, and a
// term that fills its share is asked again from where it stopped. Each repeat costs Solr all the hits that are left,
// so the share at least doubles: a fixed one would make a common term's cost quadratic.
const (
	termsPerRequest = 64
	hitsPerRequest  = 500_000
)

// firstShare is enough for a term that one document in 25 has. So the same few are asked again in an index of any size.
func firstShare(documents int64) int {
	return min(max(int(documents/25), hitsPerRequest/termsPerRequest), hitsPerRequest)
}

// question is one term that has words in it, and its answer so far.
type question struct {
	index   int
	phrases []string
	hits    *roaring.Bitmap
	share   int
}

// scope is what all questions of one search have in common.
type scope struct {
	changedAfter int64
	expect       *Fingerprint // nil accepts any index
}

// Search returns, for each literal word or phrase, the numbers of the documents that have it. If changedAfter is not 0,
// it looks only at documents with a later revision. It fails with ErrStale unless some node's index matches expect.
func (c *Client) Search(
	ctx context.Context, terms []string, changedAfter int64, expect Fingerprint,
) ([]*roaring.Bitmap, error) {
	sets := make([]*roaring.Bitmap, len(terms))
	var open []question
	share := firstShare(expect.Count)
	for i, term := range terms {
		sets[i] = roaring.New()
		if phrases := analyzeTerm(term); len(phrases) > 0 {
			open = append(open, question{index: i, phrases: phrases, hits: sets[i], share: share})
		}
	}
	within := scope{changedAfter: changedAfter, expect: &expect}
	for {
		batch := nextBatch(open)
		open = open[len(batch):]
		reply, err := c.ask(ctx, batch, within)
		if err != nil {
			return nil, c.findBadTerm(ctx, err, batch, within)
		}
		for i, q := range batch {
			q.hits.AddMany(reply.hits[i])
			if len(reply.hits[i]) >= q.share {
				q.share = q.nextShare(expect.Count)
				open = append(open, q)
			}
		}
		if len(open) == 0 {
			return sets, nil
		}
	}
}

// nextShare expects the rest of the documents to have the term as often as those so far, and leaves room for more.
func (q question) nextShare(documents int64) int {
	reached := float64(q.hits.Maximum())
	expected := float64(q.hits.GetCardinality()) * (float64(documents) - reached) / reached
	return min(max(int(1.25*expected), 2*q.share), hitsPerRequest)
}

// nextBatch returns as many of the first questions as fit one request.
func nextBatch(open []question) []question {
	hits := 0
	for n, q := range open {
		if hits += q.share; hits > hitsPerRequest {
			return open[:n]
		}
	}
	return open
}

// findBadTerm looks for the term that made Solr refuse a request. A term is the cause only if Solr refuses it
// alone, and still answers a plain word.
func (c *Client) findBadTerm(ctx context.Context, err error, batch []question, within scope) error {
	if !isBadRequest(err) {
		return err
	}
	plain := question{phrases: []string{"word"}, hits: roaring.New(), share: firstShare(0)}
	if _, err := c.ask(ctx, []question{plain}, within); err != nil {
		return err
	}
	for _, q := range batch {
		_, own := c.ask(ctx, []question{q}, within)
		if isBadRequest(own) {
			return &TermError{Index: q.index, Err: own}
		}
		if own != nil {
			return own
		}
	}
	return err
}
