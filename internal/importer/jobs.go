package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

type job = scout.Job

func jobSchema(catalogue *scout.Catalogue) *schema[job] {
	return &schema[job]{
		fields:  jobFields(catalogue),
		titles:  titlesOf(catalogue.Jobs),
		keys:    [][]string{{"id"}},
		suspect: suspectOfJob,
		status:  &jobStatus,
	}
}

// jobFields are those of the catalogue, and the column salary, which gives both salary_min and salary_max.
func jobFields(catalogue *scout.Catalogue) (fields []field[job]) {
	for _, f := range fieldsOf(catalogue.Jobs) {
		switch f.name {
		case "salary_min":
			fields = append(fields, field[job]{f.name, f.aliases, salary(true, false)})
		case "salary_max":
			fields = append(fields, field[job]{f.name, f.aliases, salary(false, true)})
			fields = append(fields, field[job]{"salary", "salary_range 年収 想定年収", salary(true, true)})
		default:
			fields = append(fields, f)
		}
	}
	return fields
}

var errTwoSalaries = errors.New("it disagrees with another salary column")

// salary is a column for the lowest pay, the highest or both. A range in any of them gives both its ends.
func salary(low, high bool) access[job] {
	return access[job]{
		shape: money,
		read: func(j *job, in input) error {
			pay, err := value.ParsePay(in.number(), in.unit)
			if err != nil {
				return err
			}
			isRange := pay.Low != pay.High
			if (low || isRange) && !setOnce(&j.SalaryMin, pay.Low) {
				return errTwoSalaries
			}
			if (high || isRange) && !setOnce(&j.SalaryMax, pay.High) {
				return errTwoSalaries
			}
			return nil
		},
		copy: func(to, from *job) {
			if low || from.SalaryMin.Valid {
				to.SalaryMin = from.SalaryMin
			}
			if high || from.SalaryMax.Valid {
				to.SalaryMax = from.SalaryMax
			}
		},
	}
}

// setOnce gives an end of the range its amount, and reports whether that agrees with any it had.
func setOnce(end *scout.Opt[int64], amount scout.Opt[int64]) bool {
	if !end.Valid {
		*end = amount
	}
	return !amount.Valid || *end == amount
}

func checkJob(j *job) error {
	if err := checkRequired(scout.JobFields, j); err != nil {
		return err
	}
	if j.SalaryMax.Valid && j.SalaryMin.V > j.SalaryMax.V {
		return errors.New("salary_min: it is above salary_max")
	}
	for _, c := range scout.FieldConditions {
		if low, high := c.Bounds(j); low.Valid && high.Valid && low.V > high.V {
			return fmt.Errorf("%s: it is above %s", c.Min.Name, c.Max.Name)
		}
	}
	return nil
}

func importJobs(ctx context.Context, s *session) error {
	checkOwn := ownCheck(s.catalogue.Jobs)
	return recordImport[job]{
		schema:    jobSchema(s.catalogue),
		check:     func(j *job) error { return cmp.Or(checkJob(j), checkOwn(j)) },
		patch:     s.db.Records.PatchJobs,
		ids:       s.db.Records.JobIDTable(),
		newGuard:  guardJobs,
		safeguard: stopJobs,
	}.load(ctx, s)
}

var errStopped = errors.New("its closing or lower quota applies all the same")

// stopJobs applies the closing, deadline or quota of each rejected row, where that means less mail.
func stopJobs(ctx context.Context, s *session, rows []*row[job]) error {
	var (
		stopping []*row[job]
		patches  []scout.Patch[job]
	)
	for _, r := range rows {
		asked := &r.values
		if len(r.ids) == 1 && new(job).KeepRefusals(asked) {
			stopping = append(stopping, r)
			patches = append(patches, scout.Patch[job]{ID: r.ids[0], LiveOnly: true, Apply: func(j *job) error {
				j.KeepRefusals(asked)
				return nil
			}})
		}
	}
	outcomes, err := s.db.Records.PatchJobs(ctx, s.mode, patches)
	for i, outcome := range outcomes {
		if outcome.Change == scout.Updated {
			stopping[i].addFault(errStopped)
		}
	}
	return err
}
