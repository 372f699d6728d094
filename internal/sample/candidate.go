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

// Candidate returns candidate i, counted from 0.
func (m *Market) Candidate(i int) scout.Candidate {
	id := fmt.Sprintf("cand-%04d", i+1)
	r := randomFor(id)
	t, nth := m.place(i)
	locale := scout.Japanese
	if oneIn(r, englishOneIn) {
		locale = scout.English
	}
	common, text := m.corpus.in(locale), t.in(locale)
	years, idle := 2+r.IntN(7)+r.IntN(3)*r.IntN(7), idleDays(r)
	title := text.titleAfter(years - r.IntN(3))
	resume := writeResume(r, common, text, title, years)
	names := strings.NewReplacer("{family}", one(r, common.Families), "{given}", one(r, common.Givens))
	c := scout.Candidate{
		ID:           id,
		Email:        id + "@example.com",
		Name:         names.Replace(common.Name),
		Locale:       locale,
		ConsentedAt:  m.day(-idle - 1 - r.IntN(400)),
		LastActiveAt: m.day(-idle),
		Title:        title,
		Resume:       resume,
		Occupations:  []string{t.Occupation},
		Industries:   some(r, t.Industries, 1+r.IntN(2)),
		Skills:       text.skillsFor(r, resume, 2),
		Years:        scout.Some(float64(years)),
		Own:          qualifications(r, t, locale, years),
	}
	// Each trade's first candidate rules nothing out, so the smallest market has matches.
	if nth > 0 {
		m.restrict(r, &c, t, years)
		addWishes(r, &c, t)
		addRefusals(r, &c, t)
	}
	return c
}

// idleDays returns the days since someone's last visit. Half are looking now, and a fifth left long ago.
func idleDays(r *rand.Rand) int {
	switch tenth := r.IntN(10); {
	case tenth < 5:
		return int(r.ExpFloat64() * 7)
	case tenth < 8:
		return int(r.ExpFloat64() * 60)
	}
	return 180 + r.IntN(720)
}

// qualifications returns a candidate's values in the platform's own fields.
func qualifications(r *rand.Rand, t *trade, locale scout.Locale, years int) scout.OwnValues {
	english := "fluent"
	if locale == scout.Japanese {
		english = one(r, []string{"basic", "basic", "basic", "conversational", "conversational", "business"})
	}
	return scout.OwnValues{}.
		With("english", english).
		With("licences", t.licencesAfter(years)...).
		With("managed", strconv.Itoa(r.IntN(max(1, years-3))))
}

// addWishes adds what moves jobs up for a candidate, and how often they want to hear.
func addWishes(r *rand.Rand, c *scout.Candidate, t *trade) {
	if oneIn(r, 2) {
		c.Wanted.Occupations = []string{t.Occupation}
	}
	if oneIn(r, 4) {
		c.Wanted.Industries = some(r, t.Industries, 2)
	}
	if t.DeskWork && oneIn(r, 2) {
		c.Own = c.Own.With("wanted_remote", "allowed")
	}
	if c.Locale == scout.English {
		c.Own = c.Own.With("wanted_language", string(scout.English))
	}
	if oneIn(r, 10) {
		c.Frequency = scout.Weekly
	}
}

// addRefusals adds the jobs that a candidate will not take.
func addRefusals(r *rand.Rand, c *scout.Candidate, t *trade) {
	if oneIn(r, 3) {
		c.OwnRules = c.OwnRules.With("refused_employment", "contract")
	}
	if oneIn(r, 6) {
		c.OwnRules = c.OwnRules.With("accepted_max_overtime", "20")
	}
	if c.Locale == scout.English && oneIn(r, 2) {
		c.OwnRules = c.OwnRules.With("accepted_language", string(scout.English))
	}
	if oneIn(r, 8) && !slices.Contains(t.Industries, "finance") {
		c.Refused.Industries = []string{"finance"}
	}
}

// restrict adds what keeps a candidate from some jobs, or from all.
func (m *Market) restrict(r *rand.Rand, c *scout.Candidate, t *trade, years int) {
	if !oneIn(r, 8) {
		c.Locations = some(r, m.corpus.Places, 2+r.IntN(2))
	}
	if !oneIn(r, 5) {
		c.MinSalary = scout.Some(t.pay(years, 85+r.Int64N(20)))
	}
	if oneIn(r, 2) {
		c.CompanyID = t.employerID(r.IntN(m.employers))
	}
	if oneIn(r, 6) {
		c.BlockedCompanies = []string{t.employerID(r.IntN(m.employers))}
	}
	if oneIn(r, 25) {
		c.ConsentedAt = time.Time{}
	}
}

func (t *tradeText) titleAfter(years int) string {
	title := t.Titles[0]
	for level, from := range levels {
		if years >= from {
			title = t.Titles[level]
		}
	}
	return title
}

func writeResume(r *rand.Rand, common *commonText, text *tradeText, title string, years int) string {
	opening := strings.NewReplacer("{title}", title, "{field}", text.Field, "{years}", strconv.Itoa(years)).
		Replace(one(r, common.Openings))
	achievements := some(r, text.Achievements, 2+min(years/5, 1+r.IntN(2)))
	return strings.Join(slices.Concat([]string{opening}, achievements, some(r, common.Wishes, 1)), common.Space)
}
