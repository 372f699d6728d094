package importer

import (
	"context"
	"regexp"

	"scoutmail/internal/scout"
)

var companySchema = schema[scout.Affiliation]{
	keys:    [][]string{{"company_id"}},
	suspect: regexp.MustCompile(`parent|親`).MatchString,
	fields: []field[scout.Affiliation]{
		{"company_id", "id " + companyIDAliases, into(identity, func(a *scout.Affiliation) *string { return &a.CompanyID }, parseCompanyID)},
		{"parent_id", "parent_company_id 親会社ID 親企業ID 親会社コード", into(words, func(a *scout.Affiliation) *string { return &a.ParentID }, parseCompanyID)},
	},
}

// givesParent is the bit of parent_id in a row's given.
const givesParent = 1 << 1

func importCompanies(ctx context.Context, s *session) error {
	seen := firstRows{}
	return load(ctx, s, &companySchema, func(rows []*row[scout.Affiliation]) error {
		markDuplicates(seen, rows)
		var changes []*row[scout.Affiliation]
		for _, r := range sound(rows) {
			if r.given&givesParent != 0 {
				changes = append(changes, r)
			} else {
				s.summary.Unchanged++
			}
		}
		outcomes, err := s.deferAffiliations(ctx, soundValues(changes))
		if err == nil {
			tally(s, changes, outcomes)
		}
		return err
	})
}
