package learning

import (
	"cmp"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// Response is the furthest that a person went with a job.
type Response uint8

// A dismissal is NoResponse. A reply counts as Applied.
const (
	NoResponse Response = iota
	Clicked
	Applied
)

// worths is what each response counts for.
var worths = [...]float64{NoResponse: 0, Clicked: 1, Applied: 3}

// Scout is one job in one mail, and what came of it.
type Scout struct {
	Candidate scout.CandidateNum
	Job       scout.JobNum
	Day       scout.Date
	// Score is the one that it was mailed with.
	Score scout.Score
	// Place is its place in the mail, or 0 if that is not known.
	Place    uint8
	Response Response
	match.PastPair
}

// MostScouts bounds the time and the memory that learning takes.
const MostScouts = 2_000_000

// Sample keeps all the scouts of a share of the people. The share starts whole, and falls as far as it must.
type Sample struct {
	// Limit is the most scouts that it holds.
	Limit   int
	scouts  []Scout
	leftOut uint32
}

// keeps spreads the candidates' numbers evenly by Fibonacci hashing, so that old and new members are kept alike.
func (s *Sample) keeps(num scout.CandidateNum) bool { return num*2_654_435_769 >= s.leftOut }

// Add takes in a scout.
func (s *Sample) Add(one Scout) {
	if s.keeps(one.Candidate) {
		s.scouts = append(s.scouts, one)
	}
	for len(s.scouts) > s.Limit {
		s.leftOut += ^s.leftOut/4 + 1
		s.scouts = slices.DeleteFunc(s.scouts, func(one Scout) bool { return !s.keeps(one.Candidate) })
	}
}

// Scouts returns those of the sampled people who responded to anything. The others' say nothing about any job.
func (s *Sample) Scouts() []Scout {
	responded := map[scout.CandidateNum]bool{}
	for i := range s.scouts {
		if s.scouts[i].Response != NoResponse {
			responded[s.scouts[i].Candidate] = true
		}
	}
	return slices.DeleteFunc(s.scouts, func(one Scout) bool { return !responded[one.Candidate] })
}

// person is the scouts of one person who has responded, and who had more than one job to choose from.
type person []Scout

func sortByPersonAndDay(scouts []Scout) {
	slices.SortFunc(scouts, func(a, b Scout) int {
		return cmp.Or(cmp.Compare(a.Candidate, b.Candidate), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Place, b.Place),
			cmp.Compare(a.Job, b.Job))
	})
}

// peopleIn takes sorted scouts, and returns those of the days from first to last.
func peopleIn(scouts []Scout, first, last scout.Date) (people []person) {
	for len(scouts) > 0 {
		one, end := &scouts[0], 1
		within := func(s *Scout) bool { return first <= s.Day && s.Day <= last }
		for end < len(scouts) && scouts[end].Candidate == one.Candidate && within(&scouts[end]) == within(one) {
			end++
		}
		responded := slices.ContainsFunc(scouts[:end], func(s Scout) bool { return s.Response != NoResponse })
		if within(one) && responded && end > 1 {
			people = append(people, scouts[:end])
		}
		scouts = scouts[end:]
	}
	return people
}
