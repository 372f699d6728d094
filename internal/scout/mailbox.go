package scout

import "slices"

// MaxSharers is the most candidates, retired ones included, who may have one address. An address that more have is a
// placeholder such as noreply@. It gets no mail, and its candidates are not one person.
const MaxSharers = 100

// Mailbox is what stands, now, between an address and its mail. It covers every candidate who has the address.
type Mailbox struct {
	// Members includes retired candidates, whose opt-outs and past mail still count.
	Members []CandidateNum
	// Current holds the members who are not retired, without their resumes.
	Current []*CandidateVersion
	// Placeholder reports that more than MaxSharers have the address.
	Placeholder bool
	// Forgotten holds the members who shared the address with someone who was forgotten, and have not consented since.
	Forgotten []CandidateNum
	// Held reports that a Hold covers the address.
	Held    bool
	OptOuts []OptOut
	// Choice is the strictest of those that cover the address.
	Choice MailChoice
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

// Frequency returns the strictest limit that the Choice or any member's record sets, or "" if none does.
func (m *Mailbox) Frequency() Frequency {
	strictest := m.Choice.Frequency
	for _, c := range m.Current {
		strictest = strictest.Stricter(c.Frequency)
	}
	return strictest
}
