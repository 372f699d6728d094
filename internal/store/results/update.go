package results

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// mailsPerStep is about a full slot. A step rewrites the totals of every company, so few large steps cost least.
const mailsPerStep = 200_000

// cursors say how far the totals have been counted.
type cursors struct {
	ChangeID   int64 `db:"change_id"`
	ShadowSlot int64 `db:"shadow_slot"`
	OptOutSeq  int64 `db:"optout_seq"`
}

// step counts some of what lies past the cursors, moves them, and reports whether more may be left.
type step func(tx *Store, ctx context.Context, at *cursors) (more bool, err error)

// Update brings the totals up to date with the ledgers, the outcomes and the opt-outs. Each step commits with the
// cursor that it moves, so Update may be interrupted, and may run beside itself. Sending never waits for it.
func (s *Store) Update(ctx context.Context) error {
	for _, next := range []step{(*Store).countMails, (*Store).countTrialSlot, (*Store).copyOptOuts, (*Store).credit} {
		for more := true; more; {
			var err error
			if more, err = s.take(ctx, next); err != nil {
				return fmt.Errorf("counting results: %w", err)
			}
		}
	}
	return nil
}

func (s *Store) take(ctx context.Context, next step) (more bool, err error) {
	err = s.db.InTx(ctx, func(tx *sqldb.DB) error {
		var before cursors
		const lock = `SELECT change_id, shadow_slot, optout_seq FROM result_cursors WHERE id = 1 FOR UPDATE`
		if err := tx.GetContext(ctx, &before, lock); err != nil {
			return err
		}
		at := before
		if more, err = next(New(tx), ctx, &at); err != nil || at == before {
			return err
		}
		_, err := tx.NamedExecContext(ctx, `UPDATE result_cursors
			SET change_id = :change_id, shadow_slot = :shadow_slot, optout_seq = :optout_seq WHERE id = 1`, at)
		return err
	})
	return more, err
}

// countMails counts the real mails that have been sent since the cursor. Change ids commit in order.
func (s *Store) countMails(ctx context.Context, at *cursors) (more bool, err error) {
	changed, err := sqldb.Select[mail](ctx, s.db, selectDeliveries+`FORCE INDEX (by_change)
		STRAIGHT_JOIN slots s ON s.id = d.slot_id WHERE d.change_id > ? ORDER BY d.change_id LIMIT ?`,
		at.ChangeID, mailsPerStep)
	if err != nil || len(changed) == 0 {
		return false, err
	}
	at.ChangeID = changed[len(changed)-1].ChangeID
	sent := map[int64][]*mail{}
	for i := range changed {
		if m := &changed[i]; m.sent() && len(m.Jobs) > 0 {
			sent[m.SlotID] = append(sent[m.SlotID], m)
		}
	}
	slots, err := s.realSlots(ctx)
	if err != nil {
		return false, err
	}
	var events []event
	for _, of := range slots {
		if sent[of.SlotID] == nil {
			continue
		}
		fresh, err := s.markCounted(ctx, of, sent[of.SlotID])
		if err != nil {
			return false, err
		}
		events = append(events, fresh...)
	}
	return len(changed) == mailsPerStep, s.countSent(ctx, events)
}

// markCounted records that some of a slot's sent mails are in the totals, and returns an event for each that was not.
// It also turns each bounced one into an outcome.
func (s *Store) markCounted(ctx context.Context, of *slot, mails []*mail) (fresh []event, err error) {
	counted := roaring.New()
	stored, err := sqldb.Select[[]byte](ctx, s.db, `SELECT candidates FROM counted_mails WHERE slot_id = ?`, of.SlotID)
	if err == nil && len(stored) > 0 {
		err = counted.UnmarshalBinary(stored[0])
	}
	if err != nil {
		return nil, err
	}
	bounces := sqldb.NewBulk(ctx, s.db, `INSERT INTO outcomes (candidate, job, kind, at, day, named_slot)`,
		`ON DUPLICATE KEY UPDATE job = job`)
	for _, m := range mails {
		if m.slot = of; counted.CheckedAdd(m.Candidate) {
			fresh = append(fresh, event{mail: m, measure: Mails})
		}
		if m.State == scout.Bounced {
			// The time only has to keep apart the bounces of one person's mails.
			day := of.key().Date
			at := day.Start(time.UTC).Add(time.Duration(of.SlotID) * time.Second)
			bounces.Add(m.Candidate, 0, "bounce", at, day.String(), of.SlotID)
		}
	}
	if err := bounces.Flush(); err != nil {
		return nil, err
	}
	packed, err := counted.ToBytes()
	if err == nil {
		const save = `REPLACE INTO counted_mails (slot_id, candidates) VALUES (?, ?)`
		_, err = s.db.ExecContext(ctx, save, of.SlotID, packed)
	}
	return fresh, err
}

// countTrialSlot counts the trial's next slot, which is saved whole and never changes.
func (s *Store) countTrialSlot(ctx context.Context, at *cursors) (more bool, err error) {
	slots, err := s.trialSlots(ctx)
	slots = slices.DeleteFunc(slots, func(of *slot) bool { return of.SlotID <= at.ShadowSlot })
	if err != nil || len(slots) == 0 {
		return false, err
	}
	next := slices.MinFunc(slots, func(a, b *slot) int { return int(a.SlotID - b.SlotID) })
	at.ShadowSlot = next.SlotID
	mails, err := s.mailsOf(ctx, next, nil)
	if err != nil {
		return false, err
	}
	events := make([]event, len(mails))
	for i := range mails {
		events[i] = event{mail: &mails[i], measure: Mails}
	}
	return len(slots) > 1, s.countSent(ctx, events)
}

// countSent counts mails, and gives another try to the outcomes that may have come before them.
func (s *Store) countSent(ctx context.Context, events []event) error {
	if len(events) == 0 {
		return nil
	}
	earliest, named := events[0].mail.Day, map[int64]bool{}
	for _, e := range events {
		earliest = min(earliest, e.mail.Day, e.mail.slot.Date)
		named[e.mail.slot.SlotID] = true
	}
	if err := s.count(ctx, events); err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, s.db, `UPDATE outcomes FORCE INDEX (by_state) SET state = 'new'
		WHERE state = 'unmatched' AND job <> 0 AND (day >= ? OR named_slot IN (?))`,
		scout.Date(earliest).String(), slices.Collect(maps.Keys(named)))
}
