package scout

import "slices"

// Mailbox is what stands, now, between an address and its mail. It covers every candidate who has the address.
type Mailbox struct {
	// Members includes retired candidates, whose opt-outs and past mail still count.
	Members []CandidateNum
	// Current holds the members who are not retired, without their resumes.
	Current []*CandidateVersion
	// Forgotten reports that the address is that of someone who was forgotten.
	Forgotten bool
	// Held reports that a Hold covers the address.
	Held    bool
	OptOuts []OptOut
	// OneADay reports that the address takes one mail a day, and Served that it has had that of the date in hand.
	OneADay, Served bool
	// Outside says why the allowlist or the cohort leaves the address out, or is empty.
	Outside string
	// BlockedCompanies and ExcludedJobs hold ids.
	BlockedCompanies []string
	ExcludedJobs     []string
}

// Member returns the current version of a candidate who has this address, or nil.
func (m *Mailbox) Member(num CandidateNum) *CandidateVersion {
	if i := slices.IndexFunc(m.Current, func(c *CandidateVersion) bool { return c.Num == num }); i >= 0 {
		return m.Current[i]
	}
	return nil
}

// Bars returns why the candidate must get no mail at this address, or "" if they may.
func (m *Mailbox) Bars(num CandidateNum) string {
	c := m.Member(num)
	switch {
	case c == nil:
		return "the candidate was removed, or has a new address"
	case m.Forgotten:
		return "someone with this address was forgotten"
	case c.Status != StatusActive:
		return "the candidate is " + c.Status.String()
	case c.ConsentedAt.IsZero():
		return "no consent"
	}
	for _, optOut := range m.OptOuts {
		if optOut.Bars(c.ConsentedAt) {
			return "opted out: " + string(optOut.Reason)
		}
	}
	if m.Held {
		return "an import rejected a row about the candidate, which may have carried a refusal"
	}
	if m.Served {
		return "the candidate takes one mail a day, and has had it"
	}
	return m.Outside
}

// Blocks reports whether a block or an exclusion keeps the job from this address.
func (m *Mailbox) Blocks(job *Job, companies CompanyTree) bool {
	return slices.Contains(m.ExcludedJobs, job.ID) || len(m.BlockedCompanies) > 0 &&
		slices.ContainsFunc(companies.Lineage(job.CompanyID), func(id string) bool { return slices.Contains(m.BlockedCompanies, id) })
}
