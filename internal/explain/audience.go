package explain

import (
	"context"
	"errors"
	"time"

	"scoutmail/internal/importer"
	"scoutmail/internal/match"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store/companies"
)

// recruitersStep is the multiple to which a recruiter's figures are rounded down, so that none stands for one person.
const recruitersStep = 10

// ErrNoSearch reports that keywords which a run has not seen cannot be searched for now.
var ErrNoSearch = pipeline.ErrNoSearch

// DraftError is what is wrong with a draft job.
type DraftError struct {
	// Field is empty if the fault lies in no one field.
	Field string
	error
}

// Drafts says whom jobs would reach that a run has not seen. It is safe for concurrent use.
type Drafts struct {
	*Explainer
	currency scout.Currency
}

// WithDrafts returns an explainer that also takes drafts. Only new keywords need the index, which may be nil.
func (e *Explainer) WithDrafts(index *solr.Client, currency scout.Currency) *Drafts {
	own := *e
	own.pipeline = pipeline.New(e.store, index)
	return &Drafts{&own, currency}
}

// WarmDrafts loads all that drafts need, or keeps it loaded.
func (d *Drafts) WarmDrafts(ctx context.Context, run *scout.Run) error {
	return d.pipeline.WarmDrafts(ctx, run)
}

// Audience is whom a draft job would reach among a run's candidates.
type Audience struct {
	Run  scout.RunID `json:"run"`
	Date scout.Date  `json:"date"`
	Open bool        `json:"open" doc:"A job that is closed matches nobody."`
	Reach
	// ForRecruiter is worked out as if nobody had blocked anyone. So no comparison of such figures shows a block.
	ForRecruiter Reach    `json:"for_recruiter" doc:"The only figures that are safe to show a recruiter."`
	Unused       []string `json:"unused,omitempty" doc:"The members of the request that are no field of a job."`
}

// Reach is the size of an audience, and what each condition does to it.
type Reach struct {
	Matched    int         `json:"matched"`
	Candidates int         `json:"candidates"`
	Conditions []Condition `json:"conditions"`
	Relax      match.Rule  `json:"relax,omitempty" doc:"The employer's condition without which it would grow most."`
}

// Audience takes a job as a JSON object that `import jobs` could read. Its errors include DraftError.
func (d *Drafts) Audience(ctx context.Context, run *scout.Run, object []byte) (*Audience, error) {
	zone, err := time.LoadLocation(run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	draft, err := importer.ReadDraft(ctx, d.store, object, importer.Options{Zone: zone, Currency: d.currency})
	if err != nil {
		return nil, asDraftError(err)
	}
	job := &draft.Job
	scorer, err := d.pipeline.DraftScorer(ctx, run, draft.Catalogue, job)
	if err != nil {
		return nil, asDraftError(err)
	}
	named, err := d.store.Companies.BlocksNaming(ctx, companies.Company{ID: job.CompanyID, Name: job.CompanyName})
	if err != nil {
		return nil, err
	}
	catalogue, err := d.store.Catalogues.At(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	reachOf := func(funnel *match.Funnel) Reach {
		s := subject{run: run, catalogue: catalogue, zone: zone, job: &scout.JobVersion{Job: *job}, funnel: funnel}
		figures := s.figures()
		return Reach{figures.Audience, figures.Candidates, figures.Conditions, figures.Relax}
	}
	exact, withoutBlocks := scorer.DraftFunnels(job, named)
	return &Audience{
		Run: run.ID, Date: run.Date, Open: exact.Open, Unused: draft.Unused,
		Reach: reachOf(exact), ForRecruiter: rounded(reachOf(withoutBlocks)),
	}, nil
}

func asDraftError(err error) error {
	_, rejected := errors.AsType[importer.RowError](err)
	_, unanswerable := errors.AsType[pipeline.DraftError](err)
	if rejected || unanswerable {
		return DraftError{importer.FieldOf(err), err}
	}
	return err
}

func rounded(r Reach) Reach {
	counts := []*int{&r.Matched, &r.Candidates}
	for i := range r.Conditions {
		c := &r.Conditions[i]
		counts = append(counts, &c.Removes, &c.RemovesAlone, &c.Left)
	}
	for _, count := range counts {
		*count -= *count % recruitersStep
	}
	return r
}
