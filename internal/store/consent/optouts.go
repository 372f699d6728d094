package consent

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Source says by which way an opt-out or block came in.
type Source string

// The sources, besides imports.
const (
	FromPage    Source = "page"
	FromReport  Source = "report"
	FromWebhook Source = "webhook"
	FromRelay   Source = "relay"
	fromSupport Source = "support"
)

// household is everyone whom a subject covers. Neither list is ever empty, so both can stand in an IN (?).
type household struct {
	Ids, Addresses []string
}

// covering selects, given a household's two lists, the rows of a table of subjects that bear on it.
const covering = `(candidate_id IN (?) OR address IN (?))`

func HouseholdOf(ctx context.Context, db *sqldb.DB, who scout.Subject) (household, error) {
	h := household{Ids: []string{sqldb.Nobody}, Addresses: []string{who.Address}}
	current, err := records.CurrentAddresses(ctx, db, []string{who.CandidateID})
	if err != nil {
		return h, err
	}
	if address := current[who.CandidateID]; address != "" {
		h.Addresses = append(h.Addresses, address)
	}
	if h.Addresses = slices.DeleteFunc(h.Addresses, func(address string) bool { return address == "" }); len(h.Addresses) == 0 {
		h.Addresses = []string{sqldb.Nobody}
	}
	if who.CandidateID != "" {
		h.Ids = append(h.Ids, who.CandidateID)
	}
	err = sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var id string
		err := rows.Scan(&id)
		h.Ids = append(h.Ids, id)
		return err
	}, `SELECT id FROM candidates WHERE address IN (?)`, h.Addresses)
	return h, err
}

// Unsubscribe stops all mail to the subject, until they consent again.
func (s *Store) Unsubscribe(ctx context.Context, who scout.Subject, source Source) error {
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, next int64) (bool, error) { return unsubscribe(ctx, tx, next, who, source) })
}

func unsubscribe(ctx context.Context, tx *sqldb.DB, next int64, who scout.Subject, source Source) (bool, error) {
	h, err := HouseholdOf(ctx, tx, who)
	if err != nil {
		return false, err
	}
	var at, consented time.Time
	if err := sqldb.EachRowIn(ctx, tx, func(rows *sqlx.Rows) error { return rows.Scan(&at, (*sqldb.TimeColumn)(&consented)) },
		`SELECT NOW(6), MAX(v.consented_at) FROM candidates c STRAIGHT_JOIN candidate_versions v ON v.num = c.num WHERE c.id IN (?)`, h.Ids); err != nil {
		return false, err
	}
	// Consent that is stored already came first, even if the platform's clock is ahead of MySQL's.
	if consented.After(at) {
		at = consented
	}
	// A repeat must count as the later request, since consent given in between may not be imported yet.
	// Moving a row that no stored consent postdates changes no run's input, and repeats add no rows.
	// A row that has copies stays, because its time is how an undo finds them.
	movable, err := sqldb.Column[int64](ctx, tx, `SELECT seq FROM optouts o
		WHERE candidate_id = ? AND address = ? AND reason = 'unsubscribe' AND source = ? AND until_revision = ?
		AND at >= COALESCE(?, at)
		AND NOT EXISTS (SELECT 1 FROM optouts c WHERE `+copyOf+`)
		ORDER BY at DESC LIMIT 1`, who.CandidateID, who.Address, source, sqldb.StillCurrent, sqldb.TimeValue(consented))
	if err != nil {
		return false, err
	}
	if len(movable) > 0 {
		return false, sqldb.ExecIn(ctx, tx, `UPDATE optouts SET at = GREATEST(at, ?) WHERE seq = ?`, at, movable[0])
	}
	return sqldb.Changes(ctx, tx, `INSERT INTO optouts (candidate_id, address, reason, at, source, revision) VALUES (?, ?, 'unsubscribe', ?, ?, ?)
		ON DUPLICATE KEY UPDATE seq = seq`, who.CandidateID, who.Address, at, source, next)
}

// Suppress stops all mail after a bounce or a complaint, until staff lift it. A bounce is about the
// address alone, so that a candidate who gives a working one is mailed again.
func (s *Store) Suppress(ctx context.Context, who scout.Subject, reason scout.OptOutReason, source Source) error {
	if reason == scout.Bounce {
		who.CandidateID = ""
	}
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, next int64) (bool, error) {
		return sqldb.Changes(ctx, tx, `INSERT INTO optouts (candidate_id, address, reason, at, source, revision) SELECT ?, ?, ?, NOW(6), ?, ? FROM DUAL
			WHERE NOT EXISTS (SELECT 1 FROM optouts WHERE candidate_id = ? AND address = ? AND reason = ? AND until_revision = ?)`,
			who.CandidateID, who.Address, reason, source, next, who.CandidateID, who.Address, reason, sqldb.StillCurrent)
	})
}

// Block keeps a company, and every company below it, from the subject until the block is lifted.
func (s *Store) Block(ctx context.Context, who scout.Subject, companyID string, source Source) error {
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, next int64) (bool, error) { return block(ctx, tx, next, who, companyID, source) })
}

func block(ctx context.Context, tx *sqldb.DB, next int64, who scout.Subject, companyID string, source Source) (bool, error) {
	// Exclusions are keyed by candidate, so a block for an address is one for each who has it.
	candidates, key := `id = ?`, who.CandidateID
	if key == "" {
		candidates, key = `address = ?`, who.Address
	}
	var known bool
	if err := tx.GetContext(ctx, &known, `SELECT EXISTS (SELECT 1 FROM candidates WHERE `+candidates+`)`, key); err != nil {
		return false, err
	}
	if !known {
		return false, fmt.Errorf("a candidate to block the company for: %w", sqldb.ErrNotFound)
	}
	if err := companies.NoteBlocks(ctx, tx, []string{companyID}); err != nil {
		return false, err
	}
	return sqldb.Changes(ctx, tx, `INSERT INTO exclusions (candidate_id, address, job_id, company_id, reason, at, source, revision)
		SELECT id, ?, '', ?, 'blocked', NOW(6), ?, ? FROM candidates WHERE `+candidates+` ON DUPLICATE KEY UPDATE seq = seq`,
		who.Address, companyID, source, next, key)
}
