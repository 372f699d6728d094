package console

import (
	"cmp"
	"context"
	"html/template"
	"io"
	"slices"

	"scoutmail/internal/scout"
)

// previewPolicy holds even where the mail is opened outside its frame. It allows no outside image, since one could
// count as the candidate's opening the mail.
const previewPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; frame-ancestors 'self'"

// deadLinks stands in for the opt-out links, so that no preview can act as the candidate.
type deadLinks struct{}

func (deadLinks) OptOutURL(*scout.CandidateVersion, []*scout.JobVersion) string {
	return "https://preview.invalid/"
}

// previewed returns the Message-ID of the candidate's own mail in the slot that the query names or, if it names
// none, of their latest from the published run. It is empty if there is no such mail.
func (c *Console) previewed(v *visit, p *person) string {
	slot := v.Form.Get("mail")
	for _, mail := range p.Mails {
		if mail.Candidate == p.Num && len(mail.Jobs) > 0 &&
			(mail.Slot.String() == slot || slot == "" && p.Run != nil && mail.Slot.Run == p.Run.ID) {
			return mail.Slot.MessageID(p.Num, c.SenderDomain)
		}
	}
	return ""
}

// preview answers with a mail's HTML. A failure is text in the same frame.
func (c *Console) preview(v *visit) (*page, error) {
	p, err := c.person(v)
	if err != nil {
		return nil, err
	}
	html, err := c.render(v.Context(), p, c.previewed(v, p))
	if err != nil {
		html = "<p>" + template.HTMLEscapeString(v.t("candidate.no_preview", err))
	}
	v.w.Header().Set("Content-Security-Policy", previewPolicy)
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(v.w, html) // the browser has gone
	return nil, nil
}

// render draws a mail of the ledger again or, given none, one of the shortlist's best jobs. It does not ask the
// planner, which reads every job.
func (c *Console) render(ctx context.Context, p *person, messageID string) (string, error) {
	shared, err := c.Composer()
	if err != nil {
		return "", err
	}
	// The real slot would give job links the candidate's own scout ids.
	slot, recipient := &scout.Slot{Tag: "preview"}, p.CandidateVersion
	var jobs []*scout.JobVersion
	if messageID != "" {
		mail, err := c.Store.Ledger.DeliveryOf(ctx, messageID)
		if err != nil {
			return "", err
		}
		slot.Date, recipient = mail.Slot.Date, cmp.Or(mail.Recipient, recipient)
		for _, offer := range mail.Jobs {
			if job := mail.Versions[offer.Job]; job != nil {
				jobs = append(jobs, job)
			}
		}
	} else {
		for _, entry := range p.Shortlist {
			if len(jobs) < c.JobsPerMail && !slices.ContainsFunc(jobs, func(j *scout.JobVersion) bool { return j.CompanyID == entry.Job.CompanyID }) {
				jobs, slot.Date = append(jobs, entry.Job), p.Run.Date
			}
		}
	}
	composer := *shared
	composer.Links = deadLinks{}
	content, err := composer.Renderer.Preview(composer.Compose(slot, recipient, jobs))
	return content.HTML, err
}
