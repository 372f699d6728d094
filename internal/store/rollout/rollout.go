package rollout

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// Rollout returns what operators have set about who is mailed.
func (s *Store) Rollout(ctx context.Context) (*scout.Rollout, error) { return Load(ctx, s.db) }

func Load(ctx context.Context, db *sqldb.DB) (*scout.Rollout, error) {
	r := &scout.Rollout{Employers: map[string]scout.EmployerLimit{}}
	if err := db.QueryRowxContext(ctx, `SELECT version, shadow, allowlist, cohort_list, cohort_share, daily_cap FROM rollout WHERE id = 1`).
		Scan(&r.Version, &r.Shadow, (*sqldb.ListColumn)(&r.Allowlist), &r.Listed, &r.Share, sqldb.OptColumn(&r.DailyCap)); err != nil {
		return nil, err
	}
	return r, sqldb.EachRow(ctx, db, func(rows *sqlx.Rows) error {
		var (
			company string
			limit   scout.EmployerLimit
		)
		err := rows.Scan(&company, &limit.Stopped, sqldb.OptColumn(&limit.DailyQuota))
		r.Employers[company] = limit
		return err
	}, `SELECT company_id, stopped, daily_quota FROM employer_limits WHERE stopped OR daily_quota IS NOT NULL`)
}

// steer changes the rollout under the ledger's lock, so that no claim after it misses the change.
func (s *Store) steer(ctx context.Context, by audit.Staff, action, object string, change func(*sqldb.DB) error) error {
	return s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		if err := audit.Add(ctx, tx, by, action, scout.Subject{}, object); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE rollout SET version = version + 1 WHERE id = 1`); err != nil {
			return err
		}
		return change(tx)
	})
}

func (s *Store) steerBy(ctx context.Context, by audit.Staff, action, object, statement string, args ...any) error {
	return s.steer(ctx, by, action, object, func(tx *sqldb.DB) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

func limitText(limit scout.Opt[int]) string {
	if !limit.Valid {
		return "none"
	}
	return strconv.Itoa(limit.V)
}

// SetAllowlist replaces the allowlist. An empty one lifts it.
func (s *Store) SetAllowlist(ctx context.Context, by audit.Staff, list scout.Allowlist) error {
	return s.steerBy(ctx, by, "allowlist", strings.Join(list, " "), `UPDATE rollout SET allowlist = ? WHERE id = 1`, sqldb.ListValue(list))
}

// SetDailyCap limits the mails of a date, over all its slots, or lifts the limit.
func (s *Store) SetDailyCap(ctx context.Context, by audit.Staff, mails scout.Opt[int]) error {
	return s.steerBy(ctx, by, "daily-cap", limitText(mails), `UPDATE rollout SET daily_cap = ? WHERE id = 1`, sqldb.OptValue(mails))
}

// SetCohortShare makes the cohort a share of all addresses.
func (s *Store) SetCohortShare(ctx context.Context, by audit.Staff, share scout.Share) error {
	return s.steer(ctx, by, "cohort", share.String(), func(tx *sqldb.DB) error { return setCohort(ctx, tx, nil, share) })
}

// SetCohortList makes the cohort some candidates, who need not be known yet, and all who share their addresses.
func (s *Store) SetCohortList(ctx context.Context, by audit.Staff, ids []string) error {
	return s.steer(ctx, by, "cohort", fmt.Sprintf("a list of %d", len(ids)), func(tx *sqldb.DB) error { return setCohort(ctx, tx, ids, 0) })
}

func setCohort(ctx context.Context, tx *sqldb.DB, ids []string, share scout.Share) error {
	if _, err := tx.ExecContext(ctx, `UPDATE rollout SET cohort_list = ?, cohort_share = ? WHERE id = 1`, len(ids) > 0, share); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM cohort_members`); err != nil {
		return err
	}
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO cohort_members (candidate_id)`, `AS new ON DUPLICATE KEY UPDATE candidate_id = new.candidate_id`)
	for _, id := range ids {
		insert.Add(id)
	}
	return insert.Flush()
}

// SetEmployerStopped stops a company and those below it from reaching anyone, or lifts the company's own stop.
func (s *Store) SetEmployerStopped(ctx context.Context, by audit.Staff, company string, stopped bool) error {
	action := "resume-employer"
	if stopped {
		action = "stop-employer"
	}
	return s.steerBy(ctx, by, action, company,
		`INSERT INTO employer_limits (company_id, stopped) VALUES (?, ?) AS new ON DUPLICATE KEY UPDATE stopped = new.stopped`, company, stopped)
}

// SetEmployerQuota limits the mails of a date that carry a job of a company's, or lifts the limit.
func (s *Store) SetEmployerQuota(ctx context.Context, by audit.Staff, company string, mails scout.Opt[int]) error {
	return s.steerBy(ctx, by, "employer-quota", company+" "+limitText(mails),
		`INSERT INTO employer_limits (company_id, daily_quota) VALUES (?, ?) AS new ON DUPLICATE KEY UPDATE daily_quota = new.daily_quota`,
		company, sqldb.OptValue(mails))
}

// Cohort returns the current candidates whom the cohort and the allowlist let us mail, in order of id.
func (s *Store) Cohort(ctx context.Context) (cohort []scout.Subject, err error) {
	r, err := s.Rollout(ctx)
	if err != nil {
		return nil, err
	}
	err = sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			who    scout.Subject
			listed bool
		)
		err := rows.Scan(&who.CandidateID, &who.Address, &listed)
		if !policy.Outside(r, who.Address, listed).Given() {
			cohort = append(cohort, who)
		}
		return err
	}, `SELECT id, address, ? AND EXISTS (SELECT 1 FROM candidates c STRAIGHT_JOIN cohort_members m ON m.candidate_id = c.id
		WHERE c.address = own.address) FROM candidates own WHERE revision IS NOT NULL ORDER BY id`, r.Listed)
	return cohort, err
}

// Listed returns those of some addresses that someone on the cohort's list has. Only a listed cohort costs a query.
func (s *Store) Listed(ctx context.Context, r *scout.Rollout, addresses []string) (map[string]bool, error) {
	if !r.Listed || len(addresses) == 0 {
		return nil, nil
	}
	found, err := sqldb.Column[string](ctx, s.db, `SELECT c.address FROM candidates c FORCE INDEX (by_address)
		STRAIGHT_JOIN cohort_members m ON m.candidate_id = c.id WHERE c.address IN (?)`, addresses)
	listed := map[string]bool{}
	for _, address := range found {
		listed[address] = true
	}
	return listed, err
}
