package api

import (
	"context"
	"slices"

	"scoutmail/internal/explain"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
)

// refusals are what some candidates have refused, as things stand now. A site shows a run's lists all day, so they
// must leave out what has been refused since the run.
type refusals struct {
	// current leaves out those who are retired or forgotten.
	current   map[scout.CandidateNum]*scout.CandidateVersion
	boxes     map[string]*scout.Mailbox
	companies scout.CompanyTree
}

func (a *API) refusalsOf(ctx context.Context, nums ...scout.CandidateNum) (*refusals, error) {
	candidates, err := a.Store.Records.CurrentCandidates(ctx, nums)
	if err != nil || len(candidates) == 0 {
		return new(refusals), err
	}
	r := &refusals{current: map[scout.CandidateNum]*scout.CandidateVersion{}}
	var addresses []string
	for _, c := range candidates {
		r.current[c.Num] = c
		addresses = append(addresses, scout.Address(c.Email))
	}
	slices.Sort(addresses)
	if r.boxes, err = a.Store.Consent.Mailboxes(ctx, slices.Compact(addresses)); err != nil {
		return nil, err
	}
	r.companies, err = a.Store.Companies.Parents(ctx, latestRevision)
	return r, err
}

func (r *refusals) allow(num scout.CandidateNum, job *scout.Job) bool {
	c := r.current[num]
	if c == nil {
		return false
	}
	box := r.boxes[scout.Address(c.Email)]
	return !policy.Consent(box, num).Given() && !policy.Blocks(box, job, r.companies)
}

// allowedJobs returns a candidate's shortlist without what they have refused.
func (a *API) allowedJobs(ctx context.Context, run *scout.Run, num scout.CandidateNum) ([]explain.Entry, error) {
	entries, err := a.Explainer.Shortlist(ctx, run, num)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	refused, err := a.refusalsOf(ctx, num)
	if err != nil {
		return nil, err
	}
	nums := make([]scout.JobNum, len(entries))
	for i, e := range entries {
		nums[i] = e.Job.Num
	}
	// A job may have moved to a blocked company.
	latest, err := a.Store.Records.LatestJobs(ctx, nums, false)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(e explain.Entry) bool {
		return latest[e.Job.Num] == nil || !refused.allow(num, &latest[e.Job.Num].Job)
	}), nil
}

// allowedCandidates names the members of a job's audience, without those who have refused it.
func (a *API) allowedCandidates(
	ctx context.Context, job *scout.Job, members []scout.ScoredCandidate,
) (ranked []RankedCandidate, _ error) {
	if len(members) == 0 {
		return nil, nil
	}
	nums := make([]scout.CandidateNum, len(members))
	for i, member := range members {
		nums[i] = member.Candidate
	}
	refused, err := a.refusalsOf(ctx, nums...)
	if err != nil {
		return nil, err
	}
	for _, m := range members {
		if refused.allow(m.Candidate, job) {
			ranked = append(ranked, RankedCandidate{len(ranked) + 1, refused.current[m.Candidate].ID, m.Score, m.Fit})
		}
	}
	return ranked, nil
}
