package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Stamp changes whenever a record, a refusal, a choice, an outcome or the rollout does.
type Stamp struct {
	Revision int64 `db:"current"`
	// Turns counts the transactions that have held the revision lock.
	Turns int64 `db:"turns"`
	// Queued counts the unsubscribes that wait for that lock.
	Queued         int64 `db:"queued"`
	RolloutVersion int64 `db:"rollout_version"`
}

// Counters are what a claim must know before it reads any mail. One query gives them all.
type Counters struct {
	Stamp
	Slot     *scout.Slot `db:"-"`
	Deferred Deferred    `db:"deferred"`
	// OthersUnfolded reports that UnfoldedSlots would name another slot, as of this one's plan.
	OthersUnfolded bool `db:"others_unfolded"`
	// Now is MySQL's time, on which all workers agree.
	Now time.Time `db:"now"`
	// RateSpentTo is the time up to which all workers together have spent the send rate.
	RateSpentTo sqldb.TimeColumn `db:"rate_spent_to"`
	// HistoryImported reports that mail history was imported after the revision that was asked about.
	HistoryImported bool `db:"history_imported"`
	// Restored reports a database that awaits reconciling.
	Restored bool `db:"restored"`
	// Changes counts the slot's transactions that changed what it has mailed.
	Changes      int64 `db:"changes"`
	LastChangeID int64 `db:"last_change_id"`
	// MailsOfDate is counted only if there is a daily cap.
	MailsOfDate int `db:"mails_of_date"`
}

// Counters reads a slot and its counters. The caller knows the imported history up to historyRevision.
func (s *Store) Counters(ctx context.Context, key scout.SlotKey, historyRevision int64) (Counters, error) {
	var row struct {
		Counters
		slotRow
	}
	err := s.db.GetContext(ctx, &row, `SELECT `+slotFields+`, changes, NOW(6) AS now, l.rate_spent_to, r.current,
		EXISTS (SELECT 1 FROM history_blocks FORCE INDEX (by_revision) WHERE revision > ? AND slot_id IS NULL)
			AS history_imported,
		EXISTS (SELECT 1 FROM slots other WHERE id <> slots.id AND (`+unfoldedAt("slots.revision")+`))
			AS others_unfolded,
		i.lost_marker IS NOT NULL AS restored, `+lastChange+` AS last_change_id,
		o.version AS rollout_version, IF(o.daily_cap IS NULL, 0, `+mailsOfDate+`) AS mails_of_date,
		r.turns, (SELECT COUNT(*) FROM queued_unsubscribes) AS queued, d.at AS "deferred.at",
		COALESCE(d.revision, 0) AS "deferred.revision", COALESCE(d.rollout_version, 0) AS "deferred.rollout_version"
		FROM ledger l, revisions r, installation i, rollout o, slots
		LEFT JOIN deferred_counts d ON d.seq = (SELECT MIN(seq) FROM deferred_counts)
		WHERE l.id = 1 AND r.id = 1 AND i.id = 1 AND o.id = 1 AND date = ? AND name = ?`,
		historyRevision, key.Date.String(), key.Date.String(), key.Name)
	if err != nil {
		return Counters{}, sqldb.NotFound(err, "slot "+key.String())
	}
	row.Slot = row.slot()
	return row.Counters, row.checkFormat()
}

// SpendRate records the time up to which the send rate is spent.
func (s *Store) SpendRate(ctx context.Context, to time.Time) error {
	return sqldb.ExecIn(ctx, s.db, `UPDATE ledger SET rate_spent_to = ? WHERE id = 1`, to)
}

// AddUsage adds a transaction's changes to the counts of the slot, and to those of its jobs and their companies.
func (s *Store) AddUsage(ctx context.Context, slot *scout.Slot, change policy.Usage) error {
	// Each mail counts for the company that its job has now.
	employers, err := records.EmployersOf(ctx, s.db, slices.Collect(maps.Keys(change.Jobs)))
	if err != nil {
		return err
	}
	var counts []JobCount
	for job, mails := range change.Jobs {
		counts = append(counts, JobCount{Job: job, Company: employers[job], Mails: mails})
	}
	if err := s.addCounts(ctx, slot.Date, counts); err != nil {
		return err
	}
	return UpdateSlot(ctx, s.db, slot, `changes = changes + 1, reached = reached + ?`, change.Mails)
}

// UnfoldedSlots returns the ids of the slots whose mail the history of a revision may lack. Usually there is none but
// the one that is sending, and so the ledger's length does not matter to a claim.
func (s *Store) UnfoldedSlots(ctx context.Context, revision int64) ([]int64, error) {
	return sqldb.Select[int64](ctx, s.db, `SELECT id FROM slots WHERE `+unfoldedAt("?"), revision)
}

func unfoldedAt(revision string) string {
	return `changes <> folded_changes OR folded_revision > ` + revision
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
