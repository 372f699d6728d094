package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

const mailFields = `candidate, address, state, cause, claim, jobs, spares, doubted, dropped, attempts,
	next_attempt_at, candidate_revision, revision, bounce`

// LockMails reads a slot's mails to some candidates, in a transaction.
func (s *Store) LockMails(
	ctx context.Context, slot *scout.Slot, candidates []scout.CandidateNum,
) (map[scout.CandidateNum]*Mail, error) {
	rows, err := s.readMails(ctx, slot, candidates, `FOR UPDATE`)
	mails := make(map[scout.CandidateNum]*Mail, len(rows))
	for i := range rows {
		mails[rows[i].Candidate] = rows[i].edited(false)
	}
	return mails, err
}

// PeekMails reads a slot's mails to some candidates, and locks nothing.
func (s *Store) PeekMails(ctx context.Context, slot *scout.Slot, candidates []scout.CandidateNum) ([]Mail, error) {
	return s.readMails(ctx, slot, candidates, ``)
}

func (s *Store) readMails(
	ctx context.Context, slot *scout.Slot, candidates []scout.CandidateNum, lock string,
) ([]Mail, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	return sqldb.Select[Mail](ctx, s.db, `SELECT `+mailFields+` FROM deliveries FORCE INDEX (PRIMARY)
		WHERE slot_id = ? AND candidate IN (?) `+lock, slot.ID, candidates)
}

// Untried reports a mail that is as its plan wrote it. Every claim gives a mail a revision.
func (m *Mail) Untried() bool { return m.State == scout.Pending && m.Revision == 0 }

// Unlocked returns a copy that can be changed and saved as if LockMails had read it, which spares that query. The mail
// must be untried, or claimed by the caller: all that happens to such a row changes its state or its revision, and
// SaveMails then returns ErrMailChanged. The exception is an erasure, which empties a claimed row. So the copy of a
// claimed mail may only be settled as sent, which moves no count.
func (m *Mail) Unlocked() *Mail { return m.edited(true) }

func (m *Mail) edited(unlocked bool) *Mail {
	m.stored = nil
	c := *m
	c.Jobs, c.Spares, c.Doubted = slices.Clone(m.Jobs), slices.Clone(m.Spares), slices.Clone(m.Doubted)
	c.Changed, c.ChangeID, c.MailedOn = false, scout.Opt[int64]{}, scout.Opt[scout.Date]{}
	c.stored, c.unlocked = m, unlocked
	return &c
}

// ErrMailChanged reports that an Unlocked mail was out of date. The transaction must be undone.
var ErrMailChanged = errors.New("a mail has changed since it was read")

// transition is what some mails have in common. They mostly get the same values, which makes for a short statement.
type transition struct {
	from, to scout.DeliveryState
	claim    string
	revision int64
	unlocked bool
}

// SaveMails writes those of the mails that are Changed. The caller holds the ledger's lock.
func (s *Store) SaveMails(ctx context.Context, slot *scout.Slot, mails map[scout.CandidateNum]*Mail) error {
	groups := map[transition]*sqldb.RowUpdates{}
	for _, candidate := range slices.Sorted(maps.Keys(mails)) {
		if m := mails[candidate]; m.Changed {
			t := transition{m.stored.State, m.State, m.stored.Claim, m.stored.Revision, m.unlocked}
			groups[t] = cmp.Or(groups[t], new(sqldb.RowUpdates))
			m.addChanges(groups[t])
		}
	}
	for t, updates := range groups {
		where := sqldb.Stmt(`slot_id = ? AND state = ? AND claim = ? AND revision = ?`,
			slot.ID, string(t.from), t.claim, t.revision)
		changedAll, err := updates.Write(ctx, s.db, "deliveries", "candidate", where)
		if err != nil {
			return err
		}
		if t.unlocked && !changedAll {
			return ErrMailChanged
		}
	}
	return nil
}

func (m *Mail) addChanges(updates *sqldb.RowUpdates) {
	was := m.stored
	set := func(changed bool, column string, value any) {
		if changed {
			updates.Set(m.Candidate, column, value)
		}
	}
	set(true, "state", string(m.State))
	set(true, "change_id", sqldb.OptValue(m.ChangeID))
	set(m.MailedOn.Valid, "mailed_on", m.MailedOn.V.String())
	sentence, cause := reasonColumns(m.Reason)
	set(true, "reason", sentence)
	set(true, "cause", cause)
	set(m.Claim != was.Claim, "claim", m.Claim)
	set(!slices.Equal(m.Jobs, was.Jobs), "jobs", sqldb.PackShortlist(m.Jobs))
	set(!slices.Equal(m.Spares, was.Spares), "spares", sqldb.PackShortlist(m.Spares))
	set(!slices.Equal(m.Doubted, was.Doubted), "doubted", sqldb.PackShortlist(m.Doubted))
	set(!bytes.Equal(m.Dropped, was.Dropped), "dropped", m.Dropped)
	set(m.Attempts != was.Attempts, "attempts", m.Attempts)
	set(m.NextAttempt != was.NextAttempt, "next_attempt_at", sqldb.TimeValue(time.Time(m.NextAttempt)))
	set(m.CandidateRevision != was.CandidateRevision, "candidate_revision", m.CandidateRevision)
	set(m.Revision != was.Revision, "revision", m.Revision)
	set(m.Bounce != was.Bounce, "bounce", string(m.Bounce))
}
