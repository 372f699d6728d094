package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"scoutmail/internal/digest"
	"scoutmail/internal/display"
	"scoutmail/internal/explain"
	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

func candidatePath(id string) string { return "/candidate?id=" + url.QueryEscape(id) }

// person is what both a candidate's page and its preview start from.
type person struct {
	*scout.CandidateVersion
	Removed bool
	Address string
	// Run is the published one, or nil.
	Run *scout.Run
	// mails are newest first.
	mails     []ledger.ListedMail
	catalogue *scout.Catalogue
}

// person records that the visitor sees something of theirs.
func (c *Console) person(v *visit, seen string) (p *person, err error) {
	ctx, p := v.Context(), new(person)
	if p.Run, err = present(c.Store.Runs.CurrentRun(ctx)); err != nil {
		return nil, err
	}
	if p.CandidateVersion, p.Removed, err = c.findCandidate(ctx, v.Form.Get("id")); err != nil {
		return nil, err
	}
	if err = c.recordLook(v, p.ID, seen); err != nil {
		return nil, err
	}
	if p.catalogue, err = c.Store.Catalogues.Current(ctx); err != nil {
		return nil, err
	}
	p.Address = scout.Address(p.Email)
	p.mails, err = c.Store.Ledger.MailsFor(ctx, p.Num, p.Address)
	return p, err
}

type candidateView struct {
	*person
	locale scout.Locale
	Fields []display.Field
	Box    *scout.Mailbox
	// Barred is why they get no mail now, if that is so.
	Barred reason.Reason
	// Due says when they may next be mailed, if there is a run. Paused reports a pause that has not ended.
	Due    explain.Due
	Paused bool
	// Suppressed reports a bounce or a complaint, which support can lift.
	Suppressed bool
	Mails      []mailRow
	Shortlist  []explain.Entry
	Preview    *preview
}

// Frequencies lists what support can choose from.
func (candidateView) Frequencies() []scout.Frequency { return scout.Frequencies }

// Fits returns the reasons that a mail would give for a job.
func (c candidateView) Fits(job *scout.JobVersion) []reason.Reason {
	return digest.Fits(c.catalogue, &c.Candidate, &job.Job, c.locale)
}

func (c *Console) candidate(v *visit) (*page, error) {
	ctx := v.Context()
	p, err := c.person(v, "profile")
	if err != nil {
		return nil, err
	}
	view := candidateView{person: p, locale: scout.Locale(v.lang)}
	view.Fields = display.Candidate(p.catalogue, &p.Candidate, v.lang, c.zone)
	if view.Box, err = c.Store.Consent.Mailbox(ctx, p.Address); err != nil {
		return nil, err
	}
	view.Suppressed = slices.ContainsFunc(view.Box.OptOuts, func(o scout.OptOut) bool {
		return o.Reason != scout.Unsubscribe
	})
	view.Paused = view.Box.Choice.PausedUntil > scout.DateOf(v.now, c.zone)
	if view.Barred, err = c.barred(ctx, p, view.Box); err != nil {
		return nil, err
	}
	if view.Mails, err = c.mailRows(ctx, p.mails, func(scout.JobNum) bool { return true }); err != nil {
		return nil, err
	}
	if p.Run != nil {
		if view.Due, err = c.Explainer.Due(ctx, p.Run, p.Num); err != nil {
			return nil, err
		}
		if view.Shortlist, err = c.Explainer.Shortlist(ctx, p.Run, p.Num); err != nil {
			return nil, err
		}
	}
	view.Preview, err = c.previewOf(ctx, p, v.Form.Get("mail"))
	return &page{template: "candidate", Title: cmp.Or(p.Name, p.ID), Body: view}, err
}

// barred asks package policy why a person gets no mail in any slot.
func (c *Console) barred(ctx context.Context, p *person, box *scout.Mailbox) (reason.Reason, error) {
	if refusal := policy.Consent(box, p.Num); refusal.Given() {
		return refusal, nil
	}
	rollout, err := c.Store.Rollout.Rollout(ctx)
	if err != nil {
		return reason.Reason{}, err
	}
	listed, err := c.Store.Rollout.Listed(ctx, rollout, []string{p.Address})
	return policy.Outside(rollout, p.Address, listed[p.Address]), err
}
