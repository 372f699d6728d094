package delivery

import (
	"context"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
)

// reputationEvery is the least time between two looks at the bounce and complaint rates.
const reputationEvery = time.Second

// checkReputation pauses the slot if its rates, or those of recent slots, are too high. It runs before a pass's first
// claim and then from time to time, outside the ledger's lock.
func (p *pass) checkReputation(ctx context.Context) error {
	start := time.Now()
	if p.over || start.Before(p.reputationAt) || p.opts.Reputation == (scout.ReputationLimits{}) {
		return nil
	}
	day := min(p.slot.Date, scout.DateOf(start, p.opts.Calendar.Zone))
	recent, err := p.store.Ledger.SlotFeedback(ctx, day-policy.ReputationDays+1)
	if err != nil {
		return err
	}
	if why := policy.DecideReputation(p.opts.Reputation, p.slot.ID, recent); why.Given() {
		p.pause(why)
	}
	// The pass claims nothing while it looks, so looking gets at most a hundredth of the time.
	p.reputationAt = time.Now().Add(max(reputationEvery, 100*time.Since(start)))
	return nil
}
