package match

import (
	"slices"
	"sync"
	"time"

	"scoutmail/internal/scout"
)

// Recheck applies a run's rules to a pair whose records have changed since the run. It needs no pool.
// It is safe for concurrent use.
type Recheck struct {
	run     *scout.Run
	zone    *time.Location
	aliases aliases

	foldedLabels, foldedPlaces sync.Map
}

// NewRecheck returns the recheck of a run's pairs.
func NewRecheck(run *scout.Run) (*Recheck, error) {
	zone, err := time.LoadLocation(run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	aliases, err := newAliases(&run.Settings)
	return &Recheck{run: run, zone: zone, aliases: aliases}, err
}

// Needed reports whether either record is newer than the run.
func (r *Recheck) Needed(c *scout.CandidateVersion, job *scout.JobVersion) bool {
	return max(c.Revision, job.Revision) > r.run.Revision
}

// Edited reports whether a job is newer than the run.
func (r *Recheck) Edited(job *scout.JobVersion) bool { return job.Revision > r.run.Revision }

// Fails returns the first of an employer's or a candidate's conditions that a pair no longer meets, or "".
// It leaves out consent and blocks, which every mail checks. keywordsThen are the job's keywords in the run.
func (r *Recheck) Fails(c *scout.CandidateVersion, job *scout.Job, keywordsThen string) Rule {
	one := &oneCandidate{recheck: r, candidate: c, keywordsThen: keywordsThen}
	for _, condition := range scout.FieldConditions {
		narrow(one, condition, job, r.run.Date)
		if one.dropped {
			return Rule(condition.Name)
		}
	}
	return ""
}

// fold is aliases.fold with a cache, since folding a label costs more than all the rest of a check.
func (r *Recheck) fold(kind scout.FieldType, label string) string {
	cache := &r.foldedLabels
	if kind == scout.TypePlaces {
		cache = &r.foldedPlaces
	}
	if folded, ok := cache.Load(label); ok {
		return folded.(string)
	}
	folded := r.aliases.fold(kind, label)
	cache.Store(label, folded)
	return folded
}

// oneCandidate is a group of one.
type oneCandidate struct {
	recheck      *Recheck
	candidate    *scout.CandidateVersion
	keywordsThen string
	dropped      bool
}

func (o *oneCandidate) keepIf(passes bool) { o.dropped = o.dropped || !passes }

func (o *oneCandidate) keepAny(c *scout.Condition, labels []string) {
	own, kind := c.Candidate.List(&o.candidate.Candidate), c.Candidate.Type
	if len(own) == 0 {
		o.keepIf(c.BlankPasses)
		return
	}
	// Most pairs pass, and most spell the label alike, which needs no folding.
	if slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(own, label) }) {
		return
	}
	wanted := make([]string, len(labels))
	for i, label := range labels {
		wanted[i] = o.recheck.fold(kind, label)
	}
	o.keepIf(slices.ContainsFunc(own, func(label string) bool {
		return slices.Contains(wanted, o.recheck.fold(kind, label))
	}))
}

func (o *oneCandidate) keepRange(c *scout.Condition, r numberRange) {
	o.keepIf(r.accepts(numberOf(c.Candidate, &o.candidate.Candidate, o.recheck.zone)))
}

// keepKeywords drops the candidate if the keywords or their text have changed, since only Solr could tell whether
// the two still match.
func (o *oneCandidate) keepKeywords(keywords string) {
	o.keepIf(keywords == o.keywordsThen && o.candidate.TextRevision <= o.recheck.run.Revision)
}
