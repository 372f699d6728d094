package explain

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Audiences lists the differences in the audiences of the jobs that the old batch names.
func (c *Comparison) Audiences(ctx context.Context, emit func(Difference) error) error {
	return c.eachJob(ctx, func(id string, s *subject) ([]Difference, error) {
		old, ours := c.old[id], roaring.New()
		if s != nil && s.Dead == "" {
			s.funnel = s.scorer.Funnel(&s.job.Job)
			ours.AddMany(s.funnel.Audience())
		}
		if old.members.IsEmpty() && len(old.unknownIDs) == 0 {
			return c.compareSize(id, s, old.size.V, int(ours.GetCardinality())), nil
		}
		whyOurs := func(scout.CandidateNum) Decision { return Decision{Eligible, reason.Of(reason.PassesEveryRule)} }
		whyNot := func(q *question) (Decision, error) { return q.firstFailure(), nil }
		return c.differences(ctx, id, s, ours, whyOurs, whyNot)
	}, emit)
}

func (c *Comparison) compareSize(id string, s *subject, old, ours int) []Difference {
	if old == ours {
		c.Same++
		return nil
	}
	sizes := reason.Reason{Code: reason.SizesDiffer, Count: ours, Limit: old}
	d := Difference{JobID: id, OnlyIn: OldBatch, Decision: Decision{Size, sizes}}
	switch {
	case ours > old:
		d.OnlyIn = NewBatch
	case s == nil:
		d.Decision = jobMissing
	case s.Dead != "" || !s.funnel.Open:
		d.Detail = sizes.Because(reason.Of(reason.ClosedOrDead))
	default:
		var removals reason.Reason
		for _, r := range slices.Backward(s.funnel.Rules) {
			if r.Alone > 0 {
				removal := reason.Reason{Code: reason.RuleRemoves, Name: string(r.Rule), Count: r.Alone}
				removals = removal.Because(removals)
			}
		}
		d.Detail = sizes.Because(removals)
	}
	return []Difference{d}
}
