package synthetic

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

const drawsPerDescription = 24

// Job returns job i, counted from 0.
func (m *Market) Job(i int) scout.Job { return m.job(jobStream, i) }

// ChangedJob returns job i with other text and conditions. The id and employer stay.
func (m *Market) ChangedJob(i int) scout.Job {
	original, changed := m.Job(i), m.job(changedJobStream, i)
	changed.CompanyID, changed.CompanyName = original.CompanyID, original.CompanyName
	return changed
}

func (m *Market) job(s stream, i int) scout.Job {
	r, id := m.random(s, i), "j"+strconv.Itoa(i)
	t, employer := &m.trades[occupations.rank(r)], m.employer(r)
	pay := int64(35 + r.IntN(56))
	j := scout.Job{
		ID:          id,
		CompanyID:   employer,
		CompanyName: "架空商事株式会社 " + employer,
		Title:       t.title,
		Description: write(r, japaneseFrames, t.keywords.draw(r, nil, drawsPerDescription)),
		URL:         "https://careers.example/" + id,
		Closed:      chance(r, 0.01),
		Locations:   prefectures.draw(r, nil, oneOf(r, 1, 1, 2)),
		SalaryMin:   scout.Some(pay * yenPerStep),
		SalaryMax:   scout.Some((pay + 10 + r.Int64N(41)) * yenPerStep),
		Skills:      t.skills.draw(r, nil, 6),
	}
	// A few employers set no condition at all, which gives the largest audiences.
	if !chance(r, 0.003) {
		j.Scout = m.conditions(r, t)
	}
	fillOwn(r, m.Catalogue.Jobs, &j)
	return j
}

func (m *Market) conditions(r *rand.Rand, t *trade) scout.Conditions {
	var c scout.Conditions
	if chance(r, 0.93) {
		c.Occupations = []string{t.label}
		if chance(r, 1.0/3) {
			c.Occupations = include(c.Occupations, m.trades[occupations.rank(r)].label)
		}
	}
	if chance(r, 0.2) {
		c.Industries = industries.draw(r, nil, 4)
	}
	if chance(r, 0.35) {
		c.Skills = t.skills.draw(r, nil, 1)
	}
	if chance(r, 0.6) {
		c.MinYears = scout.Some(oneOf(r, 1.0, 2, 3, 5, 8))
	}
	if chance(r, 0.1) {
		c.MaxYears = scout.Some(oneOf(r, 10.0, 15, 20))
	}
	if chance(r, 0.5) {
		c.ActiveDays = scout.Some(oneOf(r, activityWindows...))
	}
	if c.Occupations == nil || chance(r, 0.7) {
		c.Keywords = expression(r, t.keywords)
	}
	return c
}

// expression asks for one or two sets of alternatives, and sometimes excludes a word.
func expression(r *rand.Rand, keywords ranking) string {
	var terms, wanted []string
	for range oneOf(r, 1, 1, 2) {
		words := keywords.draw(r, nil, 1+r.IntN(5))
		term := strings.Join(words, " OR ")
		if len(words) > 1 {
			term = "(" + term + ")"
		}
		terms, wanted = append(terms, term), append(wanted, words...)
	}
	if word := keywords.labels[keywords.rank(r)]; chance(r, 0.25) && !slices.Contains(wanted, word) {
		terms = append(terms, "-"+word)
	}
	return strings.Join(terms, " ")
}
