package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/sqldb"
)

var (
	// ErrShadow refuses real mail during a shadow trial.
	ErrShadow = fmt.Errorf("%w: shadow mode is on, so no mail is sent; `scoutmail shadow stop` ends it", ErrSlotState)
	// ErrTrialEnded reports work for a shadow trial that has been stopped.
	ErrTrialEnded = errors.New("the shadow trial has been stopped")
	// ErrStalePlan reports that another shadow slot was saved while this one was being planned.
	ErrStalePlan = errors.New("another shadow slot was planned meanwhile")
)

// ShadowTrial returns the number of the trial under way, or 0.
func (s *Store) ShadowTrial(ctx context.Context) (int64, error) { return shadowTrial(ctx, s.db) }

func shadowTrial(ctx context.Context, db *sqldb.DB) (trial int64, err error) {
	err = sqlx.GetContext(ctx, db, &trial, `SELECT shadow FROM rollout WHERE id = 1`)
	return trial, err
}

// refuseInShadow guards, under the ledger's lock, the only two ways to make a real slot sendable: opening and redriving.
func refuseInShadow(ctx context.Context, tx *sqldb.DB) error {
	trial, err := shadowTrial(ctx, tx)
	if err == nil && trial != 0 {
		return ErrShadow
	}
	return err
}

// SetShadow starts a trial with an empty ledger, or stops one and discards its ledger.
// A change takes a revision, so no run of one mode passes for current in the other.
func (s *Store) SetShadow(ctx context.Context, by audit.Staff, on bool) error {
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		var trial int64
		err := tx.GetContext(ctx, &trial, `SELECT o.shadow FROM ledger l, rollout o WHERE l.id = 1 AND o.id = 1 FOR UPDATE OF l`)
		if err != nil || on == (trial != 0) {
			return false, err
		}
		action := "stop-shadow"
		if trial = 0; on {
			action, trial = "start-shadow", next
			open, err := QuerySlots(ctx, tx, `WHERE ended_at IS NULL AND expires_at > NOW(6) LIMIT 1`)
			if err != nil {
				return false, err
			}
			if len(open) > 0 {
				return false, fmt.Errorf("%w; let it finish, or cancel it", wrongState(open[0]))
			}
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM shadow_slots`); err != nil {
			return false, err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE rollout SET shadow = ? WHERE id = 1`, trial); err != nil {
			return false, err
		}
		return true, audit.Add(ctx, tx, by, action, scout.Subject{}, "")
	})
}

// SaveShadow writes what a plan would send into a trial's ledger, unless the slot is there already.
func (s *Store) SaveShadow(ctx context.Context, trial int64, key scout.SlotKey, plan *Plan) error {
	var (
		pairs []scout.Pair
		mails int
	)
	for _, mail := range plan.Mails {
		if mail.Barred == "" {
			mails++
			for _, job := range mail.Jobs {
				pairs = append(pairs, scout.Pair{Job: job.Job, Candidate: mail.Candidate})
			}
		}
	}
	slices.SortFunc(pairs, scout.Pair.Compare)
	packed := append([]byte{}, scout.PackPairs(pairs)...)
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		var current, saved, stale bool
		err := tx.QueryRowContext(ctx, `SELECT shadow = ?, EXISTS (SELECT 1 FROM shadow_slots WHERE day = ? AND name = ?),
			EXISTS (SELECT 1 FROM shadow_slots WHERE revision > ?) FROM rollout WHERE id = 1`,
			trial, key.Date.String(), key.Name, plan.Revision).Scan(&current, &saved, &stale)
		switch {
		case err != nil:
			return false, err
		case !current:
			return false, ErrTrialEnded
		case saved:
			return false, nil
		case stale:
			return false, ErrStalePlan
		}
		return sqldb.Changes(ctx, tx, `INSERT INTO shadow_slots (day, name, revision, run_id, mails, note, pairs) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			key.Date.String(), key.Name, next, plan.Run.ID, mails, sqldb.Clip(plan.Hold, maxSlotReason), packed)
	})
}

func (s *Store) queryShadow(ctx context.Context, where string, args ...any) (slots []*scout.ShadowSlot, err error) {
	err = sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var slot scout.ShadowSlot
		slots = append(slots, &slot)
		return rows.Scan((*sqldb.DateColumn)(&slot.Date), &slot.Name, &slot.Run, &slot.Revision, &slot.Mails, &slot.Note)
	}, `SELECT day, name, run_id, revision, mails, note FROM shadow_slots `+where, args...)
	return slots, err
}

// ShadowSlots returns the trial's slots, by date and then in the order in which they were planned.
func (s *Store) ShadowSlots(ctx context.Context) ([]*scout.ShadowSlot, error) {
	return s.queryShadow(ctx, `ORDER BY day, id`)
}

// ShadowSlot returns one of the trial's slots.
func (s *Store) ShadowSlot(ctx context.Context, key scout.SlotKey) (*scout.ShadowSlot, error) {
	slots, err := s.queryShadow(ctx, `WHERE day = ? AND name = ?`, key.Date.String(), key.Name)
	return sqldb.Only(slots, err, fmt.Sprintf("shadow slot %s", key))
}

// ShadowPairs returns what a shadow slot would have sent.
func (s *Store) ShadowPairs(ctx context.Context, key scout.SlotKey) (pairs scout.PackedPairs, err error) {
	err = s.db.GetContext(ctx, (*[]byte)(&pairs), `SELECT pairs FROM shadow_slots WHERE day = ? AND name = ?`, key.Date.String(), key.Name)
	return pairs, sqldb.NotFound(err, fmt.Sprintf("shadow slot %s", key))
}

// ShadowMails returns a shadow slot's mails to those of the candidates that wanted accepts, in no order and with no scores.
func (s *Store) ShadowMails(ctx context.Context, shadow *scout.ShadowSlot, wanted func(scout.CandidateNum) bool) ([]SlotMail, error) {
	pairs, err := s.ShadowPairs(ctx, shadow.SlotKey)
	jobs := map[scout.CandidateNum][]scout.ScoredJob{}
	for job, candidates := range pairs.Jobs() {
		for candidate := range candidates.All() {
			if wanted(candidate) {
				jobs[candidate] = append(jobs[candidate], scout.ScoredJob{Job: job})
			}
		}
	}
	slot, mails := &scout.Slot{SlotKey: shadow.SlotKey, Run: shadow.Run}, make([]SlotMail, 0, len(jobs))
	for candidate, jobs := range jobs {
		mails = append(mails, SlotMail{slot, Delivery{Candidate: candidate, State: scout.Shadowed, MailedOn: shadow.Date, Jobs: jobs}})
	}
	return mails, err
}

// shadowServed returns whom the trial's slots of a date have mailed, for those who take one mail a day.
func (s *Store) shadowServed(ctx context.Context, date scout.Date) (map[scout.CandidateNum]bool, error) {
	if !s.db.Shadow {
		return nil, nil
	}
	blocks, err := history.Query(ctx, s.db, "shadow_slots", `WHERE day = ?`, date.String())
	served := map[scout.CandidateNum]bool{}
	for _, block := range blocks {
		for _, candidates := range block.Pairs.Jobs() {
			for candidate := range candidates.All() {
				served[candidate] = true
			}
		}
	}
	return served, err
}
