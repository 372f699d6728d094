package console

import (
	"cmp"
	"context"
	"html/template"
	"io"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// previewPolicy holds even where the mail is opened outside its frame. It allows no outside image, since one could
// count as the candidate's opening the mail.
const previewPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; " +
	"form-action 'none'; frame-ancestors 'self'"

// deadLinks stands in for the opt-out links, so that no preview can act as the candidate.
type deadLinks struct{}

func (deadLinks) OptOutURL(*scout.CandidateVersion, []*scout.JobVersion) string {
	return "https://preview.invalid/"
}

// preview is a mail of the ledger, or the one that a slot would plan now.
type preview struct {
	// Past is nil for a mail that no slot has planned.
	Past      *ledger.PastDelivery
	MessageID string
	// Barred is why a mail that has not been tried would not be sent, if that is so.
	Barred reason.Reason

	Recipient *scout.CandidateVersion
	Jobs      []*scout.JobVersion
	date      scout.Date
	// templates is nil unless the mail's arm in an experiment has its own.
	templates *scout.Templates
}

// Unsent reports a mail of the ledger that has ended without going out.
func (p *preview) Unsent() bool {
	if p.Past == nil {
		return false
	}
	return p.Past.State == scout.Suppressed || p.Past.State == scout.Failed || p.Past.State == scout.Expired
}

// previewOf returns a person's own mail in the named slot or, given no name, their latest from the published run.
// Failing that it returns their next mail, which is nil if no job is left for them.
func (c *Console) previewOf(ctx context.Context, p *person, slot string) (*preview, error) {
	for _, mail := range p.mails {
		// A removed candidate has no next mail, so their latest shows whatever its run.
		latest := slot == "" && (p.Removed || p.Run != nil && mail.Run == p.Run.ID)
		if mail.Candidate == p.Num && (latest || mail.Slot().String() == slot) {
			return c.pastPreview(ctx, p, mail.Slot())
		}
	}
	if p.Run == nil {
		return nil, nil
	}
	next, err := c.Explainer.NextMail(ctx, p.Run, p.Num)
	if err != nil || len(next.Jobs) == 0 {
		return nil, err
	}
	shown := &preview{Barred: next.Barred, Recipient: p.CandidateVersion, Jobs: next.Jobs, date: p.Run.Date}
	shown.templates = next.Templates
	trial, err := c.Store.Ledger.ShadowTrial(ctx)
	if trial != 0 {
		shown.Barred = reason.Join(shown.Barred, reason.Of(reason.ShadowModeOn))
	}
	return shown, err
}

func (c *Console) pastPreview(ctx context.Context, p *person, key scout.SlotKey) (*preview, error) {
	slot, err := c.Store.Ledger.Slot(ctx, key)
	if err != nil {
		return nil, err
	}
	shown := &preview{MessageID: slot.MessageID(p.Num, c.SenderDomain), date: key.Date}
	if shown.Past, err = c.Store.Ledger.DeliveryOf(ctx, shown.MessageID); err != nil {
		return nil, err
	}
	e, err := c.Store.Experiments.OfSlot(ctx, 0, key)
	if err != nil {
		return nil, err
	}
	shown.templates = e.ChangesOf(e.ArmOf(shown.Past.Address)).Templates
	shown.Recipient = cmp.Or(shown.Past.Recipient, p.CandidateVersion)
	for _, offer := range shown.Past.Jobs {
		if job := shown.Past.Versions[offer.Job]; job != nil {
			shown.Jobs = append(shown.Jobs, job)
		}
	}
	if shown.Past.State != scout.Pending {
		return shown, nil
	}
	planned := *p
	planned.Address = shown.Past.Address
	box, err := c.Store.Consent.Mailbox(ctx, planned.Address)
	if err != nil {
		return nil, err
	}
	shown.Barred, err = c.barred(ctx, &planned, box)
	return shown, err
}

// preview answers with a mail's HTML. A failure is text in the same frame.
func (c *Console) preview(v *visit) (*page, error) {
	p, err := c.person(v, "mail")
	if err != nil {
		return nil, err
	}
	shown, err := c.previewOf(v.Context(), p, v.Form.Get("mail"))
	if err != nil {
		return nil, err
	}
	html := paragraph(v.t("candidate.nothing_next"))
	if shown != nil {
		if html, err = c.render(p.catalogue, shown); err != nil {
			html = paragraph(v.t("candidate.no_preview", "Cause", err))
		}
	}
	v.w.Header().Set("Content-Security-Policy", previewPolicy)
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(v.w, html) // It fails only if the browser has gone.
	return nil, nil
}

func paragraph(text string) string { return "<p>" + template.HTMLEscapeString(text) }

func (c *Console) render(catalogue *scout.Catalogue, p *preview) (string, error) {
	shared, err := c.Composer()
	if err != nil {
		return "", err
	}
	if shared, err = shared.With(p.templates); err != nil {
		return "", err
	}
	composer := *shared
	composer.Links = deadLinks{}
	// The real slot would give job links the candidate's own scout ids.
	slot := &scout.Slot{SlotKey: scout.SlotKey{Date: p.date}, Tag: "preview"}
	content, err := composer.Renderer.Preview(composer.Compose(slot, catalogue, p.Recipient, p.Jobs))
	return content.HTML, err
}
