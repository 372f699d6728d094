package delivery

import (
	"context"
	"maps"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// saveUsage stores what the exchange adds to the counts of mail. It defers those that no quota needs.
func (x *exchange) saveUsage(ctx context.Context) error {
	maps.DeleteFunc(x.change.Jobs, func(_ scout.JobNum, mails int) bool { return mails == 0 })
	// A claim counts as a change even if it moves no count: a redriven unknown starts its cooldowns again.
	if len(x.change.Jobs)+len(x.result.Claims) == 0 {
		return nil
	}
	if since := time.Time(x.counters.Deferred.Since); !since.IsZero() && x.Now.Sub(since) > ledger.MaxDeferral {
		if err := x.catchUp(ctx); err != nil {
			return err
		}
	}
	var deferred []ledger.JobCount
	for num, mails := range x.change.Jobs {
		if job := x.Jobs[num]; job != nil && !x.hasQuota(job) {
			deferred = append(deferred, ledger.JobCount{Job: num, Company: job.CompanyID, Mails: mails})
			delete(x.change.Jobs, num)
		}
	}
	if err := x.db.Ledger.DeferCounts(ctx, x.date, x.counters, deferred); err != nil {
		return err
	}
	return x.db.Ledger.AddUsage(ctx, x.current, x.change)
}

func (x *exchange) hasQuota(job *scout.JobVersion) bool {
	return job.HasQuota() || x.Rollout.Employers[job.CompanyID].HasQuota()
}

// catchUpForQuotas adds up the deferred counts if one of the jobs' quotas may have been set since the oldest of them.
func (x *exchange) catchUpForQuotas(ctx context.Context, jobs map[scout.JobNum]*scout.JobVersion) error {
	oldest := x.counters.Deferred
	if time.Time(oldest.Since).IsZero() {
		return nil
	}
	for _, job := range jobs {
		if x.hasQuota(job) && (job.Revision > oldest.Revision || x.Rollout.Version != oldest.RolloutVersion) {
			return x.catchUp(ctx)
		}
	}
	return nil
}

func (x *exchange) catchUp(ctx context.Context) error {
	x.counters.Deferred = ledger.Deferred{}
	return x.db.Ledger.AddDeferredCounts(ctx, 0)
}
