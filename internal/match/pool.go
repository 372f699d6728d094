// Package match decides who is eligible for a job, scores the pairs and ranks them. It does no I/O.
//
// A Builder compiles a run's input into a Pool and a list of Chunks. A Shortlister matches a chunk's jobs
// against the pool, and a Ranker merges the chunks' partial shortlists. A Scorer answers questions about
// one job. Nothing here depends on the order of the input or on how it is chunked.
package match

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
)

// Pool is a run's candidates, laid out for matching. Slices are indexed by candidate number. It is
// immutable once built, and its fields are exported only to be encoded.
type Pool struct {
	Date scout.Date
	// At is when jobs must be open.
	At       time.Time
	Settings scout.MatchSettings
	Aliases  aliases

	// Present holds everyone in the run, and Reachable those who consented and have not opted out.
	Present, Reachable                      *set
	Occupations, Industries, Skills, Places labelSets
	Anywhere                                *set
	AvoidCompany, AvoidJob                  labelSets
	Companies                               scout.CompanyTree
	// A missing value is below every limit.
	MinSalaries, Years, ActiveDays []float64
	salaries, years, activeDays    *ladder
	// Twins lists, for anyone who shares an address, all who have it.
	Twins map[scout.CandidateNum][]scout.CandidateNum

	Profiles    []profile
	TitleModel  titleModel
	SkillModel  skillModel
	ResumeModel resumeModel
	PlaceIDs    dictionary

	// CandidatesByID and JobsByID order the numbers by the bytes of their ids, which breaks ties.
	CandidatesByID []scout.CandidateNum
	JobsByID       []scout.JobNum
	// IDOrders has each candidate's place in CandidatesByID.
	IDOrders      []uint32
	TextRevisions []int64
}

const missing = -math.MaxFloat64

// profile is what scoring reads of one candidate, besides the lists in the models. Four fit a cache line.
type profile struct {
	Title      uint32 // 0 if missing
	FirstPlace uint32 // 0 if missing
	PerYen     float32
	Activity   uint16
	HalfYears  uint8 // noYears if missing
}

// size is one more than the highest candidate number.
func (p *Pool) size() int { return len(p.Profiles) }

// UnchangedSince returns the candidates whose searchable text is no newer than a revision.
func (p *Pool) UnchangedSince(revision int64) *roaring.Bitmap {
	unchanged := newBitset(p.size())
	for _, num := range p.Present.Members {
		if p.TextRevisions[num] <= revision {
			unchanged.add(num)
		}
	}
	return roaring.FromDense(unchanged, false)
}

// Encode returns the pool as DecodePool reads it.
func (p *Pool) Encode() ([]byte, error) { return encode(p) }

// DecodePool reads an encoded pool.
func DecodePool(data []byte) (*Pool, error) {
	pool, err := decode[Pool](data)
	if err == nil {
		pool.index()
	}
	return pool, err
}

// index derives what is quicker to work out than to store.
func (p *Pool) index() {
	var ladders sync.WaitGroup
	defer ladders.Wait()
	ladders.Go(func() { p.salaries = newLadder(p.MinSalaries) })
	ladders.Go(func() { p.years = newLadder(p.Years) })
	ladders.Go(func() { p.activeDays = newLadder(p.ActiveDays) })
	for _, s := range []*set{p.Present, p.Reachable, p.Anywhere} {
		s.index(p.size())
	}
	for _, sets := range []labelSets{p.Occupations, p.Industries, p.Skills, p.Places, p.AvoidCompany, p.AvoidJob} {
		for _, s := range sets {
			s.index(p.size())
		}
	}
	p.ResumeModel.index()
}

func encode[T Pool | Chunk](value *T) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func decode[T Pool | Chunk](data []byte) (*T, error) {
	var value T
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&value); err != nil {
		return nil, fmt.Errorf("decoding a %T: %w", value, err)
	}
	return &value, nil
}
