package ledger

import (
	"context"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Counters are what a claim must know before it reads any mail. One query gives them all.
type Counters struct {
	// Now is MySQL's time, on which all workers agree.
	Now time.Time `db:"now"`
	// RateSpentTo is the time up to which all workers together have spent the send rate.
	RateSpentTo sqldb.TimeColumn `db:"rate_spent_to"`
	Revision    int64            `db:"revision"`
	// HistoryImported reports that mail history was imported after the revision that was asked about.
	HistoryImported bool `db:"history_imported"`
	// Restored reports a database that awaits reconciling.
	Restored bool `db:"restored"`
	// Changes counts the slot's transactions that changed what it has mailed.
	Changes        int64 `db:"changes"`
	LastChangeID   int64 `db:"last_change_id"`
	RolloutVersion int64 `db:"rollout_version"`
	// MailsOfDate is counted only if there is a daily cap.
	MailsOfDate int `db:"mails_of_date"`
}

// Counters reads a slot's counters. The caller holds the ledger's lock, and knows the imported history up to
// historyRevision.
func (s *Store) Counters(ctx context.Context, slot *scout.Slot, historyRevision int64) (c Counters, err error) {
	err = s.db.GetContext(ctx, &c, `SELECT NOW(6) AS now, l.rate_spent_to, r.current AS revision,
		EXISTS (SELECT 1 FROM history_blocks FORCE INDEX (by_revision) WHERE revision > ? AND slot_id IS NULL)
			AS history_imported,
		i.lost_marker IS NOT NULL AS restored, s.changes, `+lastChange+` AS last_change_id,
		o.version AS rollout_version, IF(o.daily_cap IS NULL, 0, `+mailsOfDate+`) AS mails_of_date
		FROM ledger l, revisions r, installation i, rollout o, slots s
		WHERE l.id = 1 AND r.id = 1 AND i.id = 1 AND o.id = 1 AND s.id = ?`,
		historyRevision, slot.Date.String(), slot.ID)
	return c, err
}

// SpendRate records the time up to which the send rate is spent.
func (s *Store) SpendRate(ctx context.Context, to time.Time) error {
	return sqldb.ExecIn(ctx, s.db, `UPDATE ledger SET rate_spent_to = ? WHERE id = 1`, to)
}

// AddUsage adds a transaction's changes to the counts of the slot, and to those of its jobs and their companies.
func (s *Store) AddUsage(ctx context.Context, slot *scout.Slot, change policy.Usage) error {
	if err := s.countJobMails(ctx, slot.Date, change.Jobs); err != nil {
		return err
	}
	if err := s.countCompanyMails(ctx, slot.Date, change.Jobs); err != nil {
		return err
	}
	return UpdateSlot(ctx, s.db, slot, `changes = changes + 1, reached = reached + ?`, change.Mails)
}

// UnfoldedSlots returns the ids of the slots whose mail the history of a revision may lack. Usually there is none but
// the one that is sending, and so the ledger's length does not matter to a claim.
func (s *Store) UnfoldedSlots(ctx context.Context, revision int64) ([]int64, error) {
	return sqldb.Select[int64](ctx, s.db,
		`SELECT id FROM slots WHERE changes <> folded_changes OR folded_revision > ?`, revision)
}

// PastMails returns, by candidate, what some slots have mailed to some candidates, or may have.
func (s *Store) PastMails(
	ctx context.Context, slots []int64, candidates []scout.CandidateNum,
) (map[scout.CandidateNum][]policy.PastMail, error) {
	if len(slots) == 0 || len(candidates) == 0 {
		return nil, nil
	}
	past := map[scout.CandidateNum][]policy.PastMail{}
	err := eachCounted(ctx, s.db, func(day scout.Date, pair scout.Pair) {
		past[pair.Candidate] = append(past[pair.Candidate], policy.PastMail{Job: pair.Job, Day: day})
	}, `slot_id IN (?) AND candidate IN (?)`, slots, candidates)
	return past, err
}

// eachCounted visits the pairs that some rows of deliveries have mailed, or may have. It may repeat one.
func eachCounted(
	ctx context.Context, db *sqldb.DB, visit func(scout.Date, scout.Pair), where string, args ...any,
) error {
	type mail struct {
		Day       sqldb.DateColumn   `db:"day"`
		Candidate scout.CandidateNum `db:"candidate"`
		Jobs      sqldb.JobsColumn   `db:"jobs"`
	}
	return sqldb.Each(ctx, db, func(m mail) {
		for _, job := range m.Jobs {
			visit(scout.Date(m.Day), scout.Pair{Job: job.Job, Candidate: m.Candidate})
		}
	}, `SELECT `+mailedOn+` AS day, candidate, `+countedJobs+` AS jobs
		FROM deliveries d FORCE INDEX (PRIMARY) WHERE `+where, args...)
}
