package delivery

import (
	"cmp"
	"strings"
	"time"

	"scoutmail/internal/digest"
	"scoutmail/internal/scout"
)

// Links makes the opt-out link of a mail.
type Links interface {
	OptOutURL(candidate *scout.CandidateVersion, jobs []*scout.JobVersion) string
}

// JobLinks makes the link that records a click and then leads to a job's destination. links counts the mail's jobs.
type JobLinks interface {
	JobURL(
		slot *scout.Slot, candidate *scout.CandidateVersion, job *scout.JobVersion, links int, destination string,
	) string
}

// Composer turns a candidate and their jobs into a mail.
type Composer struct {
	Renderer *digest.Renderer
	Links    Links
	// JobLinks is nil where clicks are not recorded.
	JobLinks JobLinks
	Zone     *time.Location
	// BounceAddress is the setting, which may be empty or hold scout.MailIDMark.
	BounceAddress string
}

// ReturnAddress returns where the bounces of a candidate's mail go.
func (c *Composer) ReturnAddress(slot *scout.Slot, candidate scout.CandidateNum) string {
	address := cmp.Or(c.BounceAddress, c.Renderer.Sender().Email)
	return strings.Replace(address, scout.MailIDMark, slot.MailID(candidate), 1)
}

// Compose returns a candidate's mail in a slot, ready to render.
func (c *Composer) Compose(
	slot *scout.Slot, catalogue *scout.Catalogue, candidate *scout.CandidateVersion, jobs []*scout.JobVersion,
) digest.Mail {
	mail := digest.Mail{
		Candidate: candidate.Candidate,
		Catalogue: catalogue,
		Date:      slot.Date,
		Slot:      slot.Name,
		Time:      time.Now().In(c.Zone),
		MessageID: slot.MessageID(candidate.Num, scout.Domain(c.Renderer.Sender().Email)),
		OptOutURL: c.Links.OptOutURL(candidate, jobs),
	}
	for _, job := range jobs {
		offer := digest.Offer{Job: job.Job, ScoutID: slot.ScoutID(candidate.Num, job.Num)}
		if slot.ID != 0 {
			offer.Version = digest.JobVersion{Slot: slot.Tag, Num: job.Num, Revision: job.Revision}
		}
		mail.Offers = append(mail.Offers, offer)
	}
	if c.JobLinks != nil {
		links := c.Renderer.CountLinks(mail.Offers)
		for i, job := range jobs {
			mail.Offers[i].Redirect = func(to string) string {
				return c.JobLinks.JobURL(slot, candidate, job, links, to)
			}
		}
	}
	return mail
}
