package solr

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
)

// A request has one query, but any number of facets, all answered from one view of the index. So each term is a facet
// that lists the document numbers within its own query, and the fingerprint is a few more facets beside them.

type facet struct {
	Type   string      `json:"type"`
	Query  string      `json:"q,omitempty"`
	Field  string      `json:"field,omitempty"`
	Method string      `json:"method,omitempty"`
	Sort   string      `json:"sort,omitempty"`
	Limit  int         `json:"limit,omitempty"`
	Domain facetDomain `json:"domain,omitzero"`
}

type facetDomain struct {
	Query string `json:"query"`
}

type answers struct {
	fingerprint Fingerprint
	hits        [][]uint32 // per question
}

func (c *Client) ask(ctx context.Context, batch []question, within scope) (answers, error) {
	facets := make(map[string]facet, fingerprintBits+len(batch))
	for bit := range fingerprintBits {
		facets[bitName(bit)] = facet{Type: "query", Query: "{!term f=bit}" + bitName(bit)}
	}
	for i, q := range batch {
		facets[strconv.Itoa(i)] = facet{
			Type: "terms", Field: "num", Method: "dvhash", Sort: "index", Limit: q.share,
			Domain: facetDomain{Query: q.query(within.changedAfter)},
		}
	}
	body, err := json.Marshal(struct {
		Query string           `json:"query"`
		Limit int              `json:"limit"`
		Facet map[string]facet `json:"facet"`
	}{Query: "*:*", Facet: facets})
	if err != nil {
		return answers{}, err
	}
	var reply answers
	err = c.query(ctx, request{
		// A node answers from its own replicas, so that trying another node tries another copy.
		params:  url.Values{"echoParams": {"none"}, "shards.preference": {"replica.location:local"}},
		body:    body,
		timeout: queryTimeout,
		read: func(body io.Reader) (err error) {
			reply, err = readAnswers(body, len(batch))
			if err == nil && within.expect != nil && reply.fingerprint != *within.expect {
				return fmt.Errorf("%w: found %+v, expected %+v", ErrStale, reply.fingerprint, *within.expect)
			}
			return err
		},
	})
	return reply, err
}

// query may quote the phrases as they are, since a form has no quote or backslash.
func (q question) query(changedAfter int64) string {
	var clauses string
	if changedAfter != 0 {
		// First, so that Lucene skips the segments without a changed document before it looks up the term.
		clauses = fmt.Sprintf("+revision:{%d TO *] ", changedAfter)
	}
	if !q.hits.IsEmpty() {
		clauses += fmt.Sprintf("+num:{%d TO *] ", q.hits.Maximum())
	}
	if clauses == "" && len(q.phrases) == 1 {
		return "{!field cache=false f=" + textField + "}" + q.phrases[0]
	}
	// Unlike {!bool}, this parser keeps the clauses in order.
	return "{!lucene cache=false}" + clauses + "+" + textField + `:("` + strings.Join(q.phrases, `" OR "`) + `")`
}

// facetReply is a reply after extractBuckets.
type facetReply struct {
	envelope
	Response struct {
		Found *int64 `json:"numFound"`
	} `json:"response"`
	Facets map[string]facetResult `json:"facets"`
}

type facetResult struct {
	Count   *int64 `json:"count"`
	Buckets []int  `json:"buckets"`
}

// UnmarshalJSON passes over the total, a bare number that Solr lists among the facets.
func (r *facetResult) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	type fields facetResult
	return json.Unmarshal(data, (*fields)(r))
}

func readAnswers(body io.Reader, questions int) (answers, error) {
	rest, lists, err := extractBuckets(body)
	if err != nil {
		return answers{}, fmt.Errorf("reading the reply: %w", err)
	}
	var reply facetReply
	if err := decode(bytes.NewReader(rest), &reply); err != nil {
		return answers{}, err
	}
	if reply.Response.Found == nil {
		return answers{}, errors.New("the reply lacks the number of documents")
	}
	out := answers{fingerprint: Fingerprint{Count: *reply.Response.Found}, hits: make([][]uint32, questions)}
	if out.fingerprint.Count == 0 {
		return out, nil // Solr leaves out the facets of an empty index
	}
	for bit := range fingerprintBits {
		count := reply.Facets[bitName(bit)].Count
		if count == nil {
			return answers{}, errors.New("the reply lacks the fingerprint")
		}
		out.fingerprint.Sum += *count << bit
	}
	for i := range questions {
		list := reply.Facets[strconv.Itoa(i)].Buckets
		if len(list) != 1 || list[0] >= len(lists) {
			return answers{}, errors.New("the reply lacks the answer for a term")
		}
		out.hits[i] = lists[list[0]]
	}
	return out, nil
}

var errBuckets = errors.New("a list of hits is malformed")

// extractBuckets reads the lists of hits, which are nearly all of a reply and would cost encoding/json more than they
// cost Solr. It returns the remaining JSON, in which each list holds just its own position in lists.
func extractBuckets(body io.Reader) (rest []byte, lists [][]uint32, err error) {
	in := bufio.NewReaderSize(body, 64<<10)
	for {
		part, err := in.ReadBytes('[')
		rest = append(rest, part...)
		if errors.Is(err, io.EOF) {
			return rest, lists, nil
		}
		if err != nil {
			return nil, nil, err
		}
		if bytes.HasSuffix(part, []byte(`"buckets":[`)) {
			list, err := readBuckets(in)
			if err != nil {
				return nil, nil, err
			}
			rest = fmt.Appendf(rest, "%d]", len(lists))
			lists = append(lists, list)
		}
	}
}

// readBuckets reads `{"val":7,"count":1},...]`.
func readBuckets(in *bufio.Reader) ([]uint32, error) {
	var list []uint32
	for {
		next, err := in.Peek(1)
		if err != nil {
			return nil, err
		}
		if next[0] == ']' {
			_, err := in.Discard(1)
			return list, err
		}
		bucket, err := in.ReadSlice('}')
		if err != nil {
			return nil, err
		}
		fields, ok := bytes.CutPrefix(bytes.TrimPrefix(bucket, []byte(",")), []byte(`{"val":`))
		digits, _, _ := bytes.Cut(fields, []byte(","))
		num, err := strconv.ParseUint(string(digits), 10, 32)
		if !ok || err != nil {
			return nil, errBuckets
		}
		list = append(list, uint32(num))
	}
}
