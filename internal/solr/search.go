package solr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"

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

// question is one term that has words in it.
type question struct {
	index int
	text  string
}

// Search returns, for each literal word or phrase, the numbers of the documents that have it. If changedAfter is not 0,
// it looks only at documents with a later revision. It fails with ErrStale unless some node's index matches expect.
func (c *Client) Search(ctx context.Context, terms []string, changedAfter int64, expect Fingerprint) ([]*roaring.Bitmap, error) {
	sets := make([]*roaring.Bitmap, len(terms))
	var questions []question
	for i, term := range terms {
		sets[i] = roaring.New()
		if text := analyzeTerm(term); text != "" {
			questions = append(questions, question{index: i, text: text})
		}
	}
	ask := func(questions []question) error {
		reply, err := c.facet(ctx, questions, changedAfter, &expect)
		if err != nil {
			return err
		}
		for i, q := range questions {
			sets[q.index] = reply.sets[i]
		}
		return nil
	}
	if err := ask(questions); err != nil {
		return nil, blame(err, questions, ask)
	}
	return sets, nil
}

// blame finds the term behind a refused request. A term is at fault only if a plain word is answered and it is not.
func blame(err error, questions []question, ask func([]question) error) error {
	if !isBadRequest(err) || len(questions) == 0 || ask([]question{{text: "a"}}) != nil {
		return err
	}
	for len(questions) > 1 {
		half := len(questions) / 2
		if isBadRequest(ask(questions[:half])) {
			questions = questions[:half]
		} else {
			questions = questions[half:]
		}
	}
	if own := ask(questions); isBadRequest(own) {
		return &TermError{Index: questions[0].index, Err: own}
	}
	return err
}

// Fingerprint sums up the committed documents.
func (c *Client) Fingerprint(ctx context.Context) (Fingerprint, error) {
	reply, err := c.facet(ctx, nil, 0, nil)
	return reply.fingerprint, err
}

type facetRequest struct {
	Type   string            `json:"type"`
	Field  string            `json:"field,omitempty"`
	Method string            `json:"method,omitempty"`
	Limit  int               `json:"limit,omitempty"`
	Domain facetDomain       `json:"domain"`
	Facet  map[string]string `json:"facet,omitempty"`
}

type facetDomain struct {
	Query  string `json:"query,omitempty"`
	Filter string `json:"filter,omitempty"`
}

func (c *Client) facet(ctx context.Context, questions []question, changedAfter int64, expect *Fingerprint) (facetReply, error) {
	facets := map[string]any{"processEmpty": true, "index": facetRequest{Type: "query", Domain: facetDomain{Query: "*:*"}, Facet: map[string]string{"sum": "sum(check)"}}}
	for i, q := range questions {
		filter := "{!field f=" + textField + "}" + q.text
		facets[strconv.Itoa(i)] = facetRequest{Type: "terms", Field: "num", Method: "dvhash", Limit: -1, Domain: facetDomain{Filter: filter}}
	}
	query := "*:*"
	if changedAfter != 0 {
		query = fmt.Sprintf("revision:{%d TO *]", changedAfter)
	}
	body, err := json.Marshal(map[string]any{"query": query, "limit": 0, "facet": facets})
	if err != nil {
		return facetReply{}, err
	}
	var reply facetReply
	err = c.do(ctx, request{
		path:    "/" + c.collection + "/select",
		params:  url.Values{"echoParams": {"none"}, "shards.preference": {"replica.location:local"}},
		body:    body,
		timeout: queryTimeout,
		read: func(body io.Reader) (err error) {
			reply, err = readFacets(body, len(questions))
			if err == nil && expect != nil && reply.fingerprint != *expect {
				return fmt.Errorf("%w: found %+v, expected %+v", ErrStale, reply.fingerprint, *expect)
			}
			return err
		},
	})
	return reply, err
}

type facetReply struct {
	fingerprint Fingerprint
	sets        []*roaring.Bitmap
}

func readFacets(body io.Reader, n int) (facetReply, error) {
	var reply struct {
		envelope
		Facets map[string]json.RawMessage
	}
	if err := decode(body, &reply); err != nil {
		return facetReply{}, err
	}
	var index struct {
		Count int64
		Sum   float64
	}
	if err := json.Unmarshal(reply.Facets["index"], &index); err != nil {
		return facetReply{}, fmt.Errorf("the reply has no fingerprint: %w", err)
	}
	out := facetReply{fingerprint: Fingerprint{Count: index.Count, Sum: int64(index.Sum)}}
	for i := range n {
		var facet struct{ Buckets []struct{ Val uint32 } }
		if err := json.Unmarshal(reply.Facets[strconv.Itoa(i)], &facet); err != nil {
			return facetReply{}, fmt.Errorf("the reply lacks an answer: %w", err)
		}
		set := roaring.New()
		for _, b := range facet.Buckets {
			set.Add(b.Val)
		}
		out.sets = append(out.sets, set)
	}
	return out, nil
}
