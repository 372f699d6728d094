package solr

import (
	"slices"
	"testing"
)

func TestCommonTermsTakeFewRequestsWithinTheBudget(t *testing.T) {
	found, asked := 0, 0
	for share := firstShare; found < 500_000; share = nextShare(share) {
		batch := nextBatch(slices.Repeat([]question{{share: share}}, 100))
		if len(batch) == 0 || len(batch) > termsPerRequest || len(batch)*share > hitsPerRequest {
			t.Fatalf("a request has %d terms of %d hits each", len(batch), share)
		}
		found, asked = found+share, asked+1
	}
	if asked > 3 {
		t.Errorf("a term with 500,000 hits is asked %d times", asked)
	}
}
