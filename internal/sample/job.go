package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"scoutmail/internal/scout"
)

// Job returns job i, counted from 0.
func (m *Market) Job(i int) scout.Job {
	id := fmt.Sprintf("job-%04d", i+1)
	r := randomFor(id)
	t, nth := m.place(i)
	company, locale := m.employer(t, nth%m.employers)
	common, text := m.corpus.in(locale), t.in(locale)
	level := (nth + 1) % len(levels)
	years, title := levels[level], text.Titles[level]

	pitch := strings.NewReplacer("{title}", title, "{company}", company).Replace(one(r, common.Pitches))
	duties := some(r, text.Duties, 2+r.IntN(2))
	benefits := some(r, common.Benefits, 1+r.IntN(2))
	description := strings.Join(slices.Concat([]string{pitch}, duties, benefits), common.Space)
	j := scout.Job{
		ID:          id,
		CompanyID:   t.employerID(nth % m.employers),
		CompanyName: company,
		Title:       title,
		Description: description,
		URL:         "https://jobs.example.com/" + id,
		SalaryMin:   scout.Some(t.pay(years, 95+r.Int64N(15))),
		SalaryMax:   scout.Some(t.pay(years+6, 105+r.Int64N(20))),
		Skills:      text.skillsFor(r, description, 2),
		Scout:       scout.Conditions{Occupations: []string{t.Occupation}},
	}
	// Each trade's first job hires nationwide and asks only for the trade, so the smallest market has matches.
	if nth == 0 {
		return j
	}
	j.Locations = some(r, m.corpus.Places, 1+r.IntN(3))
	j.Closed = oneIn(r, 25)
	if oneIn(r, 4) {
		j.ClosesAt = m.day(14 + r.IntN(60))
	}
	if oneIn(r, 10) {
		j.DailyQuota = scout.Some(5 * (1 + r.IntN(4)))
	}
	narrow(r, &j, t, text, years)
	return j
}

// narrow adds the conditions that an employer might set for a job that needs these years of experience.
func narrow(r *rand.Rand, j *scout.Job, t *trade, text *tradeText, years int) {
	if years > 0 {
		j.Scout.MinYears = scout.Some(float64(years - r.IntN(3)))
	} else if oneIn(r, 2) {
		j.Scout.MaxYears = scout.Some(float64(6 + r.IntN(5)))
	}
	if oneIn(r, 7) {
		j.Scout.Industries = some(r, t.Industries, 2)
	}
	if oneIn(r, 6) {
		j.Scout.Skills = some(r, j.Skills, 1)
	}
	if oneIn(r, 3) {
		j.Scout.ActiveDays = scout.Some(30 * (1 + r.IntN(3)))
	}
	if oneIn(r, 3) {
		j.Scout.Keywords = one(r, text.Keywords)
	}
}
