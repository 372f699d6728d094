package retention

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
)

// prunePeople is how many candidates' outcomes one statement of a prune reads.
const prunePeople = 1000

// deleteOutcomes deletes the outcomes before first. It keeps what mail still depends on: applications, dismissals,
// and each person's latest sign of interest. It also keeps those of a mail that is left, or a repeat would count again.
func (p *pruner) deleteOutcomes(ctx context.Context, first scout.Date) error {
	last, err := records.LastNum(ctx, p.db, records.CandidateTable.IDs)
	for from := scout.CandidateNum(1); err == nil && from <= last; from += prunePeople {
		to := from + prunePeople - 1
		_, err = p.deleteOnce(ctx, p.db, `DELETE o FROM outcomes o
			LEFT JOIN (SELECT candidate, MAX(at) AS at FROM outcomes
				WHERE candidate BETWEEN ? AND ? AND kind IN ('click', 'reply', 'apply') GROUP BY candidate
			) latest ON latest.candidate = o.candidate
			WHERE o.candidate BETWEEN ? AND ? AND o.day < ? AND o.state <> 'new'
				AND (o.job = 0 OR o.kind IN ('click', 'reply') AND o.at < latest.at)
				AND NOT IF(o.trial = 0,
					o.slot_id IN (SELECT id FROM slots), o.slot_id IN (SELECT id FROM shadow_slots))`,
			from, to, from, to, first.String())
	}
	return err
}
