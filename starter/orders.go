package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/workflows"
)

// wakeLimit is how long an order waits for Temporal.
const wakeLimit = 5 * time.Second

// Order pauses, resumes, releases or cancels a slot. It does so in MySQL, where it binds every sender at once.
func (s *Starter) Order(ctx context.Context, by audit.Staff, order scout.SlotOrder, key scout.SlotKey) error {
	err := s.Store.Ledger.OrderSlot(ctx, by, order, key)
	if err != nil && !errors.Is(err, scout.ErrUnchanged) {
		return err
	}
	// An order may be repeated because Temporal was not told of it the first time.
	return cmp.Or(s.wakeAfterOrder(ctx, key), err)
}

// StartSlot starts a slot that its schedule has not, and does not wait for it.
func (s *Starter) StartSlot(ctx context.Context, by audit.Staff, key scout.SlotKey) error {
	earlier, err := s.latest(ctx, workflows.SlotID(key))
	if err != nil {
		return err
	}
	if earlier != nil && earlier.endedAt.IsZero() {
		return scout.ErrUnchanged
	}
	if _, err := s.startSlot(ctx, key, 0, false); err != nil {
		return err
	}
	return s.Store.Audit.Record(ctx, by, "start-slot", key.String())
}

// Redrive sends a slot's mails in the given states again, all or only one candidate's, and returns how many.
func (s *Starter) Redrive(
	ctx context.Context, by audit.Staff, key scout.SlotKey, states []scout.DeliveryState, candidateID string,
) (int, error) {
	if slot, err := s.Store.Ledger.Slot(ctx, key); err == nil && slot.Ended() {
		// A workflow that is just ending would take the wake-up with it. How it ended is of no account.
		ending, cancel := context.WithTimeout(ctx, wakeLimit)
		defer cancel()
		for _, id := range []string{workflows.DispatchID(key), workflows.SlotID(key)} {
			_ = s.Temporal.GetWorkflow(ending, id, "").Get(ending, nil)
		}
	}
	validUntil := time.Now().Add(s.Settings.Mail.SlotValidity)
	mails, err := s.Store.Ledger.Redrive(ctx, by, key, states, candidateID, validUntil)
	if err != nil {
		return mails, err
	}
	// With no mail too, since this may repeat a redrive that was interrupted before Temporal was told.
	return mails, s.wakeAfterOrder(ctx, key)
}

// ReviveDead gives the dead jobs another try in the next match.
func (s *Starter) ReviveDead(ctx context.Context, by audit.Staff) error {
	forgotten, err := s.Store.Runs.ForgetRefusals(ctx)
	if err != nil {
		return err
	}
	if !forgotten {
		return errors.New("a match is running; wait for it with `scoutmail match`, then redrive")
	}
	return s.Store.Audit.Record(ctx, by, "redrive-dead", "")
}

func (s *Starter) wakeAfterOrder(ctx context.Context, key scout.SlotKey) error {
	ctx, cancel := context.WithTimeout(ctx, wakeLimit)
	defer cancel()
	if err := s.wake(ctx, key); err != nil {
		return fmt.Errorf("%w; if the slot does not move, run `scoutmail mail --slot %s --date %s`: %w",
			scout.ErrTemporalUntold, key.Name, key.Date, err)
	}
	return nil
}
