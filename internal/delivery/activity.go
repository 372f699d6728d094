package delivery

import (
	"context"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/history"
)

// pacingHistory is what pacing needs to know of everyone at once.
type pacingHistory struct {
	mailings      history.Mailings
	knowsOutcomes bool
}

// readPacingHistory reads the days up to today, as of a revision. It leaves out the real slot with the id except.
func readPacingHistory(
	ctx context.Context, db *store.Store, from *history.Store, revision int64, today scout.Date, except int64,
) (h pacingHistory, err error) {
	if h.mailings, err = from.Mailings(ctx, revision, today, except); err != nil {
		return h, err
	}
	h.knowsOutcomes, err = db.Results.AnySince(ctx, today-scout.PacingDays)
	return h, err
}

// usePacingHistory makes it the history that recipients are loaded from.
func (l *loader) usePacingHistory(h pacingHistory) {
	l.mailings, l.KnowsOutcomes = h.mailings, h.knowsOutcomes
}

// loadActivity fills in the mail and the responses of recipients who have their mailboxes.
func (l *loader) loadActivity(ctx context.Context, recipients []*policy.Recipient) error {
	var members []scout.CandidateNum
	for _, r := range recipients {
		members = append(members, r.Members...)
	}
	endOfToday := (l.Today + 1).Start(l.Zone).Add(-time.Second)
	responses, err := l.db.Results.Responsiveness(ctx, members, endOfToday)
	if err != nil {
		return err
	}
	for _, r := range recipients {
		r.Activity = &policy.Activity{Mailings: l.mailings.To(r.Members)}
		for _, member := range r.Members {
			r.Activity.AddResponses(responses[member])
		}
	}
	return nil
}

// markMailed fills in MailedToday for the recipients who limit their mail.
func (l *loader) markMailed(ctx context.Context, recipients []*policy.Recipient) error {
	var limited []*policy.Recipient
	for _, r := range recipients {
		if r.Frequency() != "" {
			limited = append(limited, r)
		}
	}
	return l.db.Ledger.MarkMailed(ctx, l.date, l.slot, limited)
}
