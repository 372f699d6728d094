package console

import (
	"context"
	"strconv"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
)

func (c *Console) setFrequency(v *visit) (*order, error) {
	frequency := scout.Frequency(v.Form.Get("to"))
	if !frequency.Valid() {
		return nil, badRequest(reason.BadFrequency)
	}
	o, err := c.supportOrder(v, false, func(ctx context.Context, by audit.Staff, who scout.Subject) error {
		return c.Store.Consent.SupportFrequency(ctx, by, who, frequency)
	})
	if err == nil {
		o.Target = v.t("pacing.target", "Choice", v.name("frequency", frequency), "Candidate", o.Target)
	}
	return o, err
}

func (c *Console) pauseMail(v *visit) (*order, error) {
	// Anything but a number reads as 0, which is refused.
	days, _ := strconv.Atoi(v.Form.Get("days"))
	until, valid := scout.PauseEnd(scout.DateOf(v.now, c.zone), days)
	if !valid {
		return nil, badRequest(reason.BadPause)
	}
	o, err := c.supportOrder(v, false, func(ctx context.Context, by audit.Staff, who scout.Subject) error {
		return c.Store.Consent.SupportPause(ctx, by, who, until)
	})
	if err == nil {
		o.Target = v.t("pacing.target", "Choice", v.t("pacing.days", "Count", days), "Candidate", o.Target)
	}
	return o, err
}

func (c *Console) resumeMail(v *visit) (*order, error) {
	return c.supportOrder(v, false, func(ctx context.Context, by audit.Staff, who scout.Subject) error {
		return c.Store.Consent.SupportPause(ctx, by, who, 0)
	})
}
