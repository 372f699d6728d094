package delivery

import (
	"context"
	"fmt"
	"slices"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/experiments"
)

// Experiment returns the experiment that a slot would follow if it were planned from a run now, or nil. A run that
// is too old to have the treatment's scores serves no arm, so such a slot is outside the experiment.
func (p *Planner) Experiment(ctx context.Context, run *scout.Run) (*scout.Experiment, error) {
	e, err := p.Store.Experiments.Running(ctx)
	if err != nil || e == nil || e.Changes.Scoring != nil && run.Revision < e.Revision {
		return nil, err
	}
	return e, nil
}

// enrol notes a recipient who counts in the experiment.
func (d *draft) enrol(r *policy.Recipient) {
	if d.TakesPart(r) {
		participant := scout.Participant{Candidate: r.Num, Person: slices.Min(r.Members), Arm: r.Arm}
		d.participants = append(d.participants, participant)
	}
}

// experimentPart returns nil for a slot that is in no experiment.
func (d *draft) experimentPart() *experiments.Part {
	if d.Experiment == nil {
		return nil
	}
	return &experiments.Part{
		Experiment: d.Experiment.ID, Trial: d.run.Shadow, Day: d.Today, Participants: d.participants,
	}
}

// experimentForClaims returns the experiment of a planned slot, or nil. It leaves out min_fit, which the plan has
// applied, since the ledger keeps no fits.
func experimentForClaims(ctx context.Context, db *store.Store, key scout.SlotKey) (*scout.Experiment, error) {
	e, err := db.Experiments.OfSlot(ctx, 0, key)
	if e != nil {
		e.Changes.MinFit = nil
	}
	return e, err
}

// With returns a composer that has an arm's own templates, or c if templates is nil.
func (c *Composer) With(templates *scout.Templates) (_ *Composer, err error) {
	if templates == nil {
		return c, nil
	}
	own := *c
	if own.Renderer, err = c.Renderer.WithTemplates(*templates); err != nil {
		return nil, fmt.Errorf("the experiment's templates: %w", err)
	}
	return &own, nil
}

// treatmentComposer returns the composer for the treatment arm of a planned slot.
func (s *Sender) treatmentComposer(ctx context.Context, key scout.SlotKey) (*Composer, error) {
	e, err := s.store.Experiments.OfSlot(ctx, 0, key)
	if err != nil || e == nil {
		return s.opts.Composer, err
	}
	return s.opts.Composer.With(e.Changes.Templates)
}
