package importer

import (
	"context"
	"errors"
	"regexp"

	"scoutmail/internal/importer/masschange"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
)

type affiliation = scout.Affiliation

var companySchema = schema[affiliation]{
	keys:    [][]string{{"company_id"}},
	suspect: regexp.MustCompile(`parent|親`).MatchString,
	fields: []field[affiliation]{{
		"company_id", "id " + scout.CompanyIDAliases,
		into(identity, func(a *affiliation) *string { return &a.CompanyID }, parseCompanyID),
	}, {
		"parent_id", "parent_company_id 親会社ID 親企業ID 親会社コード",
		into(words, func(a *affiliation) *string { return &a.ParentID }, parseCompanyID),
	}},
}

func importCompanies(ctx context.Context, s *session) error {
	accepted, readErr := readCompanies(ctx, s)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// The rows read before a fault in the input are judged as if they were all of it.
	return errors.Join(readErr, storeCompanies(ctx, s, accepted))
}

// readCompanies returns the rows that can be stored. It stores none, because whether a row makes a cycle depends on
// those before it, and any of them may yet be withheld.
func readCompanies(ctx context.Context, s *session) (accepted []affiliation, err error) {
	seen := firstRows{}
	err = load(ctx, s, &companySchema, func(rows []*row[affiliation]) error {
		markDuplicates(seen, rows)
		var changes []*row[affiliation]
		for _, r := range validRows(rows) {
			if companySchema.has(r.given, "parent_id") {
				changes = append(changes, r)
			} else {
				s.summary.Unchanged++
			}
		}
		outcomes, err := s.db.Companies.PutAffiliations(ctx, imports.DryRun, append(accepted, validValues(changes)...))
		if err != nil {
			return err
		}
		tally(s, changes, outcomes[len(accepted):])
		accepted = append(accepted, validValues(changes)...)
		return nil
	})
	return accepted, err
}

// storeCompanies stores the rows. If they are a mass change, it stores only those that lose no parent.
func storeCompanies(ctx context.Context, s *session, rows []affiliation) error {
	revision, err := s.db.Revision(ctx)
	if err != nil {
		return err
	}
	parents, err := s.db.Companies.Parents(ctx, revision)
	if err != nil {
		return err
	}
	changes := masschange.NewTally(masschange.Companies())
	var harmless []affiliation
	for _, wanted := range rows {
		stored := affiliation{CompanyID: wanted.CompanyID, ParentID: parents[wanted.CompanyID]}
		changes.Add(&stored, &wanted)
		if !changes.Watches(&stored, &wanted) {
			harmless = append(harmless, wanted)
		}
	}
	findings, err := changes.Findings(func(visit func(*affiliation)) error {
		for company, parent := range parents {
			visit(&affiliation{CompanyID: company, ParentID: parent})
		}
		return nil
	})
	if err != nil {
		return err
	}
	refusal, err := s.judge(ctx, findings)
	if err != nil {
		return err
	}
	if refusal != nil {
		s.summary.withhold(0, len(rows)-len(harmless))
		rows = harmless
	}
	_, err = s.db.Companies.PutAffiliations(ctx, s.mode, rows)
	return errors.Join(refusal, err)
}
