package retention

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/experiments"
)

// closeExperiments makes the reports of old experiments final, and deletes who took part in them. It returns the
// first day whose outcomes must stay: first, or an earlier one that another experiment's report still reads.
func (p *pruner) closeExperiments(ctx context.Context, first scout.Date) (scout.Date, error) {
	store := experiments.New(p.db)
	final, err := store.Finalise(ctx)
	if err != nil {
		return first, err
	}
	for _, id := range final {
		const participants = `DELETE FROM participants WHERE trial = 0 AND experiment = ?`
		if err := p.deleteAll(ctx, pruneRows, participants, id); err != nil {
			return first, err
		}
	}
	needed, err := store.FirstNeededDay(ctx)
	return min(first, needed.Or(first)), err
}
