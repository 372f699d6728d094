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

// reader is a candidate, with what takes long to work out about them, so that it is done once for all their jobs.
type reader struct {
	*scout.Candidate
	title match.Title
	// skills has the keys of their skills, and of the labels above those.
	skills map[string]bool
}

func newReader(catalogue *scout.Catalogue, c *scout.Candidate, title match.Title) reader {
	return reader{Candidate: c, title: title, skills: namer{labels: catalogue.Labels("skills")}.held(c.Skills)}
}

// reasonsFor is reasons for a pair on its own.
func reasonsFor(catalogue *scout.Catalogue, c *scout.Candidate, job *scout.Job, locale scout.Locale) []reason {
	who := newReader(catalogue, c, match.ReadTitle(c.Title))
	return reasons(catalogue, who, job, match.ReadTitle(job.Title), locale)
}

// reasons lists why a job fits, using only what both records state. Each reason is something that earns points, and
// the kind of work comes first, as it does in the score.
func reasons(catalogue *scout.Catalogue, who reader, job *scout.Job, title match.Title, locale scout.Locale) []reason {
	c := who.Candidate
	found := make([]reason, 0, maxReasons+1)
	share := func(kind reasonKind, names []string) {
		if names = distinct(names); len(names) > 0 {
			found = append(found, reason{Kind: kind, Labels: names})
		}
	}
	occupations := namer{catalogue.Labels("occupations"), locale}
	industries := namer{catalogue.Labels("industries"), locale}
	skills := namer{catalogue.Labels("skills"), locale}
	share(wantedWork, occupations.ofJob(job, title, c.Wanted.Occupations))
	own := occupations.covering(slices.Concat(job.Scout.Occupations, job.Preferred.Occupations), c.Occupations)
	if len(own) == 0 {
		own = occupations.ofJob(job, title, c.Occupations)
	}
	share(sharedOccupation, slices.DeleteFunc(own, func(name string) bool { return says(found, name) }))
	if len(found) == 0 {
		share(relatedWork, occupations.beside(job, slices.Concat(c.Wanted.Occupations, c.Occupations)))
	}
	if title.NamesWork(who.title) && !says(found, c.Title) {
		share(similarTitle, []string{c.Title})
	}
	share(sharedSkills, skills.among(slices.Concat(job.Scout.Skills, job.Skills), who.skills))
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
	if len(found) == 0 && title.IsRelated(who.title) {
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
func (n namer) covering(rules, values []string) []string {
	if len(rules) == 0 {
		return nil
	}
	return n.among(rules, n.held(values))
}

// held returns the keys of some values, and of the labels above them.
func (n namer) held(values []string) map[string]bool {
	held := make(map[string]bool, len(values))
	for _, value := range values {
		for _, key := range n.labels.Lineage(value) {
			held[key] = true
		}
	}
	return held
}

// among names the rules whose keys are held.
func (n namer) among(rules []string, held map[string]bool) (names []string) {
	for _, rule := range rules {
		if held[n.labels.Key(rule)] {
			names = append(names, n.labels.Name(rule, n.locale))
		}
	}
	return names
}

// covered names the values that one of the rules covers.
func (n namer) covered(values, rules []string) (names []string) {
	if len(rules) == 0 {
		return nil
	}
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
	keys := make([]string, 0, maxLabels)
	for _, name := range lines(names) {
		if key := scout.Fold(name); len(first) < maxLabels && !slices.Contains(keys, key) {
			first, keys = append(first, name), append(keys, key)
		}
	}
	return first
}
