package console

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

const (
	// warmEvery is well within the minute after which the explainer drops its pool.
	warmEvery = 10 * time.Second
	// recentDays is how far back the plots and the list of failed mail go.
	recentDays = 14

	temporalStatusAge   = 10 * time.Second
	temporalStatusLimit = 3 * time.Second
	liveTallyAge        = time.Second
	liveScanAge         = 10 * time.Second
	paceWindow          = time.Minute
	shownReasons        = 10
	scoreBins           = 20
	// countedReasons is far more than are shown, so that one state's reasons do not crowd out another's.
	countedReasons = 200
)

// slotVersion changes when a slot is planned, ends, or is reopened by a redrive.
type slotVersion struct {
	id      int64
	run     scout.RunID
	endedAt int64
}

func versionOf(slot *scout.Slot) slotVersion {
	return slotVersion{slot.ID, slot.Run, slot.EndedAt.UnixMicro()}
}

// settledAge is how long a count of something that ended at a time is good for. An ended slot still changes when
// a bounce comes or a frozen worker wakes, but both get less likely by the hour.
func settledAge(ended time.Time) time.Duration { return max(time.Since(ended)/4, liveScanAge) }

func (c *Console) tally(ctx context.Context, slot *scout.Slot) (*scout.Tally, error) {
	maxAge := liveTallyAge
	if slot.Ended() {
		maxAge = settledAge(slot.EndedAt)
	}
	return c.tallies.get(ctx, versionOf(slot), maxAge, func(ctx context.Context) (scout.Tally, error) {
		return c.Store.Ledger.Tally(ctx, slot)
	})
}

// slotDetail is what takes reading a slot's rows, not just an index.
type slotDetail struct {
	reasons []ledger.ReasonCount
	pace    float64
}

func (c *Console) detail(ctx context.Context, slot *scout.Slot) (*slotDetail, error) {
	maxAge := liveScanAge
	if slot.Ended() {
		maxAge = settledAge(slot.EndedAt)
	}
	return c.details.get(ctx, versionOf(slot), maxAge, func(ctx context.Context) (d slotDetail, err error) {
		if d.reasons, err = c.Store.Ledger.Reasons(ctx, slot, countedReasons); err == nil && !slot.Ended() {
			d.pace, err = c.Store.Ledger.Pace(ctx, slot, paceWindow)
		}
		return d, err
	})
}

// shortlistCounts describe all of a published run's shortlists.
type shortlistCounts struct {
	pairs  int
	scores [scoreBins]int
	// exposure counts jobs by how many shortlists they are on.
	exposure []int
	// bestFits counts candidates by the best fit on their shortlist.
	bestFits [scout.MaxFit + 1]int
}

func (c *Console) shortlistCounts(ctx context.Context, run *scout.Run) (*shortlistCounts, error) {
	return c.shortlists.get(ctx, run.ID, math.MaxInt64, func(ctx context.Context) (counts shortlistCounts, err error) {
		listed := map[scout.JobNum]int{}
		err = c.Store.Runs.EachShortlist(ctx, run.ID, func(jobs []scout.ScoredJob) {
			counts.pairs += len(jobs)
			var best scout.Fit
			for _, job := range jobs {
				best = max(best, job.Fit)
				counts.scores[min(job.Score*scoreBins/scout.MaxScore, scoreBins-1)]++
				listed[job.Job]++
			}
			counts.bestFits[best]++
		})
		counts.exposure = exposureBins(maps.Values(listed))
		return counts, err
	})
}

// mailExposure counts jobs by how many of a day's mails they were in.
func (c *Console) mailExposure(ctx context.Context, day scout.Date) (*[]int, error) {
	maxAge := settledAge((day + 1).Start(c.zone))
	return c.exposures.get(ctx, day, maxAge, func(ctx context.Context) ([]int, error) {
		mails, err := c.Store.Ledger.DayExposure(ctx, day)
		return exposureBins(maps.Values(mails)), err
	})
}

// mailsWithJob returns the latest mails that carried a job.
func (c *Console) mailsWithJob(ctx context.Context, job scout.JobNum) (*[]ledger.ListedMail, error) {
	return c.jobMails.get(ctx, job, liveTallyAge, func(ctx context.Context) ([]ledger.ListedMail, error) {
		return c.Store.Ledger.MailsWithJob(ctx, job, shownOfJob)
	})
}

func (c *Console) temporalStatus(ctx context.Context) (*TemporalStatus, error) {
	return c.statuses.get(ctx, struct{}{}, temporalStatusAge, func(ctx context.Context) (TemporalStatus, error) {
		ctx, cancel := context.WithTimeout(ctx, temporalStatusLimit)
		defer cancel()
		return c.Workflows.TemporalStatus(ctx)
	})
}

// Warm loads the published run's pool and what no longer changes, as it appears, until ctx is done.
func (c *Console) Warm(ctx context.Context) {
	for {
		if err := c.warm(ctx); err != nil && ctx.Err() == nil {
			c.Log.Warn("the console could not load its counts", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(warmEvery):
		}
	}
}

func (c *Console) warm(ctx context.Context) error {
	// Counting goes on by itself, so the other counts need not wait for it.
	unwaited, cancel := context.WithCancel(ctx)
	cancel()
	_, _ = c.updateResults(unwaited, resultsAge)
	catalogue, err := c.Store.Catalogues.Current(ctx)
	if err != nil {
		return err
	}
	for _, l := range c.languages {
		l.catalogue.Store(catalogue)
	}
	run, err := present(c.Store.Runs.CurrentRun(ctx))
	if err != nil || run == nil {
		return err
	}
	if err := c.Explainer.Warm(ctx, run); err != nil {
		return err
	}
	if _, err := c.shortlistCounts(ctx, run); err != nil {
		return err
	}
	slots, err := c.Store.Ledger.SlotsSince(ctx, scout.DateOf(time.Now(), c.zone)-recentDays+1)
	if err != nil {
		return err
	}
	for _, slot := range slices.Backward(slots) {
		if !slot.Ended() {
			continue
		}
		if _, err := c.tally(ctx, slot); err != nil {
			return err
		}
	}
	return nil
}
