// Package sample makes the demo's market: fictional jobs and candidates in Japanese and English.
//
// A record depends only on the market's size, its day and the record's index, so any size streams
// in constant memory.
package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"scoutmail/internal/scout"
)

// Market makes records on demand. It is safe for concurrent use.
type Market struct {
	// Jobs and Candidates count the records, whose indexes start at 0.
	Jobs, Candidates int

	today  time.Time
	corpus *corpus
	trades []trade
	// employers is the number in each trade.
	employers int
}

const (
	fewestJobsPerTrade = 6
	jobsPerEmployer    = 3
	fewestEmployers    = 8
	// One employer in this many, and about as many candidates, write in English.
	englishOneIn = 4
)

// New returns a market of the given size as it stands on today, in that time's zone.
func New(jobs, candidates int, today time.Time) *Market {
	c := loadCorpus()
	// A small market keeps to a few trades, so that its candidates still find jobs.
	trades := c.trades[:min(len(c.trades), max(1, jobs/fewestJobsPerTrade))]
	return &Market{
		Jobs: jobs, Candidates: candidates, today: today, corpus: c, trades: trades,
		employers: max(fewestEmployers, jobs/len(trades)/jobsPerEmployer),
	}
}

// Catalogue returns the market's own fields and its labels.
func (m *Market) Catalogue() *scout.Catalogue { return m.corpus.catalogue }

// addTerms gives two employers of each trade a monthly quota.
func (m *Market) addTerms(terms map[string]scout.CompanyTerms) {
	for i := range m.trades {
		t := &m.trades[i]
		for _, n := range []int{1, 5} {
			name, _ := m.employer(t, n)
			quota := 300 * (1 + randomFor(t.employerID(n)).IntN(4))
			terms[t.employerID(n)] = scout.CompanyTerms{Name: name, MonthlyQuota: scout.Some(quota)}
		}
	}
}

// place deals records out to the trades in turn, and returns record i's trade and its number within it.
func (m *Market) place(i int) (*trade, int) {
	return &m.trades[i%len(m.trades)], i / len(m.trades)
}

func (m *Market) day(offset int) time.Time {
	year, month, day := m.today.Date()
	return time.Date(year, month, day+offset, 0, 0, 0, 0, m.today.Location())
}

func (t *trade) employerID(n int) string { return fmt.Sprintf("%s-co-%d", t.Occupation, n+1) }

// employer returns the name and language of a trade's nth employer.
func (m *Market) employer(t *trade, n int) (string, scout.Locale) {
	locale, nth := scout.Japanese, n-n/englishOneIn
	if n%englishOneIn == englishOneIn-1 {
		locale, nth = scout.English, n/englishOneIn
	}
	brands := m.corpus.in(locale).Brands
	brand := brands[nth%len(brands)]
	if round := nth / len(brands); round > 0 {
		brand += strconv.Itoa(round + 1)
	}
	return strings.ReplaceAll(t.in(locale).Employer, "{brand}", brand), locale
}

// levels holds the years of experience at which each of a trade's titles begins.
var levels = []int{0, 4, 10}

// pay is the going yearly rate, in whole hundred thousands of yen. Raises level off late in a career.
func (t *trade) pay(years int, percent int64) int64 {
	const step, lastRaise = 100_000, 15
	return (t.StartingPay + t.YearlyRaise*int64(min(years, lastRaise))) * percent / 100 / step * step
}

// licencesAfter returns the licences that go with some years in the trade.
func (t *trade) licencesAfter(years int) []string {
	if t.Licence == "" || years < t.LicensedAfter {
		return nil
	}
	return []string{t.Licence}
}

// skillsFor lists the skills that a text names, and a few more of the trade's.
func (t *tradeText) skillsFor(r *rand.Rand, text string, more int) []string {
	extra := some(r, t.Skills, more)
	return slices.DeleteFunc(slices.Clone(t.Skills), func(skill string) bool {
		return !strings.Contains(text, skill) && !slices.Contains(extra, skill)
	})
}

// randomFor returns the random numbers of the record with this id.
func randomFor(id string) *rand.Rand {
	var key [32]byte
	copy(key[:], id)
	return rand.New(rand.NewChaCha8(key))
}

func one(r *rand.Rand, items []string) string { return items[r.IntN(len(items))] }

// some returns n of the items in the order they were written, less adjacent repeats.
func some(r *rand.Rand, items []string, n int) []string {
	indexes := r.Perm(len(items))[:min(n, len(items))]
	slices.Sort(indexes)
	chosen := make([]string, len(indexes))
	for i, at := range indexes {
		chosen[i] = items[at]
	}
	return slices.Compact(chosen)
}

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }
