package match

import (
	"math"
	"slices"
	"time"

	"scoutmail/internal/scout"
)

// group is some candidates whom conditions narrow down: a whole pool, one candidate, or an estimate of how many.
type group interface {
	// keepAny keeps those who have one of the labels in the condition's field, or a blank that the condition allows.
	keepAny(c *scout.Condition, labels []string)
	// keepRange keeps those whose number in the condition's field is in the range.
	keepRange(c *scout.Condition, r numberRange)
	// keepKeywords keeps those whose text satisfies the job's keywords, which are not empty.
	keepKeywords(keywords string)
}

// narrow applies one of a job's conditions to a group. It is the only place that says what each kind means.
func narrow(g group, c *scout.Condition, job *scout.Job, today scout.Date) {
	switch c.Kind {
	case scout.AnyOf:
		if labels := c.Job.List(job); len(labels) > 0 {
			g.keepAny(c, labels)
		}
	case scout.AllOf:
		labels := c.Job.List(job)
		for i := range labels {
			g.keepAny(c, labels[i:i+1])
		}
	case scout.InRange:
		if low, high := c.Bounds(job); low.Valid || high.Valid {
			g.keepRange(c, numberRange{low.Or(math.Inf(-1)), high.Or(math.Inf(1)), c.BlankPasses})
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

// fieldsRead returns the fields of a candidate that the conditions of some kinds read, each once.
func fieldsRead(kinds ...scout.ConditionKind) scout.Fields[scout.Candidate] {
	return scout.CandidateFields.Where(func(field *scout.Field[scout.Candidate]) bool {
		return slices.ContainsFunc(scout.FieldConditions, func(c *scout.Condition) bool {
			return c.Candidate == field && slices.Contains(kinds, c.Kind)
		})
	})
}

// numberOf returns a candidate's value as a numberRange compares it. A time counts as its day in the zone.
func numberOf(field *scout.Field[scout.Candidate], c *scout.Candidate, zone *time.Location) float64 {
	if !field.IsSet(c) {
		return blankNumber
	}
	if _, isTime := field.At.(scout.TimeAt[scout.Candidate]); isTime {
		return float64(scout.DateOf(field.Time(c), zone))
	}
	return field.Number(c).V
}

// setsOf returns the sets whose members pass keepAny.
func (p *Pool) setsOf(c *scout.Condition, labels []string) []*set {
	all := p.labels[c.Candidate.Name]
	sets := make([]*set, len(labels), len(labels)+1)
	for i, label := range labels {
		sets[i] = all[p.aliases.fold(c.Candidate.Type, label)]
	}
	if c.BlankPasses {
		sets = append(sets, all[blankLabel])
	}
	return sets
}
