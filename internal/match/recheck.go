package match

import (
	"slices"
	"time"

	"scoutmail/internal/scout"
)

// Recheck applies today's rules to a pair whose records, fields or labels have changed since a run. It needs no pool.
// It is safe for concurrent use.
type Recheck struct {
	run        *scout.Run
	zone       *time.Location
	aliases    *aliases
	catalogue  *scout.Catalogue
	taxonomies taxonomies
	// catalogueChanged means that any pair may have stopped being eligible.
	catalogueChanged bool
}

// NewRecheck returns the recheck of a run's pairs, for a platform that has declared nothing.
func NewRecheck(run *scout.Run) (*Recheck, error) {
	zone, err := time.LoadLocation(run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	aliases, err := newAliases(&run.Settings)
	return (&Recheck{run: run, zone: zone, aliases: &aliases}).WithCatalogue(scout.BuiltIn, scout.BuiltIn), err
}

// WithCatalogue returns the recheck under the catalogue as the run had it, and as it is now.
func (r *Recheck) WithCatalogue(then, now *scout.Catalogue) *Recheck {
	with := *r
	with.catalogue, with.catalogueChanged = now, then != now
	with.taxonomies = newTaxonomies(now, r.aliases, r.run.Settings.Aliases)
	return &with
}

// Catalogue returns the fields and labels under which pairs are checked.
func (r *Recheck) Catalogue() *scout.Catalogue { return r.catalogue }

// Needed reports whether either record, or the catalogue, is newer than the run.
func (r *Recheck) Needed(c *scout.CandidateVersion, job *scout.JobVersion) bool {
	return r.catalogueChanged || max(c.Revision, job.Revision) > r.run.Revision
}

// Edited reports whether a job is newer than the run.
func (r *Recheck) Edited(job *scout.JobVersion) bool { return job.Revision > r.run.Revision }

// Fails returns the first of an employer's or a candidate's conditions that a pair no longer meets, or "".
// It leaves out consent and blocks, which every mail checks. keywordsThen are the job's keywords in the run.
func (r *Recheck) Fails(c *scout.CandidateVersion, job *scout.Job, keywordsThen string) Rule {
	one := &oneCandidate{recheck: r, candidate: c, keywordsThen: keywordsThen}
	for _, condition := range r.catalogue.Conditions {
		narrow(one, condition, job, r.run.Date)
		if one.dropped {
			return Rule(condition.Name)
		}
	}
	return ""
}

// oneCandidate is a group of one.
type oneCandidate struct {
	recheck      *Recheck
	candidate    *scout.CandidateVersion
	keywordsThen string
	dropped      bool
}

func (o *oneCandidate) keepIf(passes bool) { o.dropped = o.dropped || !passes }

func (o *oneCandidate) keepAny(c *scout.Condition, items []string) {
	if !c.Candidate.IsSet(&o.candidate.Candidate) {
		o.keepIf(blankCandidatePasses(c))
		return
	}
	o.keepIf(o.meets(c.Candidate, items))
}

func (o *oneCandidate) dropAny(c *scout.Condition, items []string) {
	o.keepIf(!o.meets(c.Candidate, items))
}

// meets reports whether any of a job's items meets the candidate's list in a field.
func (o *oneCandidate) meets(field *scout.Field[scout.Candidate], items []string) bool {
	own := field.List(&o.candidate.Candidate)
	if len(own) == 0 {
		return false
	}
	v, reach := o.recheck.taxonomies[field.Subject], reachOf(field)
	ownKeys, jobKeys := v.appendKeys(nil, own), appendJobKeys(v, nil, items)
	return shareAny(ownKeys, jobKeys) ||
		reach.beneath && liesBeneath(v, ownKeys, jobKeys) ||
		reach.above && liesBeneath(v, jobKeys, ownKeys)
}

func shareAny(keys, others []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(others, key) })
}

func liesBeneath(v taxonomy, lower, upper []string) bool {
	return slices.ContainsFunc(lower, func(key string) bool { return shareAny(v.above(key), upper) })
}

func (o *oneCandidate) keepRange(c *scout.Condition, r numberRange) {
	o.keepIf(r.accepts(numberOf(c.Candidate, &o.candidate.Candidate, o.recheck.zone)))
}

// keepKeywords drops the candidate if the keywords or their text have changed, since only Solr could tell whether
// the two still match.
func (o *oneCandidate) keepKeywords(keywords string) {
	o.keepIf(keywords == o.keywordsThen && o.candidate.TextRevision <= o.recheck.run.Revision)
}
