package optout

import (
	"bytes"
	"math/rand/v2"
	"path"
	"reflect"
	"strings"
	"testing"

	"scoutmail/internal/scout"
)

func TestATokenOpensOnlyUnchanged(t *testing.T) {
	links, err := NewLinks("https://jobs.example/"+strings.Repeat("p", maxURLBytes-21), testSecret)
	must(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		c := &scout.CandidateVersion{Num: random.Uint32(), Candidate: scout.Candidate{
			ID: strings.Repeat("字", 255), Email: strings.Repeat("x", 244-i) + "@a.example",
			Locale: []scout.Locale{scout.Japanese, scout.English}[i%2],
		}}
		jobs := make([]*scout.JobVersion, 20-i%20)
		for j := range jobs {
			jobs[j] = &scout.JobVersion{Num: random.Uint32(), Revision: random.Int64N(1 << 48)}
		}
		link := links.OptOutURL(c, jobs)
		token := path.Base(link)
		if got, err := links.open(token); err != nil || !reflect.DeepEqual(got, newTicket(c, jobs)) {
			t.Fatalf("opened as %+v, %v", got, err)
		}
		sealed, _ := tokenEncoding.DecodeString(token)
		if len(link) > 900 || bytes.Contains(sealed, []byte("a.example")) {
			t.Fatalf("the link is too long for a header, or shows the address: %s", link)
		}
		sealed[random.IntN(len(sealed))] ^= 1 << random.IntN(8)
		damaged := []string{tokenEncoding.EncodeToString(sealed), token[:random.IntN(len(token))], token + "A"}
		for _, bad := range damaged {
			if _, err := links.open(bad); err == nil {
				t.Fatalf("%q opens", bad)
			}
		}
	}
}

func TestRotatingTheSecret(t *testing.T) {
	with := func(secret string, older ...string) *Links {
		links, err := NewLinks(publicURL, secret, older...)
		must(t, err)
		return links
	}
	token := func(links *Links) string { return path.Base(links.OptOutURL(&scout.CandidateVersion{}, nil)) }
	old, next := with(testSecret), with(testSecret+"2", testSecret)
	if _, err := next.open(token(old)); err != nil {
		t.Error("an old link no longer opens")
	}
	if _, err := old.open(token(next)); err == nil {
		t.Error("a new link opens under the old secret")
	}
}

func TestBadSettings(t *testing.T) {
	for _, url := range []string{
		"", "jobs.example", "ftp://jobs.example", "https://jobs.example/?a",
		"https://u:p@jobs.example", "https://jobs.example/a//b",
	} {
		if _, err := NewLinks(url, testSecret); err == nil {
			t.Errorf("%q is taken as the public URL", url)
		}
	}
	if _, err := NewLinks(publicURL, "short"); err == nil {
		t.Error("a short secret is taken")
	}
}
