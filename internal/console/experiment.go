package console

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"scoutmail/internal/experiment"
	"scoutmail/internal/scout"
)

// reportAge is how long an experiment's report is shown before it is counted again. Counting reads every outcome
// of every participant.
const reportAge = 30 * time.Second

type experimentView struct {
	*scout.Experiment
	// Report is nil while it is being counted.
	Report   *experiment.Report
	Measures []measureView
}

type measureView struct {
	experiment.Comparison
	Tone tone
	Arms [2]intervalView
	// Change and ChangeRange are empty while it is too early to tell.
	Change, ChangeRange string
}

// intervalView is one arm's rate. Start, Width and Mark place it on a scale that both arms share, from 0 to 1.
type intervalView struct {
	Arm                scout.Arm
	Rate, Range        string
	Start, Width, Mark float64
}

// reportKey changes when an experiment stops or a trial begins, since either changes what is counted.
type reportKey struct {
	experiment, trial int64
	stopped           bool
}

func (c *Console) experiment(v *visit) (*page, error) {
	e, err := c.Store.Experiments.Named(v.Context(), v.Form.Get("name"))
	if err != nil {
		return nil, err
	}
	key := reportKey{experiment: e.ID, stopped: e.Stopped()}
	if key.trial, err = c.Store.Ledger.ShadowTrial(v.Context()); err != nil {
		return nil, err
	}
	view := experimentView{Experiment: e}
	view.Report, err = c.reports.get(v.countCtx, key, reportAge, func(ctx context.Context) (experiment.Report, error) {
		return experiment.Load(ctx, c.Store, e)
	})
	if err != nil {
		return nil, err
	}
	if view.Report != nil {
		for _, m := range view.Report.Measures {
			view.Measures = append(view.Measures, v.measureView(m))
		}
	}
	title := v.t("experiment.title")
	return &page{template: "experiment", Tab: "results", Title: title, Live: view.Report == nil, Body: view}, nil
}

func (l *language) measureView(m experiment.Comparison) measureView {
	between := func(format string, e experiment.Estimate) string {
		return l.t("experiment.range", "Low", fmt.Sprintf(format, e.Low), "High", fmt.Sprintf(format, e.High))
	}
	// The room at the end keeps the highest interval off the edge.
	scale := cmp.Or(1.05*max(m.Control.High, m.Treatment.High), 1)
	interval := func(arm scout.Arm, f experiment.Figure) intervalView {
		return intervalView{
			Arm: arm, Rate: fmt.Sprintf("%.2f", f.Rate), Range: between("%.2f", f.Estimate),
			Start: f.Low / scale, Width: (f.High - f.Low) / scale, Mark: f.Rate / scale,
		}
	}
	view := measureView{Comparison: m, Tone: idle}
	view.Arms = [2]intervalView{interval(scout.Control, m.Control), interval(scout.Treatment, m.Treatment)}
	if d := m.Difference; d != nil {
		view.Change, view.ChangeRange = fmt.Sprintf("%+.2f", d.Rate), between("%+.2f", *d)
	}
	if m.Verdict == experiment.Higher || m.Verdict == experiment.Lower {
		view.Tone = bad
		if (m.Verdict == experiment.Higher) == experiment.MoreIsBetter(m.Measure) {
			view.Tone = good
		}
	}
	return view
}
