package history

import (
	"context"
	"maps"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Source says where the mail of a monthly count came from. The counts are kept apart from the pairs, so that neither
// pruning nor forgetting a person gives a quota back.
type Source string

// The sources of mail.
const (
	FromLedger Source = "ledger"
	FromImport Source = "import"
	FromTrial  Source = "trial"
)

var sourceOfTable = map[string]Source{realTable: FromImport, trialTable: FromTrial}

// AddToMonth adds each job's mails of a day to the count of the day's month.
func AddToMonth(ctx context.Context, tx *sqldb.DB, source Source, day scout.Date, mails map[scout.JobNum]int) error {
	count := sqldb.NewBulk(ctx, tx, `INSERT INTO job_months (month, source, job, mails)`,
		`AS new ON DUPLICATE KEY UPDATE mails = job_months.mails + new.mails`)
	month := day.Month().First().String()
	for _, job := range slices.Sorted(maps.Keys(mails)) {
		count.Add(month, string(source), job, mails[job])
	}
	return count.Flush()
}

// NotePruning must come before the blocks from before a day are deleted.
func (s *Store) NotePruning(ctx context.Context, before scout.Date) error {
	return sqldb.ExecIn(ctx, s.db, `UPDATE installation SET history_pruned_to = COALESCE((SELECT MAX(day)
		FROM history_blocks WHERE day > history_pruned_to AND day < ? AND slot_id IS NULL), history_pruned_to)
		WHERE id = 1`, before.String())
}

// countImported leaves out a day whose imported mail has been pruned. A feed may list that mail again, and nothing is
// left to show that it has been counted.
func countImported(ctx context.Context, tx *sqldb.DB, day scout.Date, pairs []scout.Pair) error {
	var pruned bool
	err := tx.GetContext(ctx, &pruned, `SELECT history_pruned_to >= ? FROM installation WHERE id = 1`, day.String())
	if err != nil || pruned {
		return err
	}
	return AddToMonth(ctx, tx, FromImport, day, CountByJob(scout.PackPairs(pairs)))
}

// CountByJob counts the pairs of each job.
func CountByJob(pairs scout.PackedPairs) map[scout.JobNum]int {
	mails := map[scout.JobNum]int{}
	for job, candidates := range pairs.Jobs() {
		for range candidates.All() {
			mails[job]++
		}
	}
	return mails
}

// JobUses counts the mails of a date and of its month that the real ledger does not count.
func (s *Store) JobUses(ctx context.Context, revision int64, date scout.Date) (map[scout.JobNum]scout.QuotaUse, error) {
	ofDate, err := s.ImportedMails(ctx, revision, date, date)
	if err != nil {
		return nil, err
	}
	uses := map[scout.JobNum]scout.QuotaUse{}
	for job, mails := range ofDate {
		uses[job] = scout.QuotaUse{Day: mails}
	}
	type count struct {
		Job   scout.JobNum `db:"job"`
		Mails int          `db:"mails"`
	}
	add := func(c count) { uses[c.Job] = uses[c.Job].Plus(scout.QuotaUse{Month: c.Mails}) }
	for _, table := range s.tables {
		const query = `SELECT job, mails FROM job_months WHERE month = ? AND source = ?`
		err := sqldb.Each(ctx, s.db, add, query, date.Month().First().String(), string(sourceOfTable[table]))
		if err != nil {
			return nil, err
		}
	}
	return uses, nil
}

// QuotaUses is JobUses with the sums of the jobs' companies. History may be imported before its jobs, so a mail
// counts for the company that its job has now.
func (s *Store) QuotaUses(ctx context.Context, revision int64, date scout.Date) (_ scout.QuotaUses, err error) {
	uses := scout.NewQuotaUses()
	if uses.Jobs, err = s.JobUses(ctx, revision, date); err != nil {
		return uses, err
	}
	employers, err := records.EmployersOf(ctx, s.db, slices.Sorted(maps.Keys(uses.Jobs)))
	for job, company := range employers {
		uses.Companies[company] = uses.Companies[company].Plus(uses.Jobs[job])
	}
	return uses, err
}

// Months lists the months that have real or imported mail, in order.
func (s *Store) Months(ctx context.Context) (months []scout.Month, err error) {
	type row struct {
		Month  sqldb.DateColumn `db:"month"`
		Source Source           `db:"source"`
	}
	// With no WHERE, MySQL skips through the primary key.
	err = sqldb.Each(ctx, s.db, func(r row) {
		if r.Source != FromTrial {
			months = append(months, scout.Month(r.Month))
		}
	}, `SELECT DISTINCT month, source FROM job_months ORDER BY month`)
	return slices.Compact(months), err
}

// FillMonths is a migration: it counts the imported history and the trial's mail that are stored.
func (s *Store) FillMonths(ctx context.Context) error {
	if err := sqldb.ExecIn(ctx, s.db, `DELETE FROM job_months WHERE source <> ?`, string(FromLedger)); err != nil {
		return err
	}
	for table, source := range sourceOfTable {
		if err := s.fillMonthsFrom(ctx, table, source); err != nil {
			return err
		}
	}
	return nil
}

// fillMonthsFrom lists the blocks itself, since later migrations add columns that Blocks reads.
func (s *Store) fillMonthsFrom(ctx context.Context, table string, source Source) error {
	type block struct {
		ID  int64            `db:"id"`
		Day sqldb.DateColumn `db:"day"`
	}
	blocks, err := sqldb.Select[block](ctx, s.db,
		`SELECT id, day FROM `+table+` WHERE slot_id IS NULL AND until_revision = ?`, sqldb.StillCurrent)
	if err != nil {
		return err
	}
	for _, b := range blocks {
		pairs, err := s.Read(ctx, Block{table: table, id: b.ID})
		if err != nil {
			return err
		}
		if err := AddToMonth(ctx, s.db, source, scout.Date(b.Day), CountByJob(pairs)); err != nil {
			return err
		}
	}
	return nil
}
