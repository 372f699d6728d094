package synthetic

import (
	"math/rand/v2"
	"strconv"

	"scoutmail/internal/scout"
)

const (
	drawsPerResume = 48
	drawsOfSkills  = 12
	meanIdleDays   = 70
	longestCareer  = 40
)

// Candidate returns candidate i, counted from 0.
func (m *Market) Candidate(i int) scout.Candidate { return m.candidate(candidateStream, i) }

// ChangedCandidate returns candidate i after rewriting their profile. The id and address stay.
func (m *Market) ChangedCandidate(i int) scout.Candidate {
	return m.candidate(changedCandidateStream, i)
}

// Words lists the keywords in the text of Candidate(i). Of all the words that any job's
// keyword expression can name, the candidate has these and no others.
func (m *Market) Words(i int) []string {
	_, words := m.career(m.random(candidateStream, i))
	return words
}

// ChangedWords is Words for ChangedCandidate(i).
func (m *Market) ChangedWords(i int) []string {
	_, words := m.career(m.random(changedCandidateStream, i))
	return words
}

// career takes a candidate's first draws, so that Words need not make the rest of the record.
func (m *Market) career(r *rand.Rand) (trades []*trade, words []string) {
	for range oneOf(r, 1, 1, 2, 3) {
		trades = include(trades, &m.trades[occupations.rank(r)])
	}
	for _, t := range trades {
		words = t.keywords.draw(r, words, drawsPerResume/len(trades))
	}
	return trades, words
}

func (m *Market) candidate(s stream, i int) scout.Candidate {
	r, number := m.random(s, i), strconv.Itoa(i)
	trades, words := m.career(r)
	idle, years := idleDays(r), careerYears(r)
	c := scout.Candidate{
		ID:           "c" + number,
		Email:        "c" + number + "@inbox" + strconv.Itoa(i%20) + ".example",
		LastActiveAt: m.daysAgo(idle),
		Title:        trades[0].title,
		Industries:   industries.draw(r, nil, oneOf(r, 1, 2, 3)),
		Years:        scout.Some(float64(years)),
		CompanyID:    m.employer(r),
	}
	if chance(r, 0.1) {
		c.Locale, c.Name, c.Resume = scout.English, "Sample "+number, write(r, englishFrames, words)
	} else {
		c.Locale, c.Name, c.Resume = scout.Japanese, "見本 "+number, write(r, japaneseFrames, words)
	}
	for _, t := range trades {
		c.Occupations = append(c.Occupations, t.label)
		c.Skills = t.skills.draw(r, c.Skills, drawsOfSkills/len(trades))
	}
	if chance(r, 0.97) {
		c.ConsentedAt = m.daysAgo(idle + 1 + r.IntN(365))
	}
	if chance(r, 0.9) {
		c.Locations = prefectures.draw(r, nil, oneOf(r, 1, 2, 3))
	}
	if chance(r, 0.8) {
		c.MinSalary = scout.Some(int64(30+years*3/2+r.IntN(31)) * yenPerStep)
	}
	for range oneOf(r, 0, 0, 1, 3) {
		c.BlockedCompanies = include(c.BlockedCompanies, m.employer(r))
	}
	fillOwn(r, m.Catalogue.Candidates, &c)
	return c
}

func idleDays(r *rand.Rand) int { return int(r.ExpFloat64() * meanIdleDays) }

// careerYears follows a gamma distribution with a mean of ten years.
func careerYears(r *rand.Rand) int {
	z := r.NormFloat64()
	return min(longestCareer, int(4*(r.ExpFloat64()+r.ExpFloat64())+2*z*z))
}
