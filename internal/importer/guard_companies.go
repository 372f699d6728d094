package importer

import (
	"context"
	"errors"

	"scoutmail/internal/importer/masschange"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
)

// deferAffiliations returns the outcomes that a batch of companies will have, and keeps its changes for the verdict.
// All of them wait, since whether one makes a cycle depends on those before it.
func (s *session) deferAffiliations(ctx context.Context, batch []scout.Affiliation) ([]scout.Outcome, error) {
	earlier := len(s.affiliations)
	outcomes, err := s.db.Companies.PutAffiliations(ctx, imports.DryRun, append(s.affiliations, batch...))
	if err != nil {
		return nil, err
	}
	for i, outcome := range outcomes[earlier:] {
		if outcome.Change != scout.Rejected {
			s.affiliations = append(s.affiliations, batch[i])
		}
	}
	return outcomes[earlier:], nil
}

// importGuardedCompanies is importCompanies, followed by the verdict on what it deferred.
func importGuardedCompanies(ctx context.Context, s *session) error {
	readErr := importCompanies(ctx, s)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	revision, err := s.db.Revision(ctx)
	if err != nil {
		return errors.Join(readErr, err)
	}
	parents, err := s.db.Companies.CompanyParents(ctx, revision)
	if err != nil {
		return errors.Join(readErr, err)
	}
	tally := masschange.NewTally(masschange.Companies())
	// A company that gains its first parent only comes under more blocks.
	var harmless []scout.Affiliation
	for _, wanted := range s.affiliations {
		stored := scout.Affiliation{CompanyID: wanted.CompanyID, ParentID: parents[wanted.CompanyID]}
		if tally.Add(&stored, &wanted); !tally.Watches(&stored, &wanted) {
			harmless = append(harmless, wanted)
		}
	}
	findings, _ := tally.Findings(func(visit func(*scout.Affiliation)) error {
		for company, parent := range parents {
			visit(&scout.Affiliation{CompanyID: company, ParentID: parent})
		}
		return nil
	})
	refusal, err := s.judge(ctx, findings)
	if refusal != nil {
		s.summary.withhold(0, len(s.affiliations)-len(harmless))
		s.affiliations = harmless
	}
	if err == nil {
		_, err = s.db.Companies.PutAffiliations(ctx, s.mode, s.affiliations)
	}
	return errors.Join(readErr, refusal, err)
}
