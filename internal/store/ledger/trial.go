package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/sqldb"
)

// ErrStalePlan reports that another slot of the trial was saved while this one was being planned.
var ErrStalePlan = errors.New("another shadow slot was planned meanwhile")

// trialLedger is a shadow trial's ledger: a row a slot, in a table that no sender reads. It counts real mail too.
type trialLedger struct {
	real   *Store
	db     *sqldb.DB
	number int64
}

func (t *trialLedger) History() *history.Store { return history.WithTrial(t.db) }

// CooldownDate may be in the future, since a trial sends nothing.
func (t *trialLedger) CooldownDate(date, _ scout.Date) scout.Date { return date }

// MailDay may be in the past too, so a trial can play through weeks in an hour.
func (t *trialLedger) MailDay(date, _ scout.Date) scout.Date { return date }

func (t *trialLedger) MailCount(ctx context.Context, date scout.Date) (mails int, err error) {
	const query = `SELECT ` + mailsOfDate + ` + COALESCE(SUM(mails), 0) FROM shadow_slots WHERE day = ?`
	err = t.db.GetContext(ctx, &mails, query, date.String(), date.String())
	return mails, err
}

func (t *trialLedger) RevisionBy(ctx context.Context, date scout.Date) (int64, error) {
	var own int64
	const query = `SELECT COALESCE(MAX(revision), 0) FROM shadow_slots WHERE day <= ?`
	if err := t.db.GetContext(ctx, &own, query, date.String()); err != nil {
		return 0, err
	}
	others, err := t.real.RevisionBy(ctx, date)
	return max(own, others), err
}

// SavePlan counts every mail that is not barred as delivered on the slot's date.
func (t *trialLedger) SavePlan(ctx context.Context, key scout.SlotKey, plan *Plan) error {
	return t.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		var state struct {
			Current bool `db:"current"`
			Saved   bool `db:"saved"`
			Stale   bool `db:"stale"`
		}
		err := tx.GetContext(ctx, &state, `SELECT shadow = ? AS current,
			EXISTS (SELECT 1 FROM shadow_slots WHERE day = ? AND name = ?) AS saved,
			EXISTS (SELECT 1 FROM shadow_slots WHERE revision > ?) AS stale FROM rollout WHERE id = 1`,
			t.number, key.Date.String(), key.Name, plan.Revision)
		switch {
		case err != nil:
			return false, err
		case !state.Current:
			return false, ErrTrialEnded
		case state.Saved:
			return false, nil
		case state.Stale:
			return false, ErrStalePlan
		}
		gone, err := forgotten.Between(ctx, tx, 0, math.MaxUint32)
		if err != nil {
			return false, err
		}
		if err := insertDecisions(ctx, tx, t.number, key, plan.Decisions); err != nil {
			return false, err
		}
		if part := plan.Experiment; part != nil {
			if err := experiments.New(tx).Enrol(ctx, part, part.Participants); err != nil {
				return false, err
			}
		}
		mails, pairs := packMails(plan.Mails, gone)
		if err := history.AddToMonth(ctx, tx, history.FromTrial, key.Date, history.CountByJob(pairs)); err != nil {
			return false, err
		}
		if _, err := tx.ExecContext(ctx, `
			INSERT INTO shadow_slots (day, name, revision, run_id, mails, not_due, note,
				format, pairs, recipients, newest_job)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, `+history.NewestJob+`)`,
			key.Date.String(), key.Name, next, plan.Run.ID, mails, plan.NotDue, plan.Hold,
			history.Format, pairs, history.PackRecipients(pairs)); err != nil {
			return false, err
		}
		return true, t.insertMails(ctx, tx, key, plan, gone)
	})
}

func packMails(planned []*scout.PlannedMail, gone map[scout.CandidateNum]bool) (mails int, packed []byte) {
	var pairs []scout.Pair
	for _, mail := range planned {
		if mail.Barred.Given() || gone[mail.Candidate] {
			continue
		}
		mails++
		for _, job := range mail.Jobs {
			pairs = append(pairs, scout.Pair{Job: job.Job, Candidate: mail.Candidate})
		}
	}
	slices.SortFunc(pairs, scout.Pair.Compare)
	// A nil slice would be written as NULL.
	return mails, append([]byte{}, scout.PackPairs(pairs)...)
}

func (t *trialLedger) PlannedSlots(ctx context.Context) (slots []*scout.Slot, err error) {
	shadows, err := t.real.ShadowSlots(ctx)
	for _, shadow := range shadows {
		slots = append(slots, &scout.Slot{SlotKey: shadow.SlotKey, State: scout.SlotFinished, Run: shadow.Run})
	}
	return slots, err
}

// Mails gives jobs in no order and with no scores.
func (t *trialLedger) Mails(ctx context.Context, slot *scout.Slot, nums []scout.CandidateNum) ([]Delivery, error) {
	wanted := map[scout.CandidateNum]bool{}
	for _, num := range nums {
		wanted[num] = true
	}
	pairs, err := t.real.ShadowPairs(ctx, slot.SlotKey)
	jobs := map[scout.CandidateNum][]scout.ScoredJob{}
	for pair := range history.UnpackPairs(pairs) {
		if nums == nil || wanted[pair.Candidate] {
			jobs[pair.Candidate] = append(jobs[pair.Candidate], scout.ScoredJob{Job: pair.Job})
		}
	}
	mails := make([]Delivery, 0, len(jobs))
	for candidate, jobs := range jobs {
		mails = append(mails, Delivery{Candidate: candidate, State: scout.Shadowed, MailedOn: slot.Date, Jobs: jobs})
	}
	return mails, err
}

func (t *trialLedger) Decisions(ctx context.Context, key scout.SlotKey, nums []scout.CandidateNum) (Decided, error) {
	return readDecisions(ctx, t.db, t.number, key, nums)
}

func (s *Store) queryShadow(ctx context.Context, where string, args ...any) (slots []*scout.ShadowSlot, err error) {
	type row struct {
		Day    sqldb.DateColumn `db:"day"`
		Name   string           `db:"name"`
		Run    scout.RunID      `db:"run_id"`
		Mails  int              `db:"mails"`
		NotDue int              `db:"not_due"`
		Note   reason.Reason    `db:"note"`
	}
	rows, err := sqldb.Select[row](ctx, s.db,
		`SELECT day, name, run_id, mails, not_due, note FROM shadow_slots `+where, args...)
	for _, r := range rows {
		key := scout.SlotKey{Date: scout.Date(r.Day), Name: r.Name}
		slots = append(slots, &scout.ShadowSlot{
			SlotKey: key, Run: r.Run, Mails: r.Mails, NotDue: r.NotDue, Note: r.Note,
		})
	}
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
func (s *Store) ShadowPairs(ctx context.Context, key scout.SlotKey) (scout.PackedPairs, error) {
	var row history.StoredPairs
	err := s.db.GetContext(ctx, &row, `SELECT format, pairs FROM shadow_slots WHERE day = ? AND name = ?`,
		key.Date.String(), key.Name)
	if err != nil {
		return nil, sqldb.NotFound(err, fmt.Sprintf("shadow slot %s", key))
	}
	return row.Pairs()
}
