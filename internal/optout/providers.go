package optout

import (
	"context"
	"net/http"

	"scoutmail/internal/bounce"
	"scoutmail/internal/store/consent"
)

// maxKeptEvents keeps one bad batch from pushing out all that an operator has yet to look at.
const maxKeptEvents = 5

// takeEvents returns the intake of one provider's JSON. SNS calls its JSON text/plain, so the type is not checked.
func (s *Site) takeEvents(provider bounce.Provider) intake {
	return func(ctx context.Context, _ *http.Request, body []byte) ([]Verdict, error) {
		reports := Reports{Store: s.Store, Links: s.Links, Source: consent.FromWebhook, Vouched: true}
		unreadable := "an event from " + provider.Name + " could not be read"
		events, refusal := provider.Parse(body)
		if refusal != nil {
			if err := reports.Keep(ctx, unreadable, body); err != nil {
				return nil, err
			}
			return nil, refusedError{provider.RefusalStatus, refusal}
		}
		for _, event := range events.Unreadable[:min(len(events.Unreadable), maxKeptEvents)] {
			if err := reports.Keep(ctx, unreadable, event); err != nil {
				return nil, err
			}
		}
		if events.ConfirmURL != "" {
			// The link is never fetched from here, because a request could then make us call any address.
			const advice = "to confirm the SNS subscription, check that this link is Amazon's, and open it"
			s.Log.Warn(advice, "link", events.ConfirmURL)
			if err := reports.Keep(ctx, advice+": "+events.ConfirmURL, body); err != nil {
				return nil, err
			}
		}
		return reports.Take(ctx, events.Reports)
	}
}
