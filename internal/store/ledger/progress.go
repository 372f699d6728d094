package ledger

import (
	"context"
	"time"

	"scoutmail/internal/scout"
)

// SlotsSince returns the slots of a date and later, and older ones that have not ended, in order of date.
func (s *Store) SlotsSince(ctx context.Context, date scout.Date) ([]*scout.Slot, error) {
	return QuerySlots(ctx, s.db, `WHERE date >= ? OR ended_at IS NULL ORDER BY date, id`, date.String())
}

// SlotsOfRun returns the slots that were planned from a run.
func (s *Store) SlotsOfRun(ctx context.Context, run scout.RunID) ([]*scout.Slot, error) {
	return QuerySlots(ctx, s.db, `WHERE run_id = ? ORDER BY id`, run)
}

// Pace returns how many mails a second a slot has sent in the period up to now. It reads the whole slot.
func (s *Store) Pace(ctx context.Context, slot *scout.Slot, period time.Duration) (perSecond float64, err error) {
	err = s.db.GetContext(ctx, &perSecond, `
		SELECT COALESCE(COUNT(*) / GREATEST(TIMESTAMPDIFF(SECOND, MIN(changed_at), NOW(6)), 1), 0)
		FROM deliveries FORCE INDEX (PRIMARY)
		WHERE slot_id = ? AND state = 'sent' AND changed_at > NOW(6) - INTERVAL ? SECOND`,
		slot.ID, int(period.Seconds()))
	return perSecond, err
}

// DeliveryPage returns up to limit of a slot's mails in a state, from a candidate's number up, without JobIDs.
// It leaves out mail in flight.
func (s *Store) DeliveryPage(
	ctx context.Context, slot *scout.Slot, state scout.DeliveryState, first scout.CandidateNum, limit int,
) ([]Delivery, error) {
	if slot.Run == 0 {
		return nil, nil
	}
	return s.queryDeliveries(ctx, `
		FROM deliveries d FORCE INDEX (by_state) STRAIGHT_JOIN candidates c ON c.num = d.candidate
		WHERE d.slot_id = ? AND d.state = ? AND d.candidate >= ? ORDER BY d.candidate LIMIT ?`,
		slot.ID, string(state), first, limit)
}

// DayExposure returns, for each job that has been in a mail of the day, how many it was in.
func (s *Store) DayExposure(ctx context.Context, day scout.Date) (map[scout.JobNum]int, error) {
	return s.JobMails(ctx, day, day, nil)
}
