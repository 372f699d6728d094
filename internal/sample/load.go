package sample

import (
	"context"

	"scoutmail/internal/store"
	"scoutmail/internal/store/imports"
)

// Load stores the whole market.
func (m *Market) Load(ctx context.Context, db *store.Store) error {
	if err := db.Catalogues.Put(ctx, m.Catalogue()); err != nil {
		return err
	}
	if err := db.Companies.EditTerms(ctx, imports.Write, m.addTerms); err != nil {
		return err
	}
	if err := load(ctx, m.Jobs, m.Job, db.Records.PutJobs); err != nil {
		return err
	}
	return load(ctx, m.Candidates, m.Candidate, db.Records.PutCandidates)
}

func load[R any](ctx context.Context, count int, record func(int) R, put func(context.Context, []R) error) error {
	batch := make([]R, 0, 5000)
	for i := range count {
		if batch = append(batch, record(i)); len(batch) == cap(batch) || i == count-1 {
			if err := put(ctx, batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return nil
}
