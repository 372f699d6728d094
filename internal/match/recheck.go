package match

import (
	"time"

	"scoutmail/internal/scout"
)

// Recheck holds a pair whose records have changed since a run against that run's rules, with no index.
// It is safe for concurrent use.
type Recheck struct {
	run     *scout.Run
	zone    *time.Location
	aliases aliases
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
//
// Only Solr can tell whether a text has a keyword, so a pair fails that rule if either side of it has changed.
func (r *Recheck) Fails(c *scout.CandidateVersion, job *scout.Job, keywordsThen string) Rule {
	f := newFilter(r.poolOf(c), nil)
	f.in.add(0)
	for _, rule := range rules {
		if rule.name == RuleConsent || rule.name == RuleBlocks {
			continue
		}
		if rule.keep(f, job, nil); !f.in.has(0) {
			return rule.name
		}
	}
	if now := job.Scout.Keywords; now != "" && (now != keywordsThen || c.TextRevision > r.run.Revision) {
		return RuleKeywords
	}
	return ""
}

// poolOf returns a pool that has only what the rules read of one candidate, as number 0.
func (r *Recheck) poolOf(c *scout.CandidateVersion) *Pool {
	p := newPool(r.run, r.aliases, 1)
	p.addTraits(0, &c.Candidate, p.foldLabels(&c.Candidate, folder{}, folder{}), r.zone)
	p.salaries, p.years, p.activeDays = newLadder(p.MinSalaries), newLadder(p.Years), newLadder(p.ActiveDays)
	return p
}
