package delivery

import (
	"context"
	"slices"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// Due says when a candidate may next be mailed, and why.
type Due struct {
	// Date is today for someone who is due now. It is 0 if more than time keeps mail from them.
	Date scout.Date    `json:"date,omitzero"`
	Why  reason.Reason `json:"reason"`
}

// Due decides as a slot of a run would now. It has an answer for a candidate who has no shortlist too.
func (p *Planner) Due(ctx context.Context, run *scout.Run, num scout.CandidateNum) (Due, error) {
	current, err := p.Store.Records.CurrentCandidates(ctx, []scout.CandidateNum{num})
	if err != nil || len(current) == 0 {
		return Due{Why: reason.Of(reason.Removed)}, err
	}
	c := current[0]
	d, err := p.newDraft(ctx, run, run.Date)
	if err != nil {
		return Due{}, err
	}
	d.dues = map[scout.CandidateNum]Due{}
	if err := d.addOnly(ctx, []scout.CandidateNum{c.Num}); err != nil {
		return Due{}, err
	}
	if _, decided := d.dues[c.Num]; !decided {
		entries, err := d.loadEntries(ctx, []runs.Addressee{{Num: c.Num, ID: c.ID, Address: scout.Address(c.Email)}})
		if err != nil {
			return Due{}, err
		}
		d.decide(entries)
	}
	return d.dues[c.Num], nil
}

// decideDue bars an entry, whose offers have been decided on, if it is too early to mail them.
func (d *draft) decideDue(e *entry) {
	r := e.recipient
	if e.leftOut || policy.Consent(r.Mailbox, r.Num).Given() {
		if d.dues != nil {
			d.dues[e.candidate] = Due{Why: *e.barred}
		}
		return
	}
	due := d.NextDue(r, e.offers)
	if d.dues != nil {
		d.dues[e.candidate] = Due{Date: max(due.Date, d.Today), Why: due.Reason(d.Today)}
	}
	// The ledger shows a mail that only a daily limit stops as suppressed, and DecidePerson has said so.
	if due.Date <= d.Today || due.Cause == reason.OneADay {
		return
	}
	e.barred, e.leftOut = d.intern(due.Reason(d.Today)), true
	d.notDue++
	// A forecast shows the mail that waits. A plan records only that it does.
	if d.dues == nil {
		e.offers, e.refused, e.recipient = nil, nil, nil
	}
}

// shrink drops what only decide needed of a recipient, since everyone's records would take hundreds of megabytes.
// Spreading needs the records that have changed since the run, and the jobs that are settled.
func (d *draft) shrink(r *policy.Recipient) {
	r.Current = slices.DeleteFunc(r.Current, func(c *scout.CandidateVersion) bool {
		return c.Revision <= d.run.Revision
	})
	settled := r.Activity.Settled
	if r.Activity = nil; len(settled) > 0 {
		r.Activity = &policy.Activity{Settled: settled}
	}
}
