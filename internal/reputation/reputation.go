// Package reputation reads the bounce and complaint rates of recent mail, for status, the console and metrics.
package reputation

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// Only the largest domains are named. That bounds the labels of metrics, and names no domain of a single person.
const (
	namedDomains      = 20
	fewestDomainMails = 20
)

// Reader reads the rates. It is safe for concurrent use.
type Reader struct {
	Store  *store.Store
	Limits scout.ReputationLimits

	// counted keeps each slot's mails by domain, since counting them reads the whole slot.
	mu      sync.Mutex
	counted map[int64]slotMails
}

// slotMails is current while its slot has sent so many mails in all.
type slotMails struct {
	total    int
	byDomain map[string]int
}

// Summary is the feedback on all the mail of the last policy.ReputationDays days.
type Summary struct {
	scout.Feedback
	// Warnings are about high rates, and about reports that do not come.
	Warnings []reason.Reason `json:"warnings,omitempty"`
	// ReportsMissing reports that much mail has gone out, and nothing has come back.
	ReportsMissing bool `json:"reports_missing"`
}

// Domain is the feedback on the mail to one recipient domain. The one with no name stands for all smaller domains.
type Domain struct {
	Name string
	scout.Feedback
}

// Warnings returns a reason for each of the domain's rates that is high.
func (d Domain) Warnings() (warnings []reason.Reason) {
	for _, why := range []reason.Reason{policy.BounceWarning(d.Feedback), policy.ComplaintWarning(d.Feedback)} {
		if why.Name = d.Name; why.Given() {
			warnings = append(warnings, why)
		}
	}
	return warnings
}

func firstDay(today scout.Date) scout.Date { return today - policy.ReputationDays + 1 }

// Summary reads the totals.
func (r *Reader) Summary(ctx context.Context, today scout.Date) (s Summary, err error) {
	recent, err := r.Store.Ledger.SlotFeedback(ctx, firstDay(today))
	if err != nil {
		return s, err
	}
	for _, slot := range recent {
		s.Add(slot.Feedback)
	}
	s.Warnings = Domain{Feedback: s.Feedback}.Warnings()
	missing := policy.MissingReports(recent)
	if !missing.Given() {
		return s, nil
	}
	reported, err := r.Store.Ledger.HasReports(ctx, firstDay(today))
	if s.ReportsMissing = !reported; s.ReportsMissing {
		s.Warnings = append(s.Warnings, missing)
	}
	return s, err
}

// Domains returns the largest domains, largest first, and then the rest as one.
func (r *Reader) Domains(ctx context.Context, today scout.Date) ([]Domain, error) {
	byDomain, err := r.Store.Ledger.DomainReports(ctx, firstDay(today))
	if err != nil {
		return nil, err
	}
	if err := r.addMails(ctx, firstDay(today), byDomain); err != nil {
		return nil, err
	}
	var (
		domains []Domain
		rest    Domain
	)
	for name, feedback := range byDomain {
		if feedback.Mails < fewestDomainMails {
			rest.Add(feedback)
		} else {
			domains = append(domains, Domain{name, feedback})
		}
	}
	slices.SortFunc(domains, func(a, b Domain) int { return cmp.Or(b.Mails-a.Mails, cmp.Compare(a.Name, b.Name)) })
	named := min(len(domains), namedDomains)
	for _, domain := range domains[named:] {
		rest.Add(domain.Feedback)
	}
	if domains = domains[:named]; rest.Mails > 0 {
		domains = append(domains, rest)
	}
	return domains, nil
}

// addMails counts only the slots that have changed. If ctx ends, the next call goes on where this one stopped.
func (r *Reader) addMails(ctx context.Context, since scout.Date, byDomain map[string]scout.Feedback) error {
	recent, err := r.Store.Ledger.SlotFeedback(ctx, since)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	known := r.counted
	r.counted = map[int64]slotMails{}
	for _, s := range recent {
		r.counted[s.Slot.ID] = known[s.Slot.ID]
	}
	for _, s := range recent {
		if r.counted[s.Slot.ID].total != s.Mails {
			mails, err := r.Store.Ledger.DomainMails(ctx, s.Slot)
			if err != nil {
				return err
			}
			r.counted[s.Slot.ID] = slotMails{s.Mails, mails}
		}
		for name, mails := range r.counted[s.Slot.ID].byDomain {
			feedback := byDomain[name]
			feedback.Mails += mails
			byDomain[name] = feedback
		}
	}
	return nil
}
