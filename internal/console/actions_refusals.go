package console

import (
	"context"
	"errors"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
)

func (c *Console) unblock(v *visit) (*order, error) {
	company := v.Form.Get("company")
	o, err := c.supportOrder(v, false, func(ctx context.Context, by audit.Staff, who scout.Subject) error {
		return nothingToLift(c.Store.Consent.SupportUnblock(ctx, by, who, company))
	})
	if err != nil {
		return nil, err
	}
	o.Target = v.t("action.block_target", "Company", company, "Candidate", o.Target)
	return o, nil
}

func (c *Console) liftHold(v *visit) (*order, error) {
	return c.supportOrder(v, false, func(ctx context.Context, by audit.Staff, who scout.Subject) error {
		return nothingToLift(c.Store.Consent.LiftHolds(ctx, by, who))
	})
}

// nothingToLift turns the error of an order that came too late into a refusal.
func nothingToLift(err error) error {
	if errors.Is(err, consent.ErrNotBlocked) || errors.Is(err, consent.ErrNotHeld) {
		return conflict(reason.NothingToLift)
	}
	return err
}
