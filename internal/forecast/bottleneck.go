package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Bottleneck splits the time that a run took, and names the largest part.
type Bottleneck struct {
	// Name is "Solr", "scoring", "MySQL" or "waiting".
	Name    string `json:"name"`
	Percent int    `json:"percent"`
	// Advice says what to add.
	Advice reason.Reason `json:"advice"`

	Solr    time.Duration `json:"solr_ns"`
	Scoring time.Duration `json:"scoring_ns"`
	MySQL   time.Duration `json:"mysql_ns"`
	// Waiting is when no step was getting anywhere: there was no worker, or an outage, or Temporal was slow.
	Waiting time.Duration `json:"waiting_ns"`
}

func (b *Bottleneck) String() string {
	return fmt.Sprintf("%s, with %d%% of the time: %s", b.Name, b.Percent, b.Advice)
}

// bottleneckOf reads a run up to its last finished step, since those under way have left no record yet.
func bottleneckOf(run *scout.Run, steps []scout.Step) *Bottleneck {
	var (
		b     Bottleneck
		spent scout.Spent
		busy  time.Duration
	)
	reached := run.FrozenAt
	byStart := func(x, y scout.Step) int { return x.StartedAt.Compare(y.StartedAt) }
	for _, step := range slices.SortedFunc(slices.Values(steps), byStart) {
		start := later(reached, step.StartedAt)
		b.Waiting += start.Sub(reached)
		reached = later(start, step.EndedAt)
		busy += reached.Sub(start)
		spent.Solr += step.Solr
		spent.Compute += step.Compute
		spent.MySQL += step.MySQL
	}
	if busy == 0 {
		return nil
	}
	// Steps overlap, so the time in which any ran is split as their own times were.
	scale := float64(busy) / float64(max(spent.Solr+spent.Compute+spent.MySQL, 1))
	share := func(d time.Duration) time.Duration { return time.Duration(float64(d) * scale) }
	b.Solr, b.Scoring, b.MySQL = share(spent.Solr), share(spent.Compute), share(spent.MySQL)

	type part struct {
		took   time.Duration
		name   string
		advice reason.Code
	}
	largest := slices.MaxFunc([]part{
		{b.Waiting, "waiting", reason.StartWorkerEarlier},
		{b.Solr, "Solr", reason.EnlargeSolr},
		{b.Scoring, "scoring", reason.AddWorkers},
		{b.MySQL, "MySQL", reason.EnlargeMySQL},
	}, func(x, y part) int { return cmp.Compare(x.took, y.took) })
	b.Name, b.Advice = largest.name, reason.Of(largest.advice)
	b.Percent = int(100*largest.took.Seconds()/(busy+b.Waiting).Seconds() + 0.5)
	return &b
}
