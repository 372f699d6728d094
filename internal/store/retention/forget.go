package retention

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// standIn takes the place of a forgotten id and address. No real one starts with a space.
func standIn(num scout.CandidateNum) string { return fmt.Sprintf(" (forgotten %d)", num) }

// subjectTables hold rows about a candidate's id, an address or both.
var subjectTables = []string{"optouts", "exclusions", "daily_limits", "holds"}

// theirs selects, given an id and addresses, the rows of such a table that are about that person and no other id.
const theirs = `(candidate_id = ? OR candidate_id = '' AND address IN (?))`

// person is all the names under which a candidate is stored.
type person struct {
	num scout.CandidateNum
	id  string
	// addresses ends with one that nobody has, so that it can stand in an IN (?).
	addresses []string
}

// personOf finds an id. One that only opt-outs, exclusions or the cohort name has the number 0.
func personOf(ctx context.Context, db *sqldb.DB, id string) (person, error) {
	p, named := person{id: id}, false
	if err := sqlx.GetContext(ctx, db, &p.num, `SELECT num FROM candidates WHERE id = ?`, id); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return p, err
	}
	mistaken, err := records.MistakenAddresses(ctx, db, p.num)
	if err != nil {
		return p, err
	}
	query := `SELECT email FROM candidate_versions WHERE num = ? UNION SELECT email FROM consents WHERE num = ?
		UNION SELECT address FROM deliveries WHERE slot_id IN (SELECT id FROM slots) AND candidate = ?
		UNION SELECT address FROM audit_log WHERE candidate_id = ? UNION SELECT '' FROM cohort_members WHERE candidate_id = ?`
	args := []any{p.num, p.num, p.num, id, id}
	for _, table := range subjectTables {
		query, args = query+` UNION SELECT address FROM `+table+` WHERE candidate_id = ?`, append(args, id)
	}
	err = sqldb.EachRow(ctx, db, func(rows *sqlx.Rows) error {
		var email string
		err := rows.Scan(&email)
		if named = true; email != "" && email != standIn(p.num) && !slices.Contains(mistaken, scout.Address(email)) {
			p.addresses = append(p.addresses, scout.Address(email))
		}
		return err
	}, query, args...)
	if err == nil && (id == "" || p.num == 0 && !named) {
		err = fmt.Errorf("candidate %q: %w", id, sqldb.ErrNotFound)
	}
	p.addresses = append(p.addresses, sqldb.Nobody)
	return p, err
}

// Forgetting is an accepted request to forget someone.
type Forgetting struct {
	Candidate scout.CandidateNum
	// Sharers are the ids of other candidates who have one of the person's addresses.
	Sharers []string
}

// BeginForgetting stops all mail to a candidate and all imports of them, and leaves their data for an erasure
// to remove. It changes nothing that a running match reads.
func (s *Store) BeginForgetting(ctx context.Context, actor, id string) (f Forgetting, err error) {
	err = s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		known, err := forgotten.NumbersOf(ctx, tx, []string{id})
		if f = (Forgetting{Candidate: known[id]}); err != nil || f.Candidate != 0 {
			return false, err
		}
		p, err := personOf(ctx, tx, id)
		if err == nil && p.num == 0 {
			p.num, err = records.LastNum(ctx, tx, "candidates")
			p.num++
		}
		if err != nil {
			return false, err
		}
		f.Candidate = p.num
		digests := sqldb.NewBulk(ctx, tx, `INSERT INTO forgotten (digest, candidate)`, `ON DUPLICATE KEY UPDATE digest = digest`)
		// A bounce of an old mail is reported under the stand-in.
		for _, name := range []string{id, standIn(p.num)} {
			digests.Add(forgotten.IDDigest(name), p.num)
		}
		for _, address := range append(slices.Clone(p.addresses[:len(p.addresses)-1]), standIn(p.num)) {
			digests.Add(forgotten.AddressDigest(address), p.num)
		}
		if err := digests.Flush(); err != nil {
			return false, err
		}
		if err := sqldb.ExecAll(ctx, tx,
			sqldb.Stmt(`INSERT INTO candidates (num, id) VALUES (?, ?) ON DUPLICATE KEY UPDATE revision = NULL`, p.num, id),
			sqldb.Stmt(`UPDATE candidate_versions SET until_revision = ? WHERE num = ? AND until_revision = ?`, next, p.num, sqldb.StillCurrent),
			sqldb.Stmt(`INSERT INTO erasures (candidate, requested_at) VALUES (?, NOW(6))`, p.num),
		); err != nil {
			return false, err
		}
		if err := audit.Add(ctx, tx, audit.Staff{Actor: actor}, "forget", scout.Subject{}, fmt.Sprint("number ", p.num)); err != nil {
			return false, err
		}
		f.Sharers, err = sqldb.Column[string](ctx, tx, `SELECT id FROM candidates WHERE address IN (?) AND num <> ? ORDER BY id`, p.addresses, p.num)
		return true, err
	})
	return f, err
}

// Unerased returns those who are forgotten and whose data may not be all gone.
func (s *Store) Unerased(ctx context.Context) ([]scout.CandidateNum, error) {
	return sqldb.Column[scout.CandidateNum](ctx, s.db, `SELECT candidate FROM erasures WHERE finished_at IS NULL ORDER BY candidate`)
}

// FinishErasure records that no store holds the candidate any more.
func (s *Store) FinishErasure(ctx context.Context, num scout.CandidateNum) error {
	_, err := s.db.ExecContext(ctx, `UPDATE erasures SET finished_at = NOW(6) WHERE candidate = ? AND finished_at IS NULL`, num)
	return err
}

// EraseRecords removes a forgotten candidate from all but the runs. No match may be running.
func (s *Store) EraseRecords(ctx context.Context, num scout.CandidateNum) error {
	if err := s.eraseNames(ctx, num); err != nil {
		return err
	}
	// A mail in flight keeps its claim, so that its result is still counted.
	if err := s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		slots, err := sqldb.Column[int64](ctx, tx, `SELECT id FROM slots`)
		if err != nil {
			return err
		}
		why := reason.Of(reason.Forgotten)
		return sqldb.ExecIn(ctx, tx, `UPDATE deliveries SET address = ?, jobs = '', spares = '', doubted = '',
			spread = '', dropped = NULL, candidate_revision = 0,
			state = IF(state = 'pending', 'suppressed', state), reason = IF(state = 'sent', '', ?), cause = IF(state = 'sent', '', ?)
			WHERE slot_id IN (?) AND candidate = ?`, standIn(num), why.String(), why, append(slots, 0), num)
	}); err != nil {
		return err
	}
	if err := ledger.New(s.db).EraseDecisions(ctx, num); err != nil {
		return err
	}
	return history.WithTrial(s.db).Erase(ctx, num)
}

// eraseNames is one transaction, because the id is how the rest is found.
func (s *Store) eraseNames(ctx context.Context, num scout.CandidateNum) error {
	id, err := records.New(s.db).CandidateID(ctx, num)
	if err != nil || id == standIn(num) {
		return err
	}
	return s.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
		p, err := personOf(ctx, tx, id)
		if err != nil {
			return false, err
		}
		blocks, err := companies.StoredBlocks(ctx, tx, `WHERE num = ?`, `WHERE `+theirs, num, id, p.addresses)
		if err != nil {
			return false, err
		}
		statements := []sqldb.Statement{
			sqldb.Stmt(`DELETE FROM candidate_versions WHERE num = ?`, num),
			sqldb.Stmt(`DELETE FROM consents WHERE num = ?`, num),
			sqldb.Stmt(`DELETE FROM cohort_members WHERE candidate_id = ?`, id),
			sqldb.Stmt(`UPDATE audit_log SET candidate_id = '', address = '', object = '', note = '' WHERE `+theirs, id, p.addresses),
			sqldb.Stmt(`UPDATE candidates SET id = ?, address = '' WHERE num = ?`, standIn(num), num),
		}
		for _, table := range subjectTables {
			statements = append(statements, sqldb.Stmt(`DELETE FROM `+table+` WHERE `+theirs, id, p.addresses))
		}
		return true, sqldb.ExecAll(ctx, tx, append(statements, companies.DropUnusedBlocks(blocks))...)
	})
}
