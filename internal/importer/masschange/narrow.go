package masschange

import (
	"time"

	"scoutmail/internal/scout"
)

// NarrowCandidate applies the part of a refused row that limits mail.
func NarrowCandidate(catalogue *scout.Catalogue, stored, wanted *scout.Candidate) {
	stored.KeepRefusals(wanted)
	if wanted.ConsentedAt.Round(time.Microsecond).Before(stored.ConsentedAt) {
		stored.ConsentedAt = wanted.ConsentedAt
	}
	if wanted.MinSalary.V > stored.MinSalary.V && !ChangesUnit(stored.MinSalary, wanted.MinSalary) {
		stored.MinSalary = wanted.MinSalary
	}
	narrowBySubject(catalogue.Candidates, stored, wanted)
}

// NarrowJob applies the part of a refused row that limits mail: its closing, and the conditions that it states.
func NarrowJob(catalogue *scout.Catalogue, stored, wanted *scout.Job) {
	stored.KeepRefusals(wanted)
	otherUnit := ChangesUnit(stored.SalaryMin, wanted.SalaryMin) || ChangesUnit(stored.SalaryMax, wanted.SalaryMax)
	paysLess := wanted.SalaryMax.Valid && (!stored.SalaryMax.Valid || wanted.SalaryMax.V < stored.SalaryMax.V)
	if paysLess && !otherUnit {
		stored.SalaryMin, stored.SalaryMax = wanted.SalaryMin, wanted.SalaryMax
		stored.SalaryPeriod = wanted.SalaryPeriod
	}
	for _, c := range scout.FieldConditions {
		switch {
		case c.Max != nil && c.Max.Type == scout.TypePay:
			// The salary was narrowed above, where its unit is checked.
		case c.Kind == scout.InRange:
			narrowRange(c, stored, wanted)
		case c.Kind == scout.WithinDays:
			takeIfLower(c.Job, stored, wanted)
		default:
			takeIfSet(c.Job, stored, wanted)
		}
	}
	narrowBySubject(catalogue.Jobs, stored, wanted)
}

// narrowBySubject narrows the columns of labels, places and declared fields.
func narrowBySubject[R any](fields scout.Fields[R], stored, wanted *R) {
	for _, f := range fields {
		switch {
		case f.Subject == "" || !limitsMail(f):
		case f.Role == scout.HasNone:
			f.SetList(stored, scout.JoinLabels(f.List(stored), f.List(wanted)))
		case f.Role == scout.AtMost:
			takeIfLower(f, stored, wanted)
		case f.Role != scout.AtLeast || !f.IsSet(stored) || f.Number(wanted).V > f.Number(stored).V:
			takeIfSet(f, stored, wanted)
		}
	}
}

// narrowRange keeps what the stored and the wanted range have in common. If that is nothing, it takes the wanted one.
func narrowRange(c *scout.Condition, stored, wanted *scout.Job) {
	if c.Min != nil && c.Min.Number(wanted).V > c.Min.Number(stored).V {
		c.Min.At.Copy(stored, wanted)
	}
	if c.Max != nil {
		takeIfLower(c.Max, stored, wanted)
	}
	if low, high := c.Bounds(stored); high.Valid && low.V > high.V {
		c.Min.At.Copy(stored, wanted)
		c.Max.At.Copy(stored, wanted)
	}
}

// takeIfSet takes the wanted value unless it is empty, which would admit everyone.
func takeIfSet[R any](f *scout.Field[R], stored, wanted *R) {
	if f.IsSet(wanted) {
		f.At.Copy(stored, wanted)
	}
}

func takeIfLower[R any](f *scout.Field[R], stored, wanted *R) {
	if !f.IsSet(stored) || f.Number(wanted).V < f.Number(stored).V {
		takeIfSet(f, stored, wanted)
	}
}
