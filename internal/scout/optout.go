package scout

import "time"

// OptOutReason says why someone must not be mailed.
type OptOutReason string

// Later consent lifts an unsubscribe. A bounce or a complaint suppresses the address until an operator lifts it.
const (
	Unsubscribe OptOutReason = "unsubscribe"
	Bounce      OptOutReason = "bounce"
	Complaint   OptOutReason = "complaint"
)

// OptOut is one request or report that stops mail.
type OptOut struct {
	Subject
	Reason OptOutReason `db:"reason"`
	At     time.Time    `db:"at"`
}

// Bars reports whether the opt-out still stops mail to someone who consented at consentedAt.
func (o OptOut) Bars(consentedAt time.Time) bool {
	return o.Reason != Unsubscribe || !consentedAt.After(o.At)
}

// About returns whom the opt-out covers. A bounce is about its address alone, so that a candidate who gives a working
// one is mailed again. An import keeps the id only to know the row when it comes again.
func (o OptOut) About() Subject {
	if o.Reason == Bounce && o.Address != "" {
		return Subject{Address: o.Address}
	}
	return o.Subject
}

// Subject names whom an opt-out or exclusion is about: a candidate, an address, or both. It covers
// everyone who shares an address with either.
type Subject struct {
	CandidateID string `db:"candidate_id"`
	// Address is in the form that the function Address returns.
	Address string `db:"address"`
}

// Exclusion keeps one job, or all of a company's, from its subject.
type Exclusion struct {
	Subject
	JobID     string `db:"job_id"`
	CompanyID string `db:"company_id"`
	Reason    string `db:"reason"`
}
