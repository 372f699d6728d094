package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scoutmail/internal/importer/masschange"
	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

// What an amount means depends on the row's other cells and on the stored record. So pay is read cell by cell, and
// becomes a yearly amount only when its row is applied.

// payCell is one cell of pay. Its members are exported so that a spool can hold it.
type payCell struct {
	value.Pay
	Field string
	// Fault is why a spare column could not be read. It matters only if the column is used.
	Fault string
}

// Spare columns give pay only in a row whose other columns give none. Exports often have 月給 beside 年収.
var (
	spareJobPay = map[string]string{
		"pay":         "給与 給料 賃金",
		"monthly_pay": "monthly_salary 月給 月収",
		"hourly_pay":  "hourly_rate hourly_wage 時給",
	}
	spareCandidatePay = map[string]string{
		"min_pay":         "希望給与",
		"min_monthly_pay": "desired_monthly_salary 希望月給 希望月収",
		"min_hourly_pay":  "desired_hourly_rate 希望時給",
	}
)

func isSparePay(name string) bool { return spareJobPay[name] != "" || spareCandidatePay[name] != "" }

func payAccess[R any]() access[R] { return access[R]{shape: money, copy: func(_, _ *R) {}} }

// withSparePay adds the spare columns to a record's fields. A platform's own field of the same name comes first.
func withSparePay[R any](fields []field[R], spares, titles map[string]string) []field[R] {
	for _, name := range slices.Sorted(maps.Keys(spares)) {
		isTaken := func(name string) bool {
			return titles[name] != "" || slices.ContainsFunc(fields, func(f field[R]) bool { return f.name == name })
		}
		if !isTaken(name) {
			aliases := slices.DeleteFunc(strings.Fields(spares[name]), isTaken)
			fields = append(fields, field[R]{name: name, aliases: strings.Join(aliases, " "), access: payAccess[R]()})
		}
	}
	return fields
}

func (r *row[R]) readPay(name string, in input, currency scout.Currency) error {
	pay, err := value.ParsePay(in.amount(), in.unit, currency)
	switch {
	case err != nil && !isSparePay(name):
		return err
	case err != nil:
		r.pay = append(r.pay, payCell{Field: name, Fault: err.Error()})
	case pay.IsSet():
		r.pay = append(r.pay, payCell{Field: name, Pay: pay})
	}
	return nil
}

// payCells returns the cells that give the row's pay, and the names of its columns of pay, empty ones too.
func (s *schema[R]) payCells(r *row[R]) (cells []payCell, columns []string, err error) {
	for i := range s.fields {
		if s.fields[i].shape == money && r.given.has(i) {
			columns = append(columns, s.fields[i].name)
		}
	}
	cells = slices.DeleteFunc(slices.Clone(r.pay), func(cell payCell) bool { return isSparePay(cell.Field) })
	if len(cells) > 0 || len(r.pay) == 0 {
		if main := slices.DeleteFunc(slices.Clone(columns), isSparePay); len(main) > 0 {
			columns = main
		}
		return cells, columns, nil
	}
	first := r.pay[0]
	if first.Fault != "" {
		return nil, nil, fmt.Errorf("%s: %s", first.Field, first.Fault)
	}
	return r.pay[:1], columns, nil
}

func applyCandidatePay(s *schema[candidate], r *row[candidate], c *candidate) error {
	cells, columns, err := s.payCells(r)
	if err != nil || len(columns) == 0 {
		return err
	}
	var least scout.Opt[int64]
	for _, cell := range cells {
		if least, _, err = cell.Yearly(cmp.Or(cell.Period, scout.PerYear)); err != nil {
			return fmt.Errorf("%s: %w", cell.Field, err)
		}
	}
	c.MinSalary = least
	return nil
}

var errOtherPeriod = errors.New("salary_period: the job's stored pay is for another period; " +
	"give the period together with the lowest and the highest pay")

func applyJobPay(s *schema[job], r *row[job], j *job) error {
	cells, columns, err := s.payCells(r)
	givesPeriod := s.has(r.given, "salary_period")
	if err != nil || len(columns) == 0 && !givesPeriod {
		return err
	}
	stored := cmp.Or(j.SalaryPeriod, scout.PerYear)
	period, err := statedPeriod(cells, r.values.SalaryPeriod)
	switch {
	case err != nil:
		return err
	case period != "":
	case len(cells) == 0 && !givesPeriod, !givesPeriod && continuesPay(cells, j):
		period = stored
	default:
		period = scout.PerYear
	}
	low, high, err := payRange(cells, period)
	if err != nil {
		return err
	}
	// A column of one end leaves the other as it is, unless the cell has a range.
	keepsLow := !low.Valid && !slices.ContainsFunc(columns, func(name string) bool { return name != "salary_max" })
	keepsHigh := !high.Valid && !slices.ContainsFunc(columns, func(name string) bool { return name != "salary_min" })
	if keepsLow {
		low = j.SalaryMin
	}
	if keepsHigh {
		high = j.SalaryMax
	}
	if period != stored && (keepsLow && low.Valid || keepsHigh && high.Valid) {
		return errOtherPeriod
	}
	j.SalaryMin, j.SalaryMax, j.SalaryPeriod = low, high, period
	if period == scout.PerYear {
		j.SalaryPeriod = ""
	}
	return nil
}

// statedPeriod returns the period that a row gives in its cells or else in salary_period, if any.
func statedPeriod(cells []payCell, column scout.PayPeriod) (period scout.PayPeriod, err error) {
	for _, cell := range cells {
		// A job that is paid by the month may still state its yearly pay.
		fitsColumn := column == "" || column == cell.Period || cell.Period == scout.PerYear
		if cell.Period != "" && (!fitsColumn || period != "" && period != cell.Period) {
			return "", fmt.Errorf("%s: its period disagrees with that of another column", cell.Field)
		}
		period = cmp.Or(period, cell.Period)
	}
	return cmp.Or(period, column), nil
}

// continuesPay reports whether amounts with no period are for the job's stored one. They are if, read so, they are
// believable and near what the job pays now.
func continuesPay(cells []payCell, j *job) bool {
	low, high, err := payRange(cells, cmp.Or(j.SalaryPeriod, scout.PerYear))
	return err == nil && !masschange.ChangesUnit(cmp.Or(j.SalaryMin, j.SalaryMax), cmp.Or(low, high))
}

// payRange returns the yearly ends that some cells give. A range in any column gives both its ends.
func payRange(cells []payCell, period scout.PayPeriod) (low, high scout.Opt[int64], err error) {
	for _, cell := range cells {
		from, to, err := cell.Yearly(period)
		if err != nil {
			return low, high, fmt.Errorf("%s: %w", cell.Field, err)
		}
		givesLow, givesHigh := cell.Field != "salary_max" || from != to, cell.Field != "salary_min" || from != to
		if givesLow && !setOnce(&low, from) || givesHigh && !setOnce(&high, to) {
			return low, high, fmt.Errorf("%s: it disagrees with another salary column", cell.Field)
		}
	}
	return low, high, nil
}

// setOnce gives an end of the range its amount, and reports whether that agrees with any it had.
func setOnce(end *scout.Opt[int64], amount scout.Opt[int64]) bool {
	if !end.Valid {
		*end = amount
	}
	return !amount.Valid || *end == amount
}
