package consent

import (
	"context"
	"fmt"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// Source says by which way an opt-out or block came in.
type Source string

// The sources.
const (
	FromPage    Source = "page"
	FromReport  Source = "report"
	FromWebhook Source = "webhook"
	FromRelay   Source = "relay"
	fromSupport Source = "support"
	fromImport  Source = "import"
	// fromList marks an imported opt-out that had no time, and was given the time of its import.
	fromList Source = "list"
)

// latestConsent returns MySQL's time, and the latest stored consent of anyone whom the subject covers.
func latestConsent(ctx context.Context, db *sqldb.DB, who scout.Subject) (now, consented time.Time, err error) {
	covered, err := CoverageOf(ctx, db, who)
	if err != nil {
		return now, consented, err
	}
	type times struct {
		Now       time.Time        `db:"now"`
		Consented sqldb.TimeColumn `db:"consented_at"`
	}
	rows, err := sqldb.Select[times](ctx, db, `SELECT NOW(6) AS now, MAX(v.consented_at) AS consented_at
		FROM candidates c STRAIGHT_JOIN candidate_versions v ON v.num = c.num WHERE c.id IN (?)`, covered.IDs)
	if err != nil {
		return now, consented, err
	}
	return rows[0].Now, time.Time(rows[0].Consented), nil
}

// unsubscribeTime returns the time of an unsubscribe that is asked for now.
func unsubscribeTime(ctx context.Context, db *sqldb.DB, who scout.Subject) (time.Time, error) {
	now, consented, err := latestConsent(ctx, db, who)
	// Consent that is stored already came first, even if the platform's clock is ahead of MySQL's.
	if consented.After(now) {
		return consented, err
	}
	return now, err
}

func unsubscribe(
	ctx context.Context, tx *sqldb.DB, next int64, who scout.Subject, source Source, at time.Time,
) (bool, error) {
	_, consented, err := latestConsent(ctx, tx, who)
	if err != nil {
		return false, err
	}
	// A repeated request must count from now, because consent given in between may not be imported yet. If no
	// stored consent is later than the earlier row, that row is moved forward: no run's input changes, and repeats
	// add no rows. A row that has copies is not moved, because an undo finds the copies by its time.
	movable, err := sqldb.Select[int64](ctx, tx, `SELECT seq FROM optouts o
		WHERE candidate_id = ? AND address = ? AND reason = 'unsubscribe' AND source = ? AND until_revision = ?
		AND at >= COALESCE(?, at)
		AND NOT EXISTS (SELECT 1 FROM optouts c WHERE `+copyOf+`)
		ORDER BY at DESC LIMIT 1`,
		who.CandidateID, who.Address, source, sqldb.StillCurrent, sqldb.TimeValue(consented))
	if err != nil {
		return false, err
	}
	if len(movable) > 0 {
		return false, sqldb.ExecIn(ctx, tx, `UPDATE optouts SET at = GREATEST(at, ?) WHERE seq = ?`, at, movable[0])
	}
	return sqldb.Changes(ctx, tx, `INSERT INTO optouts (candidate_id, address, reason, at, source, revision)
		VALUES (?, ?, 'unsubscribe', ?, ?, ?) ON DUPLICATE KEY UPDATE seq = seq`,
		who.CandidateID, who.Address, at, source, next)
}

// Suppress stops all mail after a bounce or a complaint, until staff lift it.
func (s *Store) Suppress(ctx context.Context, who scout.Subject, reason scout.OptOutReason, source Source) error {
	who = scout.OptOut{Subject: who, Reason: reason}.About()
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, next int64) (bool, error) {
		return sqldb.Changes(ctx, tx, `INSERT INTO optouts (candidate_id, address, reason, at, source, revision)
			SELECT ?, ?, ?, NOW(6), ?, ? FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM optouts
				WHERE candidate_id = ? AND address = ? AND reason = ? AND until_revision = ?)`,
			who.CandidateID, who.Address, reason, source, next,
			who.CandidateID, who.Address, reason, sqldb.StillCurrent)
	})
}

// Block keeps a company, and every company below it, from the subject until the block is lifted.
func (s *Store) Block(ctx context.Context, who scout.Subject, companyID string, source Source) error {
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, next int64) (bool, error) {
		return block(ctx, tx, next, who, companyID, source)
	})
}

func block(
	ctx context.Context, tx *sqldb.DB, next int64, who scout.Subject, companyID string, source Source,
) (bool, error) {
	// Exclusions are keyed by candidate, so a block for an address becomes a row for each candidate who has it.
	candidates, key := `id = ?`, who.CandidateID
	if key == "" {
		candidates, key = `address = ?`, who.Address
	}
	var known bool
	err := tx.GetContext(ctx, &known, `SELECT EXISTS (SELECT 1 FROM candidates WHERE `+candidates+`)`, key)
	if err != nil {
		return false, err
	}
	if !known {
		return false, fmt.Errorf("a candidate to block the company for: %w", sqldb.ErrNotFound)
	}
	if err := companies.NoteBlocks(ctx, tx, []string{companyID}); err != nil {
		return false, err
	}
	return sqldb.Changes(ctx, tx, `INSERT INTO exclusions
		(candidate_id, address, job_id, company_id, reason, at, source, revision)
		SELECT id, ?, '', ?, 'blocked', NOW(6), ?, ? FROM candidates WHERE `+candidates+`
		ON DUPLICATE KEY UPDATE seq = seq`, who.Address, companyID, source, next, key)
}
