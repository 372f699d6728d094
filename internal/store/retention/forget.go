package retention

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/kept"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/results"
	"scoutmail/internal/store/sqldb"
)

// placeholder takes the place of a forgotten id and address. No real one starts with a space.
func placeholder(num scout.CandidateNum) string { return fmt.Sprintf(" (forgotten %d)", num) }

// subjectTables hold rows about a candidate's id, an address or both.
var subjectTables = []string{"optouts", "exclusions", "mail_choices", "holds"}

// reportTables hold what the relay and other servers have said about a mail.
var reportTables = []string{"mail_reports", "relay_ids"}

// aboutPerson takes an id and addresses, and selects the rows of such a table that are about that person and no
// other id.
const aboutPerson = `(candidate_id = ? OR candidate_id = '' AND address IN (?))`

// person is all the names under which a candidate is stored.
type person struct {
	num scout.CandidateNum
	id  string
	// addresses ends with one that nobody has, so that it can stand in an IN (?).
	addresses []string
}

// personOf finds an id. One that only opt-outs, exclusions or the cohort name has the number 0.
func personOf(ctx context.Context, db *sqldb.DB, id string) (person, error) {
	p := person{id: id}
	err := db.GetContext(ctx, &p.num, `SELECT num FROM candidates WHERE id = ?`, id)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return p, err
	}
	emails, err := storedEmails(ctx, db, p)
	if err != nil {
		return p, err
	}
	if id == "" || p.num == 0 && len(emails) == 0 {
		return p, fmt.Errorf("candidate %q: %w", id, sqldb.ErrNotFound)
	}
	mistaken, err := records.MistakenAddresses(ctx, db, p.num)
	for _, email := range emails {
		address := scout.Address(email)
		if email != "" && email != placeholder(p.num) && !slices.Contains(mistaken, address) {
			p.addresses = append(p.addresses, address)
		}
	}
	p.addresses = append(p.addresses, sqldb.NoMatch)
	return p, err
}

// storedEmails returns every address that is stored with a person's number or id. It has "" if a row names them
// without one.
func storedEmails(ctx context.Context, db *sqldb.DB, p person) ([]string, error) {
	query := `SELECT email FROM candidate_versions WHERE num = ?
		UNION SELECT email FROM consents WHERE num = ?
		UNION SELECT address FROM deliveries WHERE slot_id IN (SELECT id FROM slots) AND candidate = ?
		UNION SELECT address FROM audit_log WHERE candidate_id = ?
		UNION SELECT '' FROM cohort_members WHERE candidate_id = ?`
	args := []any{p.num, p.num, p.num, p.id, p.id}
	for _, table := range subjectTables {
		query += ` UNION SELECT address FROM ` + table + ` WHERE candidate_id = ?`
		args = append(args, p.id)
	}
	return sqldb.Select[string](ctx, db, query, args...)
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
		f = Forgetting{Candidate: known[id]}
		if err != nil || f.Candidate != 0 {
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
		if err := markForgotten(ctx, tx, p, next); err != nil {
			return false, err
		}
		err = audit.Add(ctx, tx, audit.Staff{Actor: actor}, "forget", scout.Subject{}, fmt.Sprint("number ", p.num))
		if err != nil {
			return false, err
		}
		f.Sharers, err = sqldb.Select[string](ctx, tx,
			`SELECT id FROM candidates WHERE address IN (?) AND num <> ? ORDER BY id`, p.addresses, p.num)
		return true, err
	})
	return f, err
}

// markForgotten stores the hashes of a person's id and addresses, retires their record, and requests the erasure.
func markForgotten(ctx context.Context, tx *sqldb.DB, p person, revision int64) error {
	digests := sqldb.NewBulk(ctx, tx, `INSERT INTO forgotten (digest, candidate)`,
		`ON DUPLICATE KEY UPDATE digest = digest`)
	digests.Add(forgotten.IDDigest(p.id), p.num)
	for _, address := range p.addresses[:len(p.addresses)-1] {
		digests.Add(forgotten.AddressDigest(address), p.num)
	}
	// A bounce of an old mail is reported under the placeholder.
	digests.Add(forgotten.IDDigest(placeholder(p.num)), p.num)
	digests.Add(forgotten.AddressDigest(placeholder(p.num)), p.num)
	if err := digests.Flush(); err != nil {
		return err
	}
	return sqldb.ExecAll(ctx, tx,
		sqldb.Stmt(`INSERT INTO candidates (num, id) VALUES (?, ?) ON DUPLICATE KEY UPDATE revision = NULL`,
			p.num, p.id),
		sqldb.Stmt(`UPDATE candidate_versions SET until_revision = ? WHERE num = ? AND until_revision = ?`,
			revision, p.num, sqldb.StillCurrent),
		sqldb.Stmt(`INSERT INTO erasures (candidate, requested_at) VALUES (?, NOW(6))`, p.num))
}

// Unerased returns those who are forgotten and whose data may not be all gone.
func (s *Store) Unerased(ctx context.Context) ([]scout.CandidateNum, error) {
	return sqldb.Select[scout.CandidateNum](ctx, s.db,
		`SELECT candidate FROM erasures WHERE finished_at IS NULL ORDER BY candidate`)
}

// FinishErasure records that no store holds the candidate any more.
func (s *Store) FinishErasure(ctx context.Context, num scout.CandidateNum) error {
	_, err := s.db.ExecContext(ctx,
		`UPDATE erasures SET finished_at = NOW(6) WHERE candidate = ? AND finished_at IS NULL`, num)
	return err
}

// EraseRecords removes a forgotten candidate from all but the runs. No match may be running.
func (s *Store) EraseRecords(ctx context.Context, num scout.CandidateNum) error {
	// What is not in the totals yet could never be counted afterwards.
	if err := results.New(s.db).Update(ctx); err != nil {
		return err
	}
	if err := s.eraseNames(ctx, num); err != nil {
		return err
	}
	if err := s.eraseMails(ctx, num); err != nil {
		return err
	}
	if err := ledger.New(s.db).EraseDecisions(ctx, num); err != nil {
		return err
	}
	return history.WithTrial(s.db).Erase(ctx, num)
}

// eraseMails leaves only each mail's state. A mail in flight keeps its claim, so that its result is still counted.
func (s *Store) eraseMails(ctx context.Context, num scout.CandidateNum) error {
	return s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		slots, err := sqldb.Select[int64](ctx, tx, `SELECT id FROM slots`)
		if err != nil {
			return err
		}
		for _, table := range reportTables {
			erase := `DELETE FROM ` + table + ` WHERE slot_id IN (?) AND candidate = ?`
			if err := sqldb.ExecIn(ctx, tx, erase, append(slots, 0), num); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM participants WHERE candidate = ?`, num); err != nil {
			return err
		}
		why := reason.Of(reason.Forgotten)
		return sqldb.ExecIn(ctx, tx, `UPDATE deliveries SET address = ?, jobs = '', spares = '', doubted = '',
			spread = '', dropped = NULL, candidate_revision = 0, state = IF(state = 'pending', 'suppressed', state),
			reason = IF(state = 'sent', '', ?), cause = IF(state = 'sent', '', ?)
			WHERE slot_id IN (?) AND candidate = ?`, placeholder(num), why.String(), why, append(slots, 0), num)
	})
}

// eraseNames is one transaction, because the id is how the rest is found.
func (s *Store) eraseNames(ctx context.Context, num scout.CandidateNum) error {
	id, err := records.New(s.db).CandidateID(ctx, num)
	if err != nil || id == placeholder(num) {
		return err
	}
	return s.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
		p, err := personOf(ctx, tx, id)
		if err != nil {
			return false, err
		}
		blocks, err := companies.StoredBlocks(ctx, tx, `WHERE num = ?`, `WHERE `+aboutPerson, num, id, p.addresses)
		if err != nil {
			return false, err
		}
		statements := []sqldb.Statement{
			sqldb.Stmt(`DELETE FROM candidate_versions WHERE num = ?`, num),
			kept.DeleteNaming(p.addresses),
			sqldb.Stmt(`DELETE FROM consents WHERE num = ?`, num),
			sqldb.Stmt(`DELETE FROM outcomes WHERE candidate = ?`, num),
			sqldb.Stmt(`DELETE FROM link_visits WHERE candidate = ?`, num),
			sqldb.Stmt(`DELETE m FROM rollout r STRAIGHT_JOIN shadow_slots s STRAIGHT_JOIN shadow_mails m
				ON m.trial = r.shadow AND m.slot_id = s.id AND m.candidate = ?`, num),
			sqldb.Stmt(`DELETE FROM cohort_members WHERE candidate_id = ?`, id),
			sqldb.Stmt(`UPDATE audit_log SET candidate_id = '', address = '', object = '', note = ''
				WHERE `+aboutPerson, id, p.addresses),
			sqldb.Stmt(`UPDATE candidates SET id = ?, address = '' WHERE num = ?`, placeholder(num), num),
		}
		for _, table := range subjectTables {
			statements = append(statements, sqldb.Stmt(`DELETE FROM `+table+` WHERE `+aboutPerson, id, p.addresses))
		}
		return true, sqldb.ExecAll(ctx, tx, append(statements, companies.DropUnusedBlocks(blocks))...)
	})
}
