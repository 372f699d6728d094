package solr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"

	"scoutmail/internal/keyword"
)

// Document is one candidate's searchable text.
type Document struct {
	Num      uint32
	Revision int64    // when the text last changed
	Digest   uint64   // identifies the number, revision and text
	Text     []string // no phrase spans two items
}

const documentsPerRequest = 1000

// Add adds or replaces documents. Searches see them after Commit. It also adds them to an index in memory, if there is
// one, so that their text is cut only once.
func (c *Client) Add(ctx context.Context, documents []Document, inMemory *keyword.Index) error {
	for batch := range slices.Chunk(documents, documentsPerRequest) {
		fields := make([]map[string]any, len(batch)) // a map, because the text field's name varies
		for i, d := range batch {
			lines := keyword.Lines(d.Text)
			if inMemory != nil {
				inMemory.Add(d.Num, lines)
			}
			fields[i] = map[string]any{
				"id":       documentID(d.Num),
				"num":      d.Num,
				"revision": d.Revision,
				"digest":   int64(d.Digest),
				"bit":      setBits(d.Digest),
				textField:  analyzeText(lines),
			}
		}
		if err := c.update(ctx, fields); err != nil {
			return fmt.Errorf("adding documents: %w", err)
		}
	}
	return nil
}

// Delete removes documents, present or not. Searches see that after Commit.
func (c *Client) Delete(ctx context.Context, nums []uint32) error {
	for batch := range slices.Chunk(nums, documentsPerRequest) {
		ids := make([]string, len(batch))
		for i, num := range batch {
			ids[i] = documentID(num)
		}
		if err := c.update(ctx, map[string][]string{"delete": ids}); err != nil {
			return fmt.Errorf("deleting documents: %w", err)
		}
	}
	return nil
}

// Commit makes all writes so far durable and visible.
func (c *Client) Commit(ctx context.Context) error {
	if err := c.update(ctx, json.RawMessage(`{"commit":{}}`)); err != nil {
		return fmt.Errorf("committing: %w", err)
	}
	return nil
}

func documentID(num uint32) string {
	return strconv.FormatUint(uint64(num), 10)
}

func (c *Client) update(ctx context.Context, command any) error {
	return c.updateIn(ctx, c.Collection(), command)
}

func (c *Client) updateIn(ctx context.Context, collection string, command any) error {
	body, err := json.Marshal(command)
	if err != nil {
		return err
	}
	return c.do(ctx, request{
		path: "/" + collection + "/update", body: body, private: true, timeout: bulkTimeout, read: acknowledged,
	})
}

// Digests returns the digest of every committed document, by number.
func (c *Client) Digests(ctx context.Context) (map[uint32]uint64, error) {
	var reply digestStream
	// /export alone reads one shard; the stream merges them all.
	expression := fmt.Sprintf(`search(%q,q="*:*",fl="num,digest",sort="num asc",qt="/export")`, c.Collection())
	err := c.do(ctx, request{
		path:    "/" + c.Collection() + "/stream",
		params:  url.Values{"expr": {expression}},
		timeout: bulkTimeout,
		read: func(body io.Reader) error {
			reply = digestStream{}
			return decode(body, &reply)
		},
	})
	if err != nil {
		return nil, fmt.Errorf("listing documents: %w", err)
	}
	docs := reply.Result.Docs
	digests := make(map[uint32]uint64, len(docs))
	for _, d := range docs[:len(docs)-1] {
		digests[d.Num] = uint64(d.Digest)
	}
	return digests, nil
}

type digestStream struct {
	Result struct {
		Docs []struct {
			Num       uint32          `json:"num"`
			Digest    int64           `json:"digest"`
			EOF       bool            `json:"EOF"`
			Exception json.RawMessage `json:"EXCEPTION"`
		} `json:"docs"`
	} `json:"result-set"`
}

// check reads the last tuple, which is where a stream reports a failure.
func (s *digestStream) check() error {
	docs := s.Result.Docs
	if len(docs) == 0 || !docs[len(docs)-1].EOF {
		return errors.New("the stream ended early")
	}
	if exception := docs[len(docs)-1].Exception; exception != nil {
		return fmt.Errorf("the stream failed: %.500s", exception)
	}
	return nil
}
