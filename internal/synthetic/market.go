// Package synthetic generates the benchmark's market: records with the size and skew of a large job
// platform, written in a vocabulary whose every keyword is known without a search engine.
//
// A record depends only on the options and its index, so a market of any size streams in constant memory.
package synthetic

import (
	"encoding/binary"
	"math/rand/v2"
	"strconv"
	"time"

	"scoutmail/internal/scout"
)

// Options describe a market.
type Options struct {
	Seed       uint64
	Jobs       int
	Candidates int
	// Today is the day of the match, in its zone. Activity and consent lie before it.
	Today time.Time
	// OwnFields is how many fields the platform has declared. It changes nothing else in a record.
	OwnFields int
}

// Market makes records on demand. It is safe for concurrent use.
type Market struct {
	Options
	Catalogue *scout.Catalogue

	trades    []trade
	employers skew
}

const (
	jobsPerEmployer = 8
	fewestEmployers = 10
	yenPerStep      = 100_000
)

// New returns the market that the options describe.
func New(options Options) *Market {
	m := &Market{Options: options, employers: newSkew(max(fewestEmployers, options.Jobs/jobsPerEmployer), 0.8)}
	m.Catalogue = newCatalogue(options.OwnFields)
	m.trades = newTrades(m.random(vocabularyStream, 0))
	return m
}

// A stream keeps the draws of one kind of record apart from all others.
type stream uint64

const (
	vocabularyStream stream = iota
	jobStream
	changedJobStream
	candidateStream
	changedCandidateStream
)

// random uses ChaCha8 because its output is unrelated even for keys that differ in one bit.
func (m *Market) random(s stream, i int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], m.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(s))
	binary.LittleEndian.PutUint64(key[16:], uint64(i))
	return rand.New(rand.NewChaCha8(key))
}

func (m *Market) daysAgo(days int) time.Time {
	year, month, day := m.Today.Date()
	return time.Date(year, month, day-days, 0, 0, 0, 0, m.Today.Location())
}

func (m *Market) employer(r *rand.Rand) string {
	return "e" + strconv.Itoa(m.employers.rank(r))
}
