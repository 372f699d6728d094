package solr

import (
	"context"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"
)

// ErrStale means that the index does not hold the documents that the caller expects.
var ErrStale = errors.New("the index does not hold the expected documents")

// TermError means that Solr is well, but refuses one term. Asking again will not help.
type TermError struct {
	Index int // in the terms given to Search
	Err   error
}

func (e *TermError) Error() string { return fmt.Sprintf("solr refuses keyword %d: %v", e.Index, e.Err) }
func (e *TermError) Unwrap() error { return e.Err }

// Solr holds a whole reply in memory, at over 100 bytes a hit. So the terms of a request share a budget of hits, and a
// term that fills its share is asked again from where it stopped.
const (
	termsPerRequest = 64
	hitsPerRequest  = 500_000
)

// question is one term that has words in it, and its answer so far.
type question struct {
	index int
	text  string // analysed
	hits  *roaring.Bitmap
}

// scope is what all questions of one search have in common.
type scope struct {
	changedAfter int64
	expect       *Fingerprint // nil accepts any index
}

// Search returns, for each literal word or phrase, the numbers of the documents that have it. If changedAfter is not 0,
// it looks only at documents with a later revision. It fails with ErrStale unless some node's index matches expect.
func (c *Client) Search(ctx context.Context, terms []string, changedAfter int64, expect Fingerprint) ([]*roaring.Bitmap, error) {
	sets := make([]*roaring.Bitmap, len(terms))
	var open []question
	for i, term := range terms {
		sets[i] = roaring.New()
		if text := analyzeTerm(term); text != "" {
			open = append(open, question{index: i, text: text, hits: sets[i]})
		}
	}
	within := scope{changedAfter: changedAfter, expect: &expect}
	for {
		batch := open[:min(len(open), termsPerRequest)]
		open = open[len(batch):]
		reply, err := c.ask(ctx, batch, within)
		if err != nil {
			return nil, c.blame(ctx, err, batch, within)
		}
		for i, q := range batch {
			q.hits.AddMany(reply.hits[i])
			if len(reply.hits[i]) >= hitLimit(batch) {
				open = append(open, q)
			}
		}
		if len(open) == 0 {
			return sets, nil
		}
	}
}

func hitLimit(batch []question) int {
	return hitsPerRequest / len(batch)
}

// blame looks for the term behind a refused request. A term is at fault only if a plain word is answered and it is not.
func (c *Client) blame(ctx context.Context, err error, batch []question, within scope) error {
	if !isBadRequest(err) {
		return err
	}
	if _, plain := c.ask(ctx, []question{{text: "word", hits: roaring.New()}}, within); plain != nil {
		return plain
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
