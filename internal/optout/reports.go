package optout

import (
	"context"
	"errors"
	"path"

	"scoutmail/internal/relay"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// recentDays is how long after a mail a report that names only its address is believed. Relays give up after five days.
const recentDays = 7

// Verdict is what became of a report. It names nobody, so it may be logged.
type Verdict struct {
	Kind       relay.ReportKind `json:"kind"`
	Suppressed bool             `json:"suppressed"`
	// Why says why nobody was suppressed.
	Why string `json:"why,omitempty"`
}

// Reports takes in bounces and complaints.
type Reports struct {
	Store *store.Store
	Links *Links
}

// Take suppresses the recipient of each hard bounce and complaint that is about a mail of ours.
func (r Reports) Take(ctx context.Context, reports []relay.Report, source store.Source) ([]Verdict, error) {
	verdicts := make([]Verdict, len(reports))
	for i, report := range reports {
		verdicts[i] = Verdict{Kind: report.Kind, Why: "only hard bounces and complaints suppress"}
		if !report.Kind.Suppresses() {
			continue
		}
		who, err := r.recipient(ctx, report)
		if errors.Is(err, store.ErrNotFound) {
			verdicts[i].Why = "it is about no mail that was sent from here"
			continue
		}
		if err != nil {
			return nil, err
		}
		reason := scout.Bounce
		if report.Kind == relay.Complaint {
			reason = scout.Complaint
		}
		if err := r.Store.Suppress(ctx, who, reason, source); err != nil {
			return nil, err
		}
		verdicts[i] = Verdict{Kind: report.Kind, Suppressed: true}
	}
	return verdicts, nil
}

// recipient goes by the best evidence. Where that is a header of our mail, the address that the report
// names does not count: anyone can write one, and a forwarder reports another than we know.
func (r Reports) recipient(ctx context.Context, report relay.Report) (scout.Subject, error) {
	if t, err := r.Links.open(path.Base(report.ListUnsubscribe)); err == nil {
		return subjectOf(ctx, r.Store, t)
	}
	who, err := r.Store.RecipientOf(ctx, report.MessageID)
	if !errors.Is(err, store.ErrNotFound) || report.Address == "" {
		return who, err
	}
	return r.Store.RecentRecipient(ctx, scout.Address(report.Address), recentDays)
}
