package digest

import (
	"math"
	"slices"

	"scoutmail/internal/match"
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
	relatedWork      reasonKind = "related"
	metWishes        reasonKind = "wishes"
	preferred        reasonKind = "preferred"
	// eligible holds for every pair that is mailed. It is used when there is nothing better to say.
	eligible reasonKind = "eligible"
)

// titles are those of a pair. Reading one is slow, so each is read once for all its pairs.
type titles struct{ job, candidate match.Title }

// reasonsFor is reasons for a pair on its own.
func reasonsFor(catalogue *scout.Catalogue, c *scout.Candidate, job *scout.Job, locale scout.Locale) []reason {
	return reasons(catalogue, c, job, titles{match.ReadTitle(job.Title), match.ReadTitle(c.Title)}, locale)
}

// reasons lists why a job fits, using only what both records state. Each reason is something that earns points, and
// the kind of work comes first, as it does in the score.
func reasons(
	catalogue *scout.Catalogue, c *scout.Candidate, job *scout.Job, titles titles, locale scout.Locale,
) []reason {
	var found []reason
	share := func(kind reasonKind, names []string) {
		if names = distinct(names); len(names) > 0 {
			found = append(found, reason{Kind: kind, Labels: names})
		}
	}
	occupations := namer{catalogue.Labels("occupations"), locale}
	industries := namer{catalogue.Labels("industries"), locale}
	skills := namer{catalogue.Labels("skills"), locale}
	share(wantedWork, occupations.ofJob(job, titles.job, c.Wanted.Occupations))
	own := occupations.covering(slices.Concat(job.Scout.Occupations, job.Preferred.Occupations), c.Occupations)
	if len(own) == 0 {
		own = occupations.ofJob(job, titles.job, c.Occupations)
	}
	share(sharedOccupation, slices.DeleteFunc(own, func(name string) bool { return says(found, name) }))
	if len(found) == 0 {
		share(relatedWork, occupations.beside(job, slices.Concat(c.Wanted.Occupations, c.Occupations)))
	}
	if titles.job.NamesWork(titles.candidate) && !says(found, c.Title) {
		share(similarTitle, []string{c.Title})
	}
	share(sharedSkills, skills.covering(slices.Concat(job.Scout.Skills, job.Skills), c.Skills))
	switch wish := c.MinSalary.Or(0); {
	case wish <= 0:
	case job.SalaryMin.Or(0) >= wish:
		found = append(found, reason{Kind: payAbove, Pay: wish})
	case job.SalaryMax.Or(0) >= wish:
		found = append(found, reason{Kind: payReaches, Pay: wish})
	}
	share(metWishes, slices.Concat(
		industries.covered(job.Industries, c.Wanted.Industries), metPreferences(catalogue, scout.OfJob, c, job, locale),
	))
	share(preferred, metPreferences(catalogue, scout.OfCandidate, c, job, locale))
	share(sharedIndustry, industries.covering(job.Preferred.Industries, c.Industries))
	share(sharedPlace, catalogue.Labels("locations").PlaceNames(wantedPlaces(c, job, catalogue.Atlas()), locale))
	years, least := c.Years.Or(0), job.Scout.MinYears.Or(0)
	if least > 0 && years >= least && years <= job.Scout.MaxYears.Or(years) {
		found = append(found, reason{Kind: enoughYears, Years: math.Round(10*years) / 10})
	}
	if len(found) == 0 && titles.job.IsRelated(titles.candidate) {
		share(relatedWork, []string{c.Title})
	}
	if len(found) == 0 {
		return []reason{{Kind: eligible}}
	}
	return found[:min(len(found), maxReasons)]
}

// says reports whether one of the reasons has a label already.
func says(reasons []reason, label string) bool {
	return slices.ContainsFunc(reasons, func(r reason) bool { return slices.Contains(r.Labels, label) })
}

// metPreferences names one side's values, in the platform's own fields, that the other side prefers.
func metPreferences(
	catalogue *scout.Catalogue, about scout.Side, c *scout.Candidate, job *scout.Job, locale scout.Locale,
) (names []string) {
	for _, p := range catalogue.Preferences {
		if _, isOwn := p.Job.At.(scout.OwnAt[scout.Job]); !isOwn || p.About != about {
			continue
		}
		values, preferences := p.Candidate.List(c), match.PreferredLabels(p, job)
		if about == scout.OfJob {
			values, preferences = preferences, values
		}
		for _, name := range (namer{p.Job.Labels, locale}).covered(values, preferences) {
			names = append(names, p.Job.Declared.TitleIn(locale)+": "+name)
		}
	}
	return names
}

// wantedPlaces returns where the job's places meet the candidate's. It gives the narrower of each two, since someone
// who wants one city has not asked for the whole country.
func wantedPlaces(c *scout.Candidate, job *scout.Job, atlas *place.Atlas) (wanted []string) {
	for _, item := range place.Join(job.Locations) {
		if !atlas.Meet([]string{item}, c.Locations) {
			continue
		}
		inside := slices.DeleteFunc(slices.Clone(place.Join(c.Locations)), func(own string) bool {
			return !atlas.IsInside(own, item)
		})
		if len(inside) == 0 {
			inside = []string{item}
		}
		wanted = append(wanted, inside...)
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

// ofJob names the job's occupations that lie within a person's. If it has none, its title may name one of theirs.
func (n namer) ofJob(job *scout.Job, title match.Title, occupations []string) (names []string) {
	if work := match.OccupationsOf(job); len(work) > 0 {
		return n.covered(work, occupations)
	}
	for _, occupation := range occupations {
		if name := n.labels.Name(occupation, n.locale); title.NamesWork(match.ReadTitle(name)) {
			names = append(names, name)
		}
	}
	return names
}

// beside names a person's occupations that lie beneath a parent that covers the job's too.
func (n namer) beside(job *scout.Job, occupations []string) (names []string) {
	for _, occupation := range occupations {
		lineage := n.labels.Lineage(occupation)
		if len(lineage) > 1 && len(n.covering(lineage[1:2], match.OccupationsOf(job))) > 0 {
			names = append(names, n.labels.Name(occupation, n.locale))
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
