package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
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

	fill := strings.NewReplacer("{title}", title, "{company}", company, "{field}", text.Field)
	pitch := fill.Replace(one(r, common.Pitches))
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
		Occupations: []string{t.Occupation},
		Industries:  t.Industries[:1:1],
		Scout:       scout.Conditions{Occupations: []string{t.Occupation}},
		Own:         workingTerms(r, t, locale),
	}
	if oneIn(r, 2) {
		j.Message = fill.Replace(one(r, common.Messages))
	}
	if t.PaidMonthly {
		j.SalaryPeriod = scout.PerMonth
		j.SalaryMin.V, j.SalaryMax.V = inWholeMonths(j.SalaryMin.V), inWholeMonths(j.SalaryMax.V)
	}
	// Each trade's first job hires nationwide and asks only for the trade, so the smallest market has matches.
	if nth == 0 {
		j.Locations = []string{"全国"}
		return j
	}
	j.Locations = some(r, m.corpus.Workplaces, 1+r.IntN(3))
	j.Closed = oneIn(r, 25)
	if oneIn(r, 4) {
		j.ClosesAt = m.day(14 + r.IntN(60))
	}
	if oneIn(r, 10) {
		j.DailyQuota = scout.Some(5 * (1 + r.IntN(4)))
	}
	if oneIn(r, 10) {
		j.MonthlyQuota = scout.Some(150 * (1 + r.IntN(3)))
	}
	if oneIn(r, 20) {
		j.Boost = scout.Some(float64(1 + r.IntN(10)))
	}
	narrow(r, &j, t, text, years)
	askInOwnFields(r, &j, t, locale, level)
	return j
}

// inWholeMonths rounds yearly pay down, so that a month's is a multiple of 5,000 yen.
func inWholeMonths(yearly int64) int64 { return yearly - yearly%scout.PerMonth.Yearly(5000) }

// workingTerms returns a job's values in the platform's own fields.
func workingTerms(r *rand.Rand, t *trade, locale scout.Locale) scout.OwnValues {
	employment, remote := "permanent", "never"
	if oneIn(r, 8) {
		employment = "contract"
	}
	if t.DeskWork {
		remote = one(r, []string{"never", "some-days", "most-days"})
	}
	return scout.OwnValues{}.
		With("employment", employment).
		With("remote", remote).
		With("language", string(locale)).
		With("overtime", strconv.Itoa(5*(1+r.IntN(6))))
}

// askInOwnFields adds what a job requires or prefers in the platform's own fields.
func askInOwnFields(r *rand.Rand, j *scout.Job, t *trade, locale scout.Locale, level int) {
	j.OwnRules = j.OwnRules.With("scout_licences", t.licencesAfter(levels[level])...)
	if locale == scout.English {
		j.OwnRules = j.OwnRules.With("scout_min_english", "business")
	} else if t.DeskWork && oneIn(r, 5) {
		j.Own = j.Own.With("preferred_english", "conversational")
	}
	if level == len(levels)-1 && oneIn(r, 2) {
		j.OwnRules = j.OwnRules.With("scout_min_managed", "3")
	}
}

// narrow adds the conditions that an employer might set for a job that needs these years of experience.
func narrow(r *rand.Rand, j *scout.Job, t *trade, text *tradeText, years int) {
	if years > 0 {
		j.Scout.MinYears = scout.Some(float64(years - r.IntN(3)))
	} else if oneIn(r, 2) {
		j.Scout.MaxYears = scout.Some(float64(6 + r.IntN(5)))
	} else {
		// Anyone is eligible for such a job, so only the fit keeps it from people in other work.
		j.Scout.Occupations = nil
		return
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
