package solr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want an error with %q", err, cause)
	}
}

func newClient(t *testing.T, config Config) *Client {
	t.Helper()
	client, err := New(config)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func newCollection(t *testing.T, shards int) *Client {
	t.Helper()
	address, collection := testbed.Solr(t)
	client := newClient(t, Config{URLs: []string{address}, Collection: collection, Shards: shards})
	must(t, client.Migrate(t.Context()))
	return client
}

func document(num uint32, revision int64, text ...string) Document {
	return Document{Num: num, Revision: revision, Digest: xxhash.Sum64String(fmt.Sprint(num, revision, text)),
		Text: text}
}

func fingerprintOf(documents []Document) Fingerprint {
	var f Fingerprint
	for _, d := range documents {
		f.Add(d.Digest)
	}
	return f
}

func fill(t *testing.T, client *Client, documents []Document) Fingerprint {
	t.Helper()
	must(t, client.Add(t.Context(), documents, nil))
	must(t, client.Commit(t.Context()))
	return fingerprintOf(documents)
}

// The first round is large enough that common words overflow their share of a request.
func TestIndexFollowsAModel(t *testing.T) {
	for _, shards := range []int{1, 2} {
		t.Run(fmt.Sprint(shards, " shards"), func(t *testing.T) {
			client, random := newCollection(t, shards), rand.New(rand.NewPCG(1, uint64(shards)))
			words := make([]string, termsPerRequest*2)
			for i := range words {
				words[i] = fmt.Sprintf("w%dxy", i)
			}
			const size = hitsPerRequest/termsPerRequest + 1000
			model := map[uint32]Document{}
			checkAgainst(t, client, model, words, 0)
			for round, changes := range []int{size, 1, 300} {
				revision := int64(round + 1)
				var added []Document
				for _, i := range random.Perm(size)[:changes] {
					d := document(math.MaxUint32-uint32(i), revision, words[0], words[random.IntN(len(words))])
					added, model[d.Num] = append(added, d), d
				}
				must(t, client.Add(t.Context(), added, nil))
				gone := []uint32{0, math.MaxUint32 - random.Uint32N(size)}
				delete(model, gone[1])
				must(t, client.Delete(t.Context(), gone))
				must(t, client.Commit(t.Context()))
				for changedAfter := range revision + 1 {
					checkAgainst(t, client, model, words, changedAfter)
				}
			}
		})
	}
}

func checkAgainst(t *testing.T, client *Client, model map[uint32]Document, words []string, changedAfter int64) {
	t.Helper()
	digests, err := client.Digests(t.Context())
	must(t, err)
	if !maps.EqualFunc(digests, model, func(digest uint64, d Document) bool { return digest == d.Digest }) {
		t.Fatalf("the %d digests differ from the %d documents", len(digests), len(model))
	}
	sets, err := client.Search(t.Context(), words, changedAfter, fingerprintOf(slices.Collect(maps.Values(model))))
	must(t, err)
	for i, word := range words {
		want := roaring.New()
		for num, d := range model {
			if d.Revision > changedAfter && slices.Contains(d.Text, word) {
				want.Add(num)
			}
		}
		if !sets[i].Equals(want) {
			t.Fatalf("%s after revision %d: got %d documents, want %d", word, changedAfter, sets[i].GetCardinality(),
				want.GetCardinality())
		}
	}
}

func TestOnlyTheExpectedIndexIsBelieved(t *testing.T) {
	client, ctx := newCollection(t, 1), t.Context()
	expect := fill(t, client, []Document{document(1, 2, "rust")})
	search := func() error {
		_, err := client.Search(ctx, []string{"rust"}, 0, expect)
		return err
	}
	must(t, client.Add(ctx, []Document{document(1, 1, "perl")}, nil))
	must(t, search())
	must(t, client.Commit(ctx))
	if err := search(); !errors.Is(err, ErrStale) {
		t.Errorf("after a late write: %v", err)
	}
	must(t, client.Delete(ctx, []uint32{1}))
	must(t, client.Commit(ctx))
	if err := search(); !errors.Is(err, ErrStale) {
		t.Errorf("when emptied: %v", err)
	}
}

func TestMigrate(t *testing.T) {
	address, collection := testbed.Solr(t)
	client, ctx := newClient(t, Config{URLs: []string{address}, Collection: collection}), t.Context()
	wantError(t, client.Ping(ctx), "no collection")
	must(t, client.Migrate(ctx))
	expect := fill(t, client, []Document{document(1, 1, "rust")})
	holds := func(want Fingerprint) {
		t.Helper()
		must(t, client.Migrate(ctx))
		must(t, client.Ping(ctx))
		if got, err := client.Fingerprint(ctx); err != nil || got != want {
			t.Fatalf("holds %+v, %v; want %+v", got, err, want)
		}
	}
	holds(expect)

	copyConfig := func(name string) {
		must(t, client.admin(ctx, "configs",
			url.Values{"action": {"CREATE"}, "name": {name}, "baseConfigSet": {client.configName()}}))
	}
	copyConfig(client.configPrefix() + "older")
	must(t, client.admin(ctx, "collections", url.Values{
		"action": {"MODIFYCOLLECTION"}, "collection": {collection},
		"collection.configName": {client.configPrefix() + "older"},
	}))
	wantError(t, client.Ping(ctx), "other text analysis")
	holds(Fingerprint{})

	// Like a worker of the older release, this client does not know of the new collection.
	older := newClient(t, Config{URLs: []string{address}, Collection: collection})
	if got, err := older.Fingerprint(ctx); err != nil || got != expect {
		t.Fatalf("the outdated collection holds %+v, %v; want %+v", got, err, expect)
	}
	kept := document(2, 1, "perl")
	fill(t, client, []Document{document(1, 1, "rust"), kept})
	must(t, client.Purge(ctx, 1))
	holds(fingerprintOf([]Document{kept}))
	if got, err := older.Fingerprint(ctx); err != nil || got.Count != 0 {
		t.Fatalf("after a purge, the outdated collection holds %+v, %v", got, err)
	}

	must(t, client.DropOutdated(ctx))
	if names, err := client.Outdated(ctx); err != nil || len(names) > 0 {
		t.Fatalf("%v, %v", names, err)
	}
	sets, err := older.Search(ctx, []string{"perl"}, 0, fingerprintOf([]Document{kept}))
	if err != nil || !sets[0].Contains(2) {
		t.Fatalf("a client that had not looked for the new collection got %v, %v", sets, err)
	}

	copyConfig(collection + "-foreign")
	must(t, client.admin(ctx, "collections", url.Values{
		"action": {"CREATE"}, "name": {collection}, "numShards": {"1"},
		"collection.configName": {collection + "-foreign"},
	}))
	wantError(t, client.Migrate(ctx), "not made by scoutmail")
}
