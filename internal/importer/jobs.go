package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
)

type job = scout.Job

func jobSchema(catalogue *scout.Catalogue) *schema[job] {
	titles := titlesOf(catalogue.Jobs)
	return &schema[job]{
		fields:   withSparePay(jobFields(catalogue), spareJobPay, titles),
		titles:   titles,
		applyPay: applyJobPay,
		keys:     [][]string{{"id"}},
		suspect:  suspectOfJob,
		status:   &jobStatus,
	}
}

// jobFields are those of the catalogue, and the column salary, which gives both salary_min and salary_max.
func jobFields(catalogue *scout.Catalogue) (fields []field[job]) {
	for _, f := range fieldsOf(catalogue.Jobs) {
		if f.name == "salary_period" {
			// applyJobPay sets the period together with the amounts.
			f.copy = func(_, _ *job) {}
			fields = append(fields, field[job]{"salary", "salary_range 年収 想定年収", payAccess[job]()})
		}
		fields = append(fields, f)
	}
	return fields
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
