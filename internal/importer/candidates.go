package importer

import (
	"cmp"
	"context"
	"fmt"

	"scoutmail/internal/scout"
)

type candidate = scout.Candidate

func candidateSchema(catalogue *scout.Catalogue) *schema[candidate] {
	titles := titlesOf(catalogue.Candidates)
	return &schema[candidate]{
		fields:   withSparePay(fieldsOf(catalogue.Candidates), spareCandidatePay, titles),
		titles:   titles,
		applyPay: applyCandidatePay,
		keys:     [][]string{{"id"}},
		about: func(c *candidate) scout.Subject {
			return scout.Subject{CandidateID: c.ID, Address: scout.Address(c.Email)}
		},
		suspect: suspectOfCandidate,
		status:  &candidateStatus,
	}
}

func importCandidates(ctx context.Context, s *session) error {
	checkOwn := ownCheck(s.catalogue.Candidates)
	err := recordImport[candidate]{
		schema:    candidateSchema(s.catalogue),
		check:     func(c *candidate) error { return cmp.Or(checkRequired(scout.CandidateFields, c), checkOwn(c)) },
		patch:     s.db.Records.PatchCandidates,
		ids:       s.db.Records.CandidateIDTable(),
		newGuard:  guardCandidates,
		safeguard: holdCandidates,
		accepted:  noteCandidates,
	}.load(ctx, s)
	if err != nil {
		return err
	}
	return warnOfPlaceholders(ctx, s)
}

// warnOfPlaceholders looks at every address, so a small import is spared it.
func warnOfPlaceholders(ctx context.Context, s *session) error {
	if s.summary.Rows <= scout.MaxSharers {
		return nil
	}
	count, err := s.db.Records.CountAtPlaceholders(ctx)
	if count > 0 {
		s.summary.Warnings = append(s.summary.Warnings, fmt.Sprintf("%d candidates get no mail, because more than "+
			"%d have their address, which is taken for a placeholder", count, scout.MaxSharers))
	}
	return err
}

// noteCandidates counts the blocks of accepted rows that match no company, and finds the holds that they correct.
func noteCandidates(ctx context.Context, s *session, rows []*row[candidate]) error {
	var blocks []string
	for _, r := range rows {
		blocks = append(blocks, r.values.BlockedCompanies...)
	}
	if err := s.countUnmatched(ctx, blocks); err != nil {
		return err
	}
	return noteCorrections(ctx, s, rows)
}
