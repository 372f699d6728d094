package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// The preferences part is the share of both sides' preferences that the other side meets, of those about which it
// says anything.

// PreferredLabels returns the job's side of a preference: what it has, or what it prefers. An employer who prefers a
// level is as glad of a higher one.
func PreferredLabels(p *scout.Preference, job *scout.Job) []string {
	items, labels := p.Job.List(job), p.Job.Labels
	if p.Candidate.Type != scout.TypeLevel || len(items) == 0 {
		return items
	}
	widened := slices.Clone(items)
	for _, level := range labels.All() {
		if slices.ContainsFunc(items, func(item string) bool {
			least := labels.Rank(item)
			return least.Valid && level.Rank.V > least.V
		}) {
			widened = append(widened, level.Code)
		}
	}
	return widened
}

// preferenceScorer holds, for each preference about which one job says anything, the candidates who meet it.
type preferenceScorer struct {
	pool *Pool
	// all has the preferences about which some candidate says anything, and compared those of the job in hand.
	all, compared []*comparedPreference
	sets          []*set
}

type comparedPreference struct {
	*scout.Preference
	field      *listField
	blank, met bitset
}

func newPreferenceScorer(pool *Pool) preferenceScorer {
	t := preferenceScorer{pool: pool}
	for _, p := range pool.Catalogue.Preferences {
		field := pool.lists[p.Candidate.Name]
		// Wanted occupations count toward the fit instead.
		if field == nil || field.sets[blankLabel].len() == pool.present.len() || p.Name == "wanted_occupations" {
			continue
		}
		t.all = append(t.all, &comparedPreference{Preference: p, field: field})
	}
	return t
}

func (t *preferenceScorer) setJob(job *scout.Job) {
	t.compared = t.compared[:0]
	for _, p := range t.all {
		items := PreferredLabels(p.Preference, job)
		if len(items) == 0 {
			continue
		}
		if p.met == nil {
			p.blank, p.met = newBitset(t.pool.size()), newBitset(t.pool.size())
			p.field.sets[blankLabel].copyTo(p.blank)
		}
		clear(p.met)
		t.sets = p.field.appendMeeting(t.sets[:0], items)
		for _, s := range t.sets {
			s.addTo(p.met)
		}
		t.compared = append(t.compared, p)
	}
}

func (t *preferenceScorer) fit(num scout.CandidateNum) fraction {
	var compared, met int
	for _, p := range t.compared {
		compared, met = compared+bit(!p.blank.has(num)), met+bit(p.met.has(num))
	}
	if compared == 0 {
		return unknownFit
	}
	return whole * fraction(met) / fraction(compared)
}
