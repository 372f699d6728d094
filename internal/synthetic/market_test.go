package synthetic

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func market(seed uint64) *Market {
	return New(Options{Seed: seed, Jobs: 1000, Candidates: 1000, Today: time.Date(2026, 4, 1, 9, 0, 0, 0, time.UTC)})
}

func TestRecordsDependOnlyOnSeedAndIndex(t *testing.T) {
	a, b, other := market(1), market(1), market(2)
	for i := range 100 {
		b.Candidate(i + 7)
		if !reflect.DeepEqual(a.Job(i), b.Job(i)) || !reflect.DeepEqual(a.Candidate(i), b.Candidate(i)) {
			t.Fatalf("record %d differs between equal markets", i)
		}
		if a.Candidate(i).Resume == other.Candidate(i).Resume {
			t.Fatalf("resume %d ignores the seed", i)
		}
	}
}

func TestChangedRecordsKeepTheirIdentity(t *testing.T) {
	m := market(1)
	for i := range 100 {
		a, b := m.Job(i), m.ChangedJob(i)
		if a.ID != b.ID || a.CompanyID != b.CompanyID || a.Description == b.Description {
			t.Fatalf("job %+v became %+v", a, b)
		}
		if a, b := m.Candidate(i), m.ChangedCandidate(i); a.ID != b.ID || a.Email != b.Email || a.Resume == b.Resume {
			t.Fatalf("candidate %+v became %+v", a, b)
		}
	}
}

func TestWordsAreExactlyTheKeywordsInTheText(t *testing.T) {
	m, known := market(3), map[string]bool{}
	for _, trade := range m.trades {
		for _, word := range trade.keywords.labels {
			known[word] = true
		}
	}
	runs := regexp.MustCompile(`[A-Za-z0-9]+|\p{Han}+`)
	check := func(text, want []string) {
		t.Helper()
		got := slices.DeleteFunc(runs.FindAllString(strings.Join(text, "\n"), -1), func(w string) bool {
			return !known[w]
		})
		if !slices.Equal(got, want) {
			t.Fatalf("%q holds %q, want %q", text, got, want)
		}
	}
	for i := range 300 {
		c, changed := m.Candidate(i), m.ChangedCandidate(i)
		check(c.SearchText(), m.Words(i))
		check(changed.SearchText(), m.ChangedWords(i))
	}
}

func BenchmarkCandidate(b *testing.B) {
	m := market(1)
	for i := 0; b.Loop(); i++ {
		m.Candidate(i)
	}
}
