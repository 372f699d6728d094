package console

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

func (c *Console) slotOrder(v *visit) (*order, error) {
	slot, err := c.findSlot(v, v.Form.Get("date"), v.Form.Get("slot"))
	if err != nil {
		return nil, err
	}
	what := scout.SlotOrder(v.action())
	// The page that offered the order may be out of date.
	if what != "redrive" && !slices.Contains(slot.Orders(), what) {
		return nil, conflict(reason.WrongSlotState)
	}
	return &order{
		Target: v.t("slot.title", "Slot", slot.SlotKey), Slot: slot, Back: slotPath(slot.SlotKey),
		Irreversible: what == scout.Cancel,
		carryOut: func(ctx context.Context, by audit.Staff) error {
			return c.Workflows.Order(ctx, by, what, slot.SlotKey)
		},
	}, nil
}

func (c *Console) redrive(v *visit) (*order, error) {
	o, err := c.slotOrder(v)
	if err != nil {
		return nil, err
	}
	state, candidate := scout.DeliveryState(v.Form.Get("state")), v.Form.Get("candidate")
	if !slices.Contains(redrivable, state) {
		return nil, badMailState(string(state))
	}
	slot, stateName := o.Slot.SlotKey, v.name("state", state)
	o.Target = v.t("action.redrive_all", "Slot", slot, "State", stateName)
	if candidate != "" {
		o.Target = v.t("action.redrive_one", "Slot", slot, "State", stateName, "Candidate", candidate)
	} else if o.Question, err = c.redriveQuestion(v, o.Slot, state); err != nil {
		return nil, err
	}
	if o.Irreversible = state == scout.Unknown; o.Irreversible {
		o.Warnings = []string{v.t("action.redrive_unknown")}
	}
	if state == scout.Cancelled && candidate == "" {
		o.Irreversible, o.Warnings = true, []string{v.t("action.redrive_cancelled")}
	}
	if o.Slot.Hold.Given() {
		o.Warnings = append(o.Warnings, v.t("action.redrive_held", "Cause", o.Slot.Hold))
	}
	o.carryOut = func(ctx context.Context, by audit.Staff) error {
		mails, err := c.Workflows.Redrive(ctx, by, o.Slot.SlotKey, []scout.DeliveryState{state}, candidate)
		if err == nil && mails == 0 {
			return conflict(reason.NothingToRedrive)
		}
		return err
	}
	return o, nil
}

// redriveQuestion asks about all of a slot's mail in a state. It counts anew, since a card's tally may be hours old.
func (c *Console) redriveQuestion(v *visit, slot *slotCard, state scout.DeliveryState) (string, error) {
	tally, err := c.Store.Ledger.Tally(v.Context(), slot.Slot)
	if err != nil {
		return "", err
	}
	slot.Tally = &tally
	for _, count := range slot.Counts() {
		if slot.OperatorState(count.State) != state {
			continue
		}
		if count.Mails == 1 {
			return v.t("action.redrive_ask"), nil
		}
		return v.t("action.redrive_ask_all", "Count", count.Mails), nil
	}
	return "", conflict(reason.NothingToRedrive)
}

// startSlot starts one of today's slots that was missed. A page left open must not start that of a later day.
func (c *Console) startSlot(v *visit) (*order, error) {
	key := scout.SlotKey{Date: scout.DateOf(v.now, c.zone), Name: v.Form.Get("slot")}
	known := slices.ContainsFunc(c.Forecasts.Slots, func(s scout.SlotTime) bool { return s.Name == key.Name })
	if !known {
		return nil, sqldb.ErrNotFound
	}
	if v.Form.Get("date") != key.Date.String() {
		return nil, conflict(reason.NotTodaysSlot)
	}
	if barred := cmp.Or(c.Forecasts.Calendar.BarsDate(key.Date), c.Forecasts.Calendar.Bars(v.now)); barred.Given() {
		return nil, pageError{http.StatusConflict, barred}
	}
	started, err := present(c.Store.Ledger.Slot(v.Context(), key))
	if err != nil {
		return nil, err
	}
	if started != nil {
		return nil, conflict(reason.WrongSlotState)
	}
	return &order{
		Target: v.t("slot.title", "Slot", key), Back: "/", Irreversible: true,
		carryOut: func(ctx context.Context, by audit.Staff) error { return c.Workflows.StartSlot(ctx, by, key) },
	}, nil
}
