package optout

import (
	"context"
	"errors"
	"path"

	"scoutmail/internal/relay"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/sqldb"
)

// recentDays is how long after a mail the webhook may name it by its address alone. Relays give up after five days.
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

// Take suppresses the recipient if a returned message is a hard bounce or a complaint, and quotes a mail of ours.
func (r Reports) Take(ctx context.Context, report relay.Report, source consent.Source) (Verdict, error) {
	return r.take(ctx, news{Report: report}, source)
}

// news is a report and, only where the webhook's caller gives it on their own word, its address.
type news struct {
	relay.Report
	address string
}

func (r Reports) take(ctx context.Context, n news, source consent.Source) (Verdict, error) {
	if !n.Kind.Suppresses() {
		return Verdict{Kind: n.Kind, Why: "only hard bounces and complaints suppress"}, nil
	}
	who, err := r.recipient(ctx, n)
	if errors.Is(err, sqldb.ErrNotFound) {
		return Verdict{Kind: n.Kind, Why: "it identifies no mail that was sent from here"}, nil
	}
	if err != nil {
		return Verdict{}, err
	}
	reason := scout.Bounce
	if n.Kind == relay.Complaint {
		reason = scout.Complaint
	}
	return Verdict{Kind: n.Kind, Suppressed: true}, r.Store.Consent.Suppress(ctx, who, reason, source)
}

// recipient goes by the best evidence. Only those who have seen a mail know its link or its Message-ID.
func (r Reports) recipient(ctx context.Context, n news) (scout.Subject, error) {
	if t, err := r.Links.open(path.Base(n.ListUnsubscribe)); err == nil {
		return subjectOf(ctx, r.Store, t)
	}
	who, err := r.Store.Ledger.RecipientOf(ctx, n.MessageID)
	if !errors.Is(err, sqldb.ErrNotFound) || n.address == "" {
		return who, err
	}
	return r.Store.Ledger.RecentRecipient(ctx, n.address, recentDays)
}
