package digest

import (
	"slices"
	"strings"
	"unicode"

	"scoutmail/internal/scout"
	"scoutmail/internal/scout/place"
)

const (
	maxReasons = 4
	maxLabels  = 5
)

// reason is one fact about a pair. The language's "reason" template puts it into words.
type reason struct {
	Kind   reasonKind
	Labels []string
	Pay    int64
	// Wish is Pay with its currency. It is empty unless the job's pay is yearly too.
	Wish  string
	Years float64
}

type reasonKind string

const (
	sharedSkills     reasonKind = "skills"
	similarTitle     reasonKind = "title"
	payAbove         reasonKind = "pay-above"
	payReaches       reasonKind = "pay-reaches"
	sharedPlace      reasonKind = "place"
	enoughYears      reasonKind = "years"
	sharedOccupation reasonKind = "occupation"
	sharedIndustry   reasonKind = "industry"
	// eligible holds for every pair that is mailed. It is used when there is nothing better to say.
	eligible reasonKind = "eligible"
)

// reasons lists why a job fits, the most telling first, using only what both records state.
func reasons(c *scout.Candidate, job *scout.Job, catalogue *scout.Catalogue, locale scout.Locale) []reason {
	var found []reason
	share := func(kind reasonKind, wanted, held []string) {
		if labels := shared(wanted, held); len(labels) > 0 && len(found) < maxReasons {
			found = append(found, reason{Kind: kind, Labels: labels})
		}
	}
	share(sharedSkills, slices.Concat(job.Scout.Skills, job.Skills), c.Skills)
	if containsWords(scout.Fold(job.Title), scout.Fold(c.Title)) {
		found = append(found, reason{Kind: similarTitle, Labels: []string{oneLine(c.Title)}})
	}
	switch wish := c.MinSalary.Or(0); {
	case wish <= 0:
	case job.SalaryMin.Or(0) >= wish:
		found = append(found, reason{Kind: payAbove, Pay: wish})
	case job.SalaryMax.Or(0) >= wish:
		found = append(found, reason{Kind: payReaches, Pay: wish})
	}
	places := catalogue.Labels("locations").PlaceNames(wantedPlaces(c, job, catalogue.Atlas()), locale)
	share(sharedPlace, places, places)
	years, least := c.Years.Or(0), job.Scout.MinYears.Or(0)
	if least > 0 && years >= least && years <= job.Scout.MaxYears.Or(years) && len(found) < maxReasons {
		found = append(found, reason{Kind: enoughYears, Years: years})
	}
	share(sharedOccupation, job.Scout.Occupations, c.Occupations)
	share(sharedIndustry, job.Scout.Industries, c.Industries)
	if len(found) == 0 {
		return []reason{{Kind: eligible}}
	}
	return found
}

// wantedPlaces returns the job's places that meet the candidate's.
func wantedPlaces(c *scout.Candidate, job *scout.Job, atlas *place.Atlas) (wanted []string) {
	for _, item := range place.Join(job.Locations) {
		if atlas.Meet([]string{item}, c.Locations) {
			wanted = append(wanted, item)
		}
	}
	return wanted
}

// shared returns the labels on both lists, once each, in the employer's spelling.
func shared(wanted, held []string) []string {
	has := make(map[string]bool, len(held))
	for _, label := range held {
		has[scout.Fold(label)] = true
	}
	var both []string
	for _, label := range wanted {
		if key := scout.Fold(label); has[key] && len(both) < maxLabels {
			delete(has, key)
			both = append(both, label)
		}
	}
	return lines(both)
}

// containsWords does not find "cto" in "director". Japanese has no spaces, so there any position counts.
func containsWords(text, words string) bool {
	inWord := func(b byte) bool { return b <= unicode.MaxASCII && unicode.IsLetter(rune(b)) }
	splitsWord := func(at int) bool { return at > 0 && at < len(text) && inWord(text[at-1]) && inWord(text[at]) }
	for at := range text {
		if words != "" && strings.HasPrefix(text[at:], words) && !splitsWord(at) && !splitsWord(at+len(words)) {
			return true
		}
	}
	return false
}
