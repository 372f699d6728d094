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
	wantedWork       reasonKind = "wanted"
	// eligible holds for every pair that is mailed. It is used when there is nothing better to say.
	eligible reasonKind = "eligible"
)

// reasons lists why a job fits, the most telling first, using only what both records state.
func reasons(catalogue *scout.Catalogue, c *scout.Candidate, job *scout.Job, locale scout.Locale) []reason {
	var found []reason
	share := func(kind reasonKind, names []string) {
		if names = distinct(names); len(names) > 0 && len(found) < maxReasons {
			found = append(found, reason{Kind: kind, Labels: names})
		}
	}
	occupations := namer{catalogue.Labels("occupations"), locale}
	industries := namer{catalogue.Labels("industries"), locale}
	skills := namer{catalogue.Labels("skills"), locale}
	share(wantedWork, slices.Concat(
		occupations.covered(job.Occupations, c.Wanted.Occupations),
		industries.covered(job.Industries, c.Wanted.Industries),
	))
	share(sharedSkills, skills.covering(slices.Concat(job.Scout.Skills, job.Skills), c.Skills))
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
	share(sharedPlace, places)
	years, least := c.Years.Or(0), job.Scout.MinYears.Or(0)
	if least > 0 && years >= least && years <= job.Scout.MaxYears.Or(years) && len(found) < maxReasons {
		found = append(found, reason{Kind: enoughYears, Years: years})
	}
	share(sharedOccupation, occupations.covering(job.Scout.Occupations, c.Occupations))
	share(sharedIndustry, industries.covering(job.Scout.Industries, c.Industries))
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

// namer finds the names of a job's labels that meet a candidate's.
type namer struct {
	labels *scout.Labels
	locale scout.Locale
}

// covering names the rules that cover one of the values.
func (n namer) covering(rules, values []string) (names []string) {
	if len(rules) == 0 {
		return nil
	}
	held := make(map[string]bool, len(values))
	for _, value := range values {
		for _, key := range n.labels.Lineage(value) {
			held[key] = true
		}
	}
	for _, rule := range rules {
		if held[n.labels.Key(rule)] {
			names = append(names, n.labels.Name(rule, n.locale))
		}
	}
	return names
}

// covered names the values that one of the rules covers.
func (n namer) covered(values, rules []string) (names []string) {
	asked := make(map[string]bool, len(rules))
	for _, rule := range rules {
		asked[n.labels.Key(rule)] = true
	}
	for _, value := range values {
		if slices.ContainsFunc(n.labels.Lineage(value), func(key string) bool { return asked[key] }) {
			names = append(names, n.labels.Name(value, n.locale))
		}
	}
	return names
}

// distinct returns the first few names, once each.
func distinct(names []string) (first []string) {
	for _, name := range lines(names) {
		isSame := func(other string) bool { return scout.Fold(other) == scout.Fold(name) }
		if len(first) < maxLabels && !slices.ContainsFunc(first, isSame) {
			first = append(first, name)
		}
	}
	return first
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
