package solr

import (
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

func TestCommonTermsTakeFewRequestsWithinTheBudget(t *testing.T) {
	const documents = 2_000_000
	// Each term is in every so many documents, from some document on.
	for _, c := range []struct{ first, every, requests int }{{1, 30, 1}, {1, 5, 2}, {1, 1, 5}, {1_500_000, 1, 3}} {
		q, asked := question{hits: roaring.New(), share: firstShare(documents)}, 0
		for num := c.first; num <= documents; q.share, asked = q.nextShare(documents), asked+1 {
			batch := nextBatch(slices.Repeat([]question{q}, 100))
			if len(batch) == 0 || len(batch) > termsPerRequest || len(batch)*q.share > hitsPerRequest {
				t.Fatalf("a request has %d terms of %d hits each", len(batch), q.share)
			}
			for range q.share {
				q.hits.AddInt(num)
				num += c.every
			}
		}
		if asked > c.requests {
			t.Errorf("%+v is asked %d times", c, asked)
		}
	}
}
