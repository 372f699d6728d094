package digest

import (
	"strings"

	"scoutmail/internal/scout"
)

// enquiry tells the reader how to ask about a job that has no link.
type enquiry struct {
	Contact, JobID string
	// Link opens the contact's page, or starts a mail to it. It is empty for any other contact, such as a phone number.
	Link string
}

func (s Sender) enquiry(job *scout.Job) enquiry {
	e := enquiry{Contact: s.Contact, JobID: oneLine(job.ID), Link: webURL(s.Contact)}
	if e.Link == "" && scout.CheckEmail(s.Contact) == nil {
		address := strings.ReplaceAll(escape(s.Contact), "%40", "@")
		subject := clip(oneLine(job.Title), maxEnquiryTitleRunes) + " (" + e.JobID + ")"
		e.Link = "mailto:" + address + "?subject=" + escape(subject)
	}
	return e
}

// maxEnquiryTitleRunes keeps the link short. Each Japanese character takes nine bytes in it.
const maxEnquiryTitleRunes = 60
