package delivery

import (
	"context"
	"fmt"
	"math"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/ledger"
)

// noisyPairs is the count below which a market is too small for a change to mean anything.
const noisyPairs = 100

// Planner chooses a slot's mails.
type Planner struct {
	Store       *store.Store
	JobsPerMail int
	MinScore    scout.Score
	MinFit      scout.Fit
	Pacing      scout.Pacing
	// SpreadExposure finds a place for jobs that have reached nobody lately.
	SpreadExposure bool
	// HoldFactor is how far a run may depart from recent ones before its slot is held. 0 is any distance.
	HoldFactor float64
}

// Plan returns what a slot of a date would send now from a run. It saves nothing.
func (p *Planner) Plan(ctx context.Context, run *scout.Run, date scout.Date) (*ledger.Plan, error) {
	if err := p.Store.Ledger.FoldLedger(ctx); err != nil {
		return nil, err
	}
	d, err := p.newDraft(ctx, run, date)
	if err != nil {
		return nil, err
	}
	if err := d.addEveryone(ctx); err != nil {
		return nil, err
	}
	d.allocate()
	if p.SpreadExposure {
		if err := d.spread(ctx); err != nil {
			return nil, err
		}
	}
	d.fillMails()
	plan := d.plan()
	plan.Hold, err = p.hold(ctx, run)
	return plan, err
}

// Forecast is what a slot would decide for some candidates now, if nobody else competed for quotas or exposure.
type Forecast struct {
	// Mails has the mail of each who has something new, which is Barred if it would not be sent.
	Mails     map[scout.CandidateNum]*scout.PlannedMail
	Decisions ledger.Decided
	// Jobs has those of the mails, fit to be rendered.
	Jobs map[scout.JobNum]*scout.JobVersion
	// Experiment is the one that the mails' arms belong to, or nil.
	Experiment *scout.Experiment
}

// Forecast decides for a few candidates as Plan does, and reads only what bears on them.
func (p *Planner) Forecast(
	ctx context.Context, run *scout.Run, date scout.Date, candidates ...scout.CandidateNum,
) (*Forecast, error) {
	d, err := p.newDraft(ctx, run, date)
	if err != nil {
		return nil, err
	}
	d.dues = map[scout.CandidateNum]Due{}
	if err := d.addOnly(ctx, candidates); err != nil {
		return nil, err
	}
	d.allocate()
	d.fillMails()
	forecast := &Forecast{Mails: map[scout.CandidateNum]*scout.PlannedMail{}, Decisions: ledger.Decided{}, Jobs: d.Jobs}
	forecast.Experiment = d.Experiment
	for _, e := range d.entries {
		forecast.Decisions[e.candidate] = new(d.decisions(e, nil))
		if e.mail != nil {
			forecast.Mails[e.candidate] = e.mail
		}
	}
	return forecast, nil
}

// hold returns why a slot of a run must wait for an operator.
func (p *Planner) hold(ctx context.Context, run *scout.Run) (reason.Reason, error) {
	// An operator who let one slot of this run go has judged the run.
	judged, err := p.Store.Ledger.RunWasMailed(ctx, run)
	if err != nil || judged || p.HoldFactor == 0 {
		return reason.Reason{}, err
	}
	recent, err := p.Store.Runs.RunsBefore(ctx, run.ID, scout.RecentRuns)
	return departure(run, recent, p.HoldFactor), err
}

// departure says how a run's share of eligible pairs departs from the median of recent runs, if it does.
func departure(run *scout.Run, recent []*scout.Run, factor float64) reason.Reason {
	size := func(r *scout.Run) float64 { return float64(r.Jobs) * float64(r.Candidates) }
	var shares []float64
	for _, r := range recent {
		if r.Pairs >= noisyPairs {
			shares = append(shares, float64(r.Pairs)/size(r))
		}
	}
	if len(shares) == 0 {
		return reason.Reason{}
	}
	slices.Sort(shares)
	expected, actual := shares[len(shares)/2]*size(run), float64(run.Pairs)
	if low, high := min(expected, actual), max(expected, actual); high < noisyPairs || high <= low*factor {
		return reason.Reason{}
	}
	usual := int(math.Round(expected))
	return reason.Reason{Code: reason.OddRun, Name: fmt.Sprint(run.ID), Count: int(run.Pairs), Limit: usual}
}
