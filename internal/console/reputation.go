package console

import (
	"context"

	"scoutmail/internal/policy"
	"scoutmail/internal/reputation"
	"scoutmail/internal/scout"
)

type reputationView struct {
	Days   int
	Limits scout.ReputationLimits
	reputation.Summary
	Domains []reputation.Domain
}

// readReputation returns nil while the mail is being counted.
func (c *Console) readReputation(v *visit) (*reputationView, error) {
	today := scout.DateOf(v.now, c.zone)
	return c.reputations.get(v.countCtx, today, liveScanAge, func(ctx context.Context) (_ reputationView, err error) {
		view := reputationView{Days: policy.ReputationDays, Limits: c.Reputation.Limits}
		if view.Summary, err = c.Reputation.Summary(ctx, today); err != nil {
			return view, err
		}
		view.Domains, err = c.Reputation.Domains(ctx, today)
		for _, domain := range view.Domains {
			if domain.Name != "" {
				view.Warnings = append(view.Warnings, domain.Warnings()...)
			}
		}
		return view, err
	})
}

func (c *Console) reputation(v *visit) (*page, error) {
	view, err := c.readReputation(v)
	title := v.t("reputation.title")
	return &page{template: "reputation", Tab: "reputation", Title: title, Live: true, Body: view}, err
}

// reputationNotices gives Today the first warning. The page that it links to has all of them.
func (v *visit) reputationNotices(view *reputationView) []notice {
	if view == nil || len(view.Warnings) == 0 {
		return nil
	}
	text := v.t("reputation.at_risk")
	return []notice{{Tone: warn, Text: text, Detail: v.sentence(view.Warnings[0]), Link: "/reputation"}}
}
