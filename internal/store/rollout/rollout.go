package rollout

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// Rollout returns what operators have set about who is mailed. In a warm-up, the daily cap is the first day's.
func (s *Store) Rollout(ctx context.Context) (*scout.Rollout, error) {
	var row struct {
		Version   int64            `db:"version"`
		Shadow    int64            `db:"shadow"`
		Allowlist sqldb.ListColumn `db:"allowlist"`
		Listed    bool             `db:"cohort_list"`
		Share     scout.Share      `db:"cohort_share"`
		DailyCap  sql.Null[int]    `db:"daily_cap"`
		CapGrowth scout.Share      `db:"cap_growth"`
	}
	err := s.db.GetContext(ctx, &row,
		`SELECT version, shadow, allowlist, cohort_list, cohort_share, daily_cap, cap_growth FROM rollout WHERE id = 1`)
	if err != nil {
		return nil, err
	}
	employers, err := companies.Limits(ctx, s.db)
	return &scout.Rollout{
		Version: row.Version, Shadow: row.Shadow, Allowlist: scout.Allowlist(row.Allowlist),
		Listed: row.Listed, Share: row.Share, Employers: employers,
		DailyCap: scout.Opt[int](row.DailyCap), CapGrowth: row.CapGrowth,
	}, err
}

// RolloutOn returns the rollout with the daily cap of a date.
func (s *Store) RolloutOn(ctx context.Context, date scout.Date) (*scout.Rollout, error) {
	r, err := s.Rollout(ctx)
	if err != nil || r.CapGrowth == 0 {
		return r, err
	}
	var busiest int
	err = s.db.GetContext(ctx, &busiest, `SELECT COALESCE(MAX(mails), 0) FROM (
		SELECT SUM(s.reached) AS mails FROM rollout o JOIN slots s ON s.id > o.cap_after_slot
		WHERE s.date < ? GROUP BY s.date) days`, date.String())
	r.DailyCap.V = policy.WarmUpCap(r.DailyCap.V, r.CapGrowth, busiest)
	return r, err
}

// rolloutEdit reports whether it has changed anything.
type rolloutEdit func(*sqldb.DB) (bool, error)

// change edits the rollout under the ledger's lock, so that no later claim misses the edit. action and object are
// for the audit log. An edit that changes nothing gives scout.ErrUnchanged.
func (s *Store) change(ctx context.Context, by audit.Staff, action, object string, edit rolloutEdit) error {
	return s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		if changed, err := edit(tx); err != nil || !changed {
			return cmp.Or(err, scout.ErrUnchanged)
		}
		if _, err := tx.ExecContext(ctx, `UPDATE rollout SET version = version + 1 WHERE id = 1`); err != nil {
			return err
		}
		return audit.Add(ctx, tx, by, action, scout.Subject{}, object)
	})
}

// execute returns an edit that is one statement.
func execute(ctx context.Context, statement string, args ...any) rolloutEdit {
	return func(tx *sqldb.DB) (bool, error) { return sqldb.Changes(ctx, tx, statement, args...) }
}

// setEmployerLimit returns an edit of one column of a company's limits.
func setEmployerLimit[V any](ctx context.Context, company, column string, value V) rolloutEdit {
	return func(tx *sqldb.DB) (bool, error) {
		_, err := tx.ExecContext(ctx, `INSERT INTO employer_limits (company_id) VALUES (?)
			ON DUPLICATE KEY UPDATE company_id = company_id`, company)
		if err != nil {
			return false, err
		}
		return sqldb.Changes(ctx, tx, `UPDATE employer_limits SET `+column+` = ? WHERE company_id = ?`, value, company)
	}
}

func limitText(limit scout.Opt[int]) string {
	if !limit.Valid {
		return "none"
	}
	return strconv.Itoa(limit.V)
}

// SetAllowlist replaces the allowlist. An empty one lifts it.
func (s *Store) SetAllowlist(ctx context.Context, by audit.Staff, list scout.Allowlist) error {
	edit := execute(ctx, `UPDATE rollout SET allowlist = ? WHERE id = 1`, sqldb.ListValue(list))
	return s.change(ctx, by, "allowlist", strings.Join(list, " "), edit)
}

// SetDailyCap limits the mails of a date, over all its slots, or lifts the limit. It ends a warm-up.
func (s *Store) SetDailyCap(ctx context.Context, by audit.Staff, mails scout.Opt[int]) error {
	edit := execute(ctx, `UPDATE rollout SET daily_cap = ?, cap_growth = 0 WHERE id = 1`, sqldb.OptValue(mails))
	return s.change(ctx, by, "daily-cap", limitText(mails), edit)
}

// StartWarmUp sets a daily cap that grows with the mail that is sent from now on.
func (s *Store) StartWarmUp(ctx context.Context, by audit.Staff, first int, growth scout.Share) error {
	edit := execute(ctx, `UPDATE rollout SET daily_cap = ?, cap_growth = ?,
		cap_after_slot = (SELECT COALESCE(MAX(id), 0) FROM slots WHERE reached > 0) WHERE id = 1`, first, growth)
	return s.change(ctx, by, "daily-cap", fmt.Sprintf("%d +%s", first, growth), edit)
}

// SetCohortShare makes the cohort a share of all addresses.
func (s *Store) SetCohortShare(ctx context.Context, by audit.Staff, share scout.Share) error {
	edit := func(tx *sqldb.DB) (bool, error) { return setCohort(ctx, tx, nil, share) }
	return s.change(ctx, by, "cohort", share.String(), edit)
}

// SetCohortList makes the cohort some candidates, who need not be known yet, and all who share their addresses.
func (s *Store) SetCohortList(ctx context.Context, by audit.Staff, ids []string) error {
	edit := func(tx *sqldb.DB) (bool, error) { return setCohort(ctx, tx, ids, 0) }
	return s.change(ctx, by, "cohort", fmt.Sprintf("a list of %d", len(ids)), edit)
}

func setCohort(ctx context.Context, tx *sqldb.DB, ids []string, share scout.Share) (changed bool, err error) {
	changed, err = sqldb.Changes(ctx, tx,
		`UPDATE rollout SET cohort_list = ?, cohort_share = ? WHERE id = 1`, len(ids) > 0, share)
	if err != nil {
		return false, err
	}
	if ids, err = notForgotten(ctx, tx, ids); err != nil {
		return false, err
	}
	before, err := sqldb.Select[string](ctx, tx, `SELECT candidate_id FROM cohort_members`)
	slices.Sort(before)
	if err != nil || slices.Equal(before, slices.Compact(slices.Sorted(slices.Values(ids)))) {
		return changed, err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM cohort_members`); err != nil {
		return false, err
	}
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO cohort_members (candidate_id)`,
		`AS new ON DUPLICATE KEY UPDATE candidate_id = new.candidate_id`)
	for _, id := range ids {
		insert.Add(id)
	}
	return true, insert.Flush()
}

func notForgotten(ctx context.Context, tx *sqldb.DB, ids []string) (left []string, err error) {
	subjects := make([]scout.Subject, len(ids))
	for i, id := range ids {
		subjects[i].CandidateID = id
	}
	subjects, err = forgotten.WithoutIfKeyed(ctx, tx, subjects)
	for _, who := range subjects {
		if who.CandidateID != "" {
			left = append(left, who.CandidateID)
		}
	}
	return left, err
}

// SetEmployerStopped stops a company and those below it from reaching anyone, or lifts the company's own stop.
func (s *Store) SetEmployerStopped(ctx context.Context, by audit.Staff, company string, stopped bool) error {
	action := "resume-employer"
	if stopped {
		action = "stop-employer"
	}
	return s.change(ctx, by, action, company, setEmployerLimit(ctx, company, "stopped", stopped))
}

// SetEmployerQuota limits the mails of a date that carry one of a company's jobs, or lifts the limit.
func (s *Store) SetEmployerQuota(ctx context.Context, by audit.Staff, company string, mails scout.Opt[int]) error {
	edit := setEmployerLimit(ctx, company, "daily_quota", sqldb.OptValue(mails))
	return s.change(ctx, by, "employer-quota", company+" "+limitText(mails), edit)
}

// Cohort returns the current candidates whom the cohort and the allowlist let us mail, in order of id.
func (s *Store) Cohort(ctx context.Context) (cohort []scout.Subject, err error) {
	r, err := s.Rollout(ctx)
	if err != nil {
		return nil, err
	}
	type candidate struct {
		ID      string `db:"id"`
		Address string `db:"address"`
		Listed  bool   `db:"listed"`
	}
	err = sqldb.Each(ctx, s.db, func(c candidate) {
		if !policy.Outside(r, c.Address, c.Listed).Given() {
			cohort = append(cohort, scout.Subject{CandidateID: c.ID, Address: c.Address})
		}
	}, `SELECT id, address, ? AND EXISTS (SELECT 1 FROM candidates c
			STRAIGHT_JOIN cohort_members m ON m.candidate_id = c.id WHERE c.address = own.address) AS listed
		FROM candidates own WHERE revision IS NOT NULL ORDER BY id`, r.Listed)
	return cohort, err
}

// Listed returns which of some addresses belong to a candidate on the cohort's list. If the cohort is not a list,
// it makes no query.
func (s *Store) Listed(ctx context.Context, r *scout.Rollout, addresses []string) (map[string]bool, error) {
	if !r.Listed || len(addresses) == 0 {
		return nil, nil
	}
	found, err := sqldb.Select[string](ctx, s.db, `SELECT c.address FROM candidates c FORCE INDEX (by_address)
		STRAIGHT_JOIN cohort_members m ON m.candidate_id = c.id WHERE c.address IN (?)`, addresses)
	listed := map[string]bool{}
	for _, address := range found {
		listed[address] = true
	}
	return listed, err
}
