package console

import (
	"math"
	"slices"
	"strconv"
	"time"

	"scoutmail/internal/forecast"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// runCard is how a run stands.
type runCard struct {
	*scout.Run
	forecast.Report
	Temporal string
	// Done counts the finished chunks and ranges, of Total.
	Done, Total int
	steps       []scout.Step
}

// Took is 0 until the run has ended.
func (r *runCard) Took() time.Duration { return max(r.EndedAt.Sub(r.FrozenAt), 0) }

func (c *Console) runCard(v *visit, run *scout.Run) (card *runCard, err error) {
	card = &runCard{Run: run, Temporal: c.Workflows.RunURL(run), Total: run.Chunks + run.Ranges}
	if card.steps, err = c.Store.Runs.Steps(v.Context(), run.ID); err != nil {
		return nil, err
	}
	for _, step := range card.steps {
		if step.Stage == scout.StageScore || step.Stage == scout.StageRank {
			card.Done++
		}
	}
	card.Report, err = c.Forecasts.Of(v.Context(), run, card.steps, v.now)
	if c.Health.Latest().StopsMatch() {
		card.Report = card.Stalled()
	}
	return card, err
}

type runView struct {
	*runCard
	Timeline *timeline
	Spent    []meter
	Funnel   []meter
	Suited   *suitedView
	Plots    []*columnPlot
	Slots    []*slotCard
	Shadows  []*scout.ShadowSlot
	Dead     []runs.DeadLetter
	Counting bool
}

// meter is a row of a bar chart.
type meter struct {
	Label, Value string
	Share        float64
}

func (c *Console) run(v *visit) (*page, error) {
	ctx := v.Context()
	id, err := strconv.ParseInt(v.PathValue("id"), 10, 64)
	if err != nil {
		return nil, sqldb.ErrNotFound
	}
	run, err := c.Store.Runs.Run(ctx, scout.RunID(id))
	if err != nil {
		return nil, err
	}
	view := new(runView)
	if view.runCard, err = c.runCard(v, run); err != nil {
		return nil, err
	}
	view.Timeline, view.Spent = v.timeline(run, view.steps, v.now), v.spent(view.Bottleneck)
	if view.Dead, err = c.deadLetters(v, run); err != nil {
		return nil, err
	}
	if run.State == scout.RunPublished {
		err = c.addResults(v, view)
	}
	view.Counting = v.counting
	sending := slices.ContainsFunc(view.Slots, func(s *slotCard) bool { return !s.Ended() })
	live := run.State == scout.RunRunning || sending
	return &page{template: "run", Tab: "history", Title: v.runTitle(run), Live: live, Body: view}, err
}

func (l *language) spent(b *forecast.Bottleneck) (meters []meter) {
	if b == nil {
		return nil
	}
	row := func(name string, took time.Duration) meter {
		return meter{l.name("spent", name), l.took(took), share(took, b.Solr+b.Scoring+b.MySQL+b.Waiting)}
	}
	return []meter{row("Solr", b.Solr), row("scoring", b.Scoring), row("MySQL", b.MySQL), row("waiting", b.Waiting)}
}

// addResults adds what a published run led to.
func (c *Console) addResults(v *visit, view *runView) error {
	run := view.Run
	slots, err := c.Store.Ledger.SlotsOfRun(v.Context(), run.ID)
	if err != nil {
		return err
	}
	if view.Slots, err = c.slotCards(v, slots); err != nil {
		return err
	}
	shadows, err := c.Store.Ledger.ShadowSlots(v.Context())
	if err != nil {
		return err
	}
	view.Shadows = slices.DeleteFunc(shadows, func(s *scout.ShadowSlot) bool { return s.Run != run.ID })
	counts, err := c.shortlistCounts(v.countCtx, run)
	if err != nil {
		return err
	}
	mailed, err := c.mailExposure(v.countCtx, run.Date)
	if err != nil {
		return err
	}
	if v.counting = v.counting || counts == nil || mailed == nil; !v.counting {
		view.Funnel = v.funnel(run, counts.pairs, view.Slots)
		// An old run's shortlists may have been pruned.
		if counts.pairs > 0 {
			view.Suited = v.suited(counts.bestFits[:], c.Explainer.MinFit())
			listed := v.exposurePlot("plot.listed", counts.exposure, run.Jobs)
			view.Plots = append(view.Plots, v.scorePlot(counts.scores[:]), listed)
		}
		// The day's real mail did not come from a trial's run.
		if counts.pairs > 0 && run.Shadow == 0 {
			view.Plots = append(view.Plots, v.exposurePlot("plot.mailed", *mailed, run.Jobs))
		}
	}
	recent, err := c.Store.Runs.RunsBefore(v.Context(), run.ID, 10*recentDays)
	view.Plots = append(view.Plots, v.pairsPlot(run.Date, run.Shadow != 0, append([]*scout.Run{run}, recent...)))
	return err
}

// pairsPlot shows each day's last published run, among the shadow runs or the real ones. runs are newest first.
func (l *language) pairsPlot(last scout.Date, shadow bool, runs []*scout.Run) *columnPlot {
	pairs := map[scout.Date]int{}
	for _, run := range slices.Backward(runs) {
		if run.State == scout.RunPublished && (run.Shadow != 0) == shadow {
			pairs[run.Date] = int(run.Pairs)
		}
	}
	if shadow {
		return l.dayPlot("plot.trial_pairs", last, pairs)
	}
	return l.dayPlot("plot.pairs", last, pairs)
}

func (l *language) funnel(run *scout.Run, shortlisted int, slots []*slotCard) []meter {
	var planned, sent int
	for _, slot := range slots {
		planned, sent = planned+slot.Tally.Planned, sent+slot.Tally.Sent
	}
	all := run.Jobs * run.Candidates
	row := func(key string, count int) meter {
		// The counts span five orders of magnitude.
		return meter{l.t(key), number(count), min(math.Log1p(float64(count))/math.Log1p(float64(max(all, 1))), 1)}
	}
	meters := []meter{row("funnel.all", all), row("funnel.eligible", int(run.Pairs))}
	if shortlisted > 0 {
		meters = append(meters, row("funnel.shortlisted", shortlisted))
	}
	if run.Shadow != 0 {
		return meters
	}
	return append(meters, row("funnel.planned", planned), row("funnel.sent", sent))
}
