package match

import (
	"math"
	"slices"
	"time"

	"scoutmail/internal/scout"
)

// group is some candidates whom conditions narrow down: a whole pool, one candidate, or an estimate of how many.
type group interface {
	// keepAny keeps those whose list in the condition's field meets one of a job's items, or is a blank that passes.
	keepAny(c *scout.Condition, items []string)
	// dropAny drops those whose list in the condition's field meets one of a job's items.
	dropAny(c *scout.Condition, items []string)
	// keepRange keeps those whose number in the condition's field is in the range.
	keepRange(c *scout.Condition, r numberRange)
	// keepKeywords keeps those whose text satisfies the job's keywords, which are not empty.
	keepKeywords(keywords string)
}

// narrow applies a condition to a job and a group. It is the only place that says what each kind means.
func narrow(g group, c *scout.Condition, job *scout.Job, today scout.Date) {
	switch c.Kind {
	case scout.AnyOf:
		if items := c.Job.List(job); len(items) > 0 {
			g.keepAny(c, items)
		}
	case scout.AllOf:
		items := c.Job.List(job)
		for i := range items {
			g.keepAny(c, items[i:i+1])
		}
	case scout.Accepts:
		if items := c.Job.List(job); len(items) > 0 || !c.BlankPasses {
			g.keepAny(c, items)
		}
	case scout.NoneOf, scout.Refuses:
		if items := c.Job.List(job); len(items) > 0 {
			g.dropAny(c, items)
		}
	case scout.InRange:
		if low, high := c.Bounds(job); isUnreadable(c.Min, job) || isUnreadable(c.Max, job) {
			g.keepRange(c, numberRange{low: math.Inf(1), high: math.Inf(-1)})
		} else if low.Valid || high.Valid {
			g.keepRange(c, numberRange{low.Or(math.Inf(-1)), high.Or(math.Inf(1)), c.BlankPasses})
		}
	case scout.AcceptsAtLeast:
		// The candidate's least must not be above the job's value. A blank that fails is below every least.
		if value := c.Job.Number(job); value.Valid || !c.BlankPasses {
			g.keepRange(c, numberRange{math.Inf(-1), value.Or(math.Inf(-1)), true})
		}
	case scout.AcceptsAtMost:
		if value := c.Job.Number(job); value.Valid || !c.BlankPasses {
			g.keepRange(c, numberRange{value.Or(math.Inf(1)), math.Inf(1), true})
		}
	case scout.WithinDays:
		if days := c.Job.Number(job); days.Valid {
			g.keepRange(c, numberRange{float64(today) - days.V, math.Inf(1), c.BlankPasses})
		}
	case scout.HasKeywords:
		if keywords := c.Job.Text(job); keywords != "" {
			g.keepKeywords(keywords)
		}
	}
}

// isUnreadable reports a bound that is no number, such as a level that an undo took out of its list. Nothing meets
// such a bound, since ignoring it would widen an audience.
func isUnreadable[R any](bound *scout.Field[R], record *R) bool {
	return bound != nil && bound.Declared != nil && bound.IsSet(record) && !bound.Number(record).Valid
}

// blankCandidatePasses reports whether a candidate passes who left the condition's field blank.
func blankCandidatePasses(c *scout.Condition) bool { return c.BlankPasses || c.SetByCandidate() }

func comparesNumbers(c *scout.Condition) bool {
	kinds := []scout.ConditionKind{scout.InRange, scout.WithinDays, scout.AcceptsAtLeast, scout.AcceptsAtMost}
	return slices.Contains(kinds, c.Kind)
}

// numberFields returns a candidate's fields that a condition reads as numbers.
func numberFields(catalogue *scout.Catalogue) scout.Fields[scout.Candidate] {
	return catalogue.Candidates.Where(func(field *scout.Field[scout.Candidate]) bool {
		return slices.ContainsFunc(catalogue.Conditions, func(c *scout.Condition) bool {
			return c.Candidate == field && comparesNumbers(c)
		})
	})
}

// numberOf returns a candidate's value as a numberRange compares it. A time counts as its day in the zone.
func numberOf(field *scout.Field[scout.Candidate], c *scout.Candidate, zone *time.Location) float64 {
	if _, isTime := field.At.(scout.TimeAt[scout.Candidate]); !isTime {
		switch number := field.Number(c); {
		case number.Valid || field.Role == scout.Value || !isUnreadable(field, c):
			return number.Or(blankNumber)
		case field.Role == scout.AtLeast:
			return math.Inf(1)
		default:
			return math.Inf(-1)
		}
	}
	if !field.IsSet(c) {
		return blankNumber
	}
	return float64(scout.DateOf(field.Time(c), zone))
}
