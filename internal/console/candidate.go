package console

import (
	"cmp"
	"net/url"
	"slices"

	"scoutmail/internal/digest"
	"scoutmail/internal/explain"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/records"
	"scoutmail/internal/words"
)

func candidatePath(id string) string { return "/candidate?id=" + url.QueryEscape(id) }

// person is a candidate, with their shortlist and their mail.
type person struct {
	*scout.CandidateVersion
	// Run is the published one, or nil.
	Run       *scout.Run
	Shortlist []explain.Entry
	// Mails are newest first.
	Mails []ledger.SlotMail
}

func (c *Console) person(v *visit) (p *person, err error) {
	ctx, p := v.Context(), new(person)
	if p.Run, err = present(c.Store.Runs.CurrentRun(ctx)); err != nil {
		return nil, err
	}
	if p.CandidateVersion, _, err = latest(ctx, c.Store, p.Run, v.Form.Get("id"), c.Store.Records.Candidate); err != nil {
		return nil, err
	}
	if p.Mails, err = c.Store.Ledger.MailsTo(ctx, p.Num, scout.Address(p.Email)); err == nil && p.Run != nil {
		p.Shortlist, err = c.Explainer.Shortlist(ctx, p.Run, p.Num)
	}
	return p, err
}

type candidateView struct {
	*person
	Box *scout.Mailbox
	// Barred is why they get no mail now, or empty.
	Barred string
	// Suppressed reports a bounce or a complaint, which support can lift.
	Suppressed bool
	Jobs       map[scout.JobNum]records.Label
	// Previewed is the mail in the frame, as things stood then. If it is nil, the frame has the top of the shortlist.
	Previewed *explain.Mail
}

// Reasons are those that a mail would give for a job.
func (c candidateView) Reasons(job *scout.JobVersion) []string {
	return digest.Reasons(&c.Candidate, &job.Job)
}

func (c *Console) candidate(v *visit) (*page, error) {
	p, err := c.person(v)
	if err != nil {
		return nil, err
	}
	view := candidateView{person: p}
	if id := c.previewed(v, p); id != "" {
		dossier, err := explain.Lookup(v.Context(), c.Store, id, c.SenderDomain)
		if err != nil {
			return nil, err
		}
		if len(dossier.Mails) > 0 {
			view.Previewed = &dossier.Mails[0]
		}
	}
	if view.Box, err = c.Store.Consent.Mailbox(v.Context(), scout.Address(p.Email)); err != nil {
		return nil, err
	}
	view.Barred = policy.Consent(view.Box, p.Num).In(words.Language(v.locale))
	view.Suppressed = slices.ContainsFunc(view.Box.OptOuts, func(o scout.OptOut) bool { return o.Reason != scout.Unsubscribe })
	var nums []scout.JobNum
	for _, mail := range p.Mails {
		for _, job := range mail.Jobs {
			nums = append(nums, job.Job)
		}
	}
	view.Jobs, err = c.Store.Records.JobLabels(v.Context(), nums)
	return &page{template: "candidate", Title: cmp.Or(p.Name, p.ID), Body: view}, err
}
