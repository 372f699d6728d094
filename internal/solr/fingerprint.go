package solr

import (
	"context"
	"strconv"
)

// fingerprintBits is how much of each digest is summed. Solr gets the sum by counting, for each bit, the documents that
// have it set: those sets stay cached until the next commit, whereas a plain sum would read every document every time.
const fingerprintBits = 26

// Fingerprint sums up a set of documents, in any order.
type Fingerprint struct {
	Count int64
	Sum   int64
}

// Add counts in one document.
func (f *Fingerprint) Add(digest uint64) {
	f.Count++
	f.Sum += int64(digest & (1<<fingerprintBits - 1))
}

// Fingerprint sums up the committed documents.
func (c *Client) Fingerprint(ctx context.Context) (Fingerprint, error) {
	reply, err := c.ask(ctx, nil, scope{})
	return reply.fingerprint, err
}

func bitName(bit int) string {
	return "b" + strconv.Itoa(bit)
}

func setBits(digest uint64) []string {
	names := make([]string, 0, fingerprintBits)
	for bit := range fingerprintBits {
		if digest>>bit&1 == 1 {
			names = append(names, bitName(bit))
		}
	}
	return names
}
