package results

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Query selects mail.
type Query struct {
	// Trial is the number of a shadow trial, or 0 for real mail.
	Trial int64
	// From and To are the first and last day of mailing. Either may be missing.
	From, To scout.Opt[scout.Date]
	// Company is empty for all.
	Company string
}

// ParseQuery reads the dates and the company of a query. Any of them may be empty.
func ParseQuery(from, to, company string) (q Query, err error) {
	q.Company = strings.TrimSpace(company)
	if q.From, err = parseOptionalDate(from); err != nil {
		return q, err
	}
	if q.To, err = parseOptionalDate(to); err == nil && q.From.Valid && q.To.Valid && q.To.V < q.From.V {
		err = errors.New("the period ends before it starts")
	}
	return q, err
}

func parseOptionalDate(text string) (scout.Opt[scout.Date], error) {
	if text == "" {
		return scout.Opt[scout.Date]{}, nil
	}
	date, err := scout.ParseDate(text)
	return scout.Some(date), err
}

// within narrows some days to those of the query.
func (q Query) within(first, last scout.Date) (from, to scout.Date) {
	if q.From.Valid {
		first = max(first, q.From.V)
	}
	if q.To.Valid {
		last = min(last, q.To.V)
	}
	return first, last
}

// Row is the results of one day, job or other key.
type Row struct {
	Key string
	Counts
	// Job is set in a row by job.
	Job scout.JobNum
}

// Report is the results of the mail that a query selects, as of the latest Update.
type Report struct {
	Whole Counts
	// Days has the days that had mail, in order.
	Days []Day

	store  *Store
	totals totals
}

// Day is the results of one day's mail.
type Day struct {
	Date scout.Date
	Counts
}

// MailedDays returns the first and last day that a ledger has totals for. If it has none, last is before first.
func (s *Store) MailedDays(ctx context.Context, trial int64) (first, last scout.Date, err error) {
	const query = `SELECT day FROM result_totals WHERE trial = ? AND span = 1 ORDER BY day `
	ends, err := sqldb.Select[sqldb.DateColumn](ctx, s.db,
		`(`+query+`LIMIT 1) UNION ALL (`+query+`DESC LIMIT 1) ORDER BY day`, trial, trial)
	if err != nil || len(ends) < 2 {
		return 1, 0, err
	}
	return scout.Date(ends[0]), scout.Date(ends[1]), nil
}

// Report reads the totals that a query selects.
func (s *Store) Report(ctx context.Context, q Query) (*Report, error) {
	report := &Report{store: s}
	first, last, err := s.MailedDays(ctx, q.Trial)
	from, to := q.within(first, last)
	if err != nil || to < from {
		return report, err
	}
	var days []string
	for day := from; day <= to; day++ {
		days = append(days, day.String())
	}
	if err := s.eachTotal(ctx, q, `NULL`, 1, days, func(day scout.Date, packed packedTotals) error {
		var t totals
		err := t.add(packed)
		report.Days = append(report.Days, Day{day, t.whole})
		return err
	}); err != nil {
		return nil, err
	}
	for span, firstDays := range cover(from, to) {
		add := func(_ scout.Date, packed packedTotals) error { return report.totals.add(packed) }
		if err := s.eachTotal(ctx, q, `parts`, span, firstDays, add); err != nil {
			return nil, err
		}
	}
	report.Whole = report.totals.whole
	return report, nil
}

// cover returns, by span, the first days of the fewest stored periods that make up some days.
func cover(from, to scout.Date) map[int][]string {
	periods := map[int][]string{}
	for day := from; day <= to; {
		span := 1
		if day%longSpan == 0 && day+longSpan-1 <= to {
			span = longSpan
		}
		periods[span] = append(periods[span], day.String())
		day += scout.Date(span)
	}
	return periods
}

// eachTotal visits some rows of totals in order of day. parts is the column's name, or NULL to leave it unread.
func (s *Store) eachTotal(
	ctx context.Context, q Query, parts string, span int, days []string, visit func(scout.Date, packedTotals) error,
) error {
	type row struct {
		Day sqldb.DateColumn `db:"day"`
		packedTotals
	}
	var failure error
	err := sqldb.Each(ctx, s.db, func(r row) { failure = cmp.Or(failure, visit(scout.Date(r.Day), r.packedTotals)) },
		`SELECT day, format, whole, `+parts+` AS parts FROM result_totals
		WHERE trial = ? AND span = ? AND day IN (?) AND company_id = ? ORDER BY day`, q.Trial, span, days, q.Company)
	return cmp.Or(err, failure)
}

// Rows returns all of the report's rows by a dimension, in the order of their keys.
func (r *Report) Rows(ctx context.Context, by Dimension) ([]Row, error) {
	if by == ByDay {
		rows := make([]Row, len(r.Days))
		for i, day := range r.Days {
			rows[i] = Row{Key: day.Date.String(), Counts: day.Counts}
		}
		return rows, nil
	}
	rows := make([]Row, 0, len(r.totals.by(by)))
	for _, p := range r.totals.by(by) {
		rows = append(rows, Row{Key: p.key, Counts: p.Counts})
	}
	err := r.name(ctx, by, rows)
	slices.SortFunc(rows, func(a, b Row) int {
		if by == ByPlace || by == ByScore {
			// A shorter number is a smaller one.
			return cmp.Or(len(a.Key)-len(b.Key), strings.Compare(a.Key, b.Key))
		}
		return strings.Compare(a.Key, b.Key)
	})
	return rows, err
}

// Best returns the jobs or companies that did best, and how many there are in all.
func (r *Report) Best(ctx context.Context, by Dimension, most int) (best []Row, all int, err error) {
	for _, p := range r.totals.by(by) {
		row := Row{Key: p.key, Counts: p.Counts}
		if len(best) < most || better(row, best[most-1]) < 0 {
			i, _ := slices.BinarySearchFunc(best, row, better)
			best = slices.Insert(best, i, row)[:min(len(best)+1, most)]
		}
	}
	return best, len(r.totals.by(by)), r.name(ctx, by, best)
}

func better(a, b Row) int {
	for _, measure := range [...]Measure{Applications, Replies, Clicks, Scouts} {
		if a.Counts[measure] != b.Counts[measure] {
			return b.Counts[measure] - a.Counts[measure]
		}
	}
	return strings.Compare(a.Key, b.Key)
}

// name replaces stored keys with those that people know: a job's id, or a band's range.
func (r *Report) name(ctx context.Context, by Dimension, rows []Row) error {
	var jobs []scout.JobNum
	for i := range rows {
		switch number, err := strconv.Atoi(rows[i].Key); {
		case by == ByJob:
			rows[i].Job = scout.JobNum(number)
			jobs = append(jobs, rows[i].Job)
		case by == ByScore && err == nil:
			// A hyphen would make a spreadsheet read 10-20 as a date.
			rows[i].Key = fmt.Sprintf("%d to %d", number, number+ScoreBand)
		}
	}
	ids, err := r.store.idsOf(ctx, records.JobTable.IDs, jobs)
	for i := range jobs {
		rows[i].Key = ids[jobs[i]]
	}
	return err
}

// Table returns a header and the rows by a dimension, as text. It has the measures up to Applications, or all.
func (r *Report) Table(ctx context.Context, by Dimension, allMeasures bool) ([][]string, error) {
	names := measureNames[:Applications+1]
	if allMeasures {
		names = measureNames[:]
	}
	table := [][]string{append([]string{string(by)}, names...)}
	rows, err := r.Rows(ctx, by)
	for _, row := range rows {
		cells := []string{row.Key}
		for _, count := range row.Counts[:len(names)] {
			cells = append(cells, strconv.Itoa(count))
		}
		table = append(table, cells)
	}
	return table, err
}
