package importer

import (
	"context"
	"errors"
	"maps"
	"regexp"

	"scoutmail/internal/importer/masschange"
	"scoutmail/internal/scout"
)

type company = scout.Company

var parseQuota = countWith(scout.MaxQuota, scout.QuotaUnits...)

var companySchema = schema[company]{
	keys:    [][]string{{"company_id"}},
	suspect: regexp.MustCompile(`parent|親|quota|上限`).MatchString,
	fields: []field[company]{{
		name: "company_id", aliases: "id " + scout.CompanyIDAliases,
		access: into(identity, func(c *company) *string { return &c.CompanyID }, parseCompanyID),
	}, {
		name: "parent_id", aliases: "parent_company_id 親会社ID 親企業ID 親会社コード",
		access: into(words, func(c *company) *string { return &c.ParentID }, parseCompanyID),
	}, {
		name: "name", aliases: "company_name 企業名 会社名 社名",
		access: into(words, func(c *company) *string { return &c.Name }, lineUpTo(scout.MaxLabelLength)),
	}, {
		name: "daily_quota", aliases: scout.DailyQuotaAliases,
		access: into(quantity, func(c *company) *scout.Opt[int] { return &c.DailyQuota }, parseQuota),
	}, {
		name: "monthly_quota", aliases: scout.MonthlyQuotaAliases,
		access: into(quantity, func(c *company) *scout.Opt[int] { return &c.MonthlyQuota }, parseQuota),
	}},
}

// companyImport reads all rows before it stores any. Whether a row makes a cycle depends on those before it, and
// any of them may yet be withheld.
type companyImport struct {
	stored map[string]company
	// tree has the parents that the accepted rows would give.
	tree     scout.CompanyTree
	levels   companyLevels
	accepted []*row[company]
	// limits has the parts that limit mail of the rows that are not stored.
	limits []company
}

func importCompanies(ctx context.Context, s *session) error {
	k, err := newCompanyImport(ctx, s)
	if err != nil {
		return err
	}
	seen := firstRows{}
	readErr := load(ctx, s, &companySchema, func(rows []*row[company]) error {
		markDuplicates(seen, rows)
		k.markSums(rows)
		valid := validRows(rows)
		outcomes := make([]scout.Outcome, len(valid))
		for i, r := range valid {
			outcomes[i] = k.take(r)
		}
		tally(s, valid, outcomes)
		for _, r := range rows {
			if r.fault != nil && !r.doubtful && !errors.Is(r.fault, errSumRow) {
				k.keepLimits(r.values)
			}
		}
		return nil
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// The rows read before a fault in the input are judged as if they were all of it.
	return errors.Join(readErr, k.store(ctx, s))
}

func newCompanyImport(ctx context.Context, s *session) (*companyImport, error) {
	revision, err := s.db.Revision(ctx)
	if err != nil {
		return nil, err
	}
	k := &companyImport{stored: map[string]company{}}
	if k.tree, err = s.db.Companies.Parents(ctx, revision); err != nil {
		return nil, err
	}
	k.levels = levelsOf(k.tree)
	rollout, err := s.db.Rollout.Rollout(ctx)
	if err != nil {
		return nil, err
	}
	for id, limit := range rollout.Employers {
		k.stored[id] = company{CompanyTerms: limit.CompanyTerms}
	}
	for id, parent := range k.tree {
		stored := k.stored[id]
		stored.ParentID = parent
		k.stored[id] = stored
	}
	return k, nil
}

var (
	sumLabel  = regexp.MustCompile(`^((grand|sub)?totals?|sum|総?合計|総計|小計|計)$`)
	errSumRow = errors.New("company_id: this looks like a row of sums; if it is a company, give its name")
)

// markSums rejects a spreadsheet's rows of sums. Only the id is required, so they would pass for companies.
func (k *companyImport) markSums(rows []*row[company]) {
	for _, r := range rows {
		c := &r.values
		_, known := k.stored[c.CompanyID]
		if !known && c.Name == "" && c.ParentID == "" && sumLabel.MatchString(nameKey(c.CompanyID)) {
			r.fault, r.repeated = errSumRow, false
		}
	}
}

// keepLimits notes the quotas and the first parent of a row that is not stored. They can only mean less mail.
func (k *companyImport) keepLimits(asked company) {
	if asked.CompanyID == "" {
		return
	}
	if asked.ParentID != "" && k.tree[asked.CompanyID] == "" {
		k.levels.apply(k.tree, asked.Affiliation)
	}
	if k.stored[asked.CompanyID].ParentID != "" || k.tree[asked.CompanyID] != asked.ParentID {
		asked.ParentID = ""
	}
	k.limits = append(k.limits, asked)
}

// versions returns a row's company as it is stored, and as the row would make it.
func (k *companyImport) versions(r *row[company]) (stored, wanted company) {
	stored = k.stored[r.values.CompanyID]
	stored.CompanyID = r.values.CompanyID
	wanted = stored
	companySchema.copyGiven(r, &wanted)
	return stored, wanted
}

// take accepts a row unless it makes a cycle or too deep a tree, and says what it would change.
func (k *companyImport) take(r *row[company]) scout.Outcome {
	stored, wanted := k.versions(r)
	if outcome := k.levels.apply(k.tree, wanted.Affiliation); outcome.Change == scout.Rejected {
		return outcome
	}
	k.accepted = append(k.accepted, &row[company]{values: r.values, given: r.given})
	switch {
	case stored == wanted:
		return scout.Outcome{Change: scout.Unchanged}
	case stored.ParentID == "" && stored.CompanyTerms == scout.CompanyTerms{}:
		return scout.Outcome{Change: scout.Added}
	}
	return scout.Outcome{Change: scout.Updated}
}

// store stores the accepted rows. If they are a mass change, it stores only those that lose no parent and no quota.
func (k *companyImport) store(ctx context.Context, s *session) error {
	changes := masschange.NewTally(masschange.Companies())
	var harmless, watched []*row[company]
	for _, r := range k.accepted {
		stored, wanted := k.versions(r)
		changes.Add(&stored, &wanted)
		if changes.Watches(&stored, &wanted) {
			watched = append(watched, r)
		} else {
			harmless = append(harmless, r)
		}
	}
	findings, err := changes.Findings(func(visit func(*company)) error {
		for stored := range maps.Values(k.stored) {
			visit(&stored)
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
	rows := k.accepted
	if refusal != nil {
		s.summary.withhold(0, len(watched))
		rows = harmless
		for _, r := range watched {
			k.keepLimits(r.values)
		}
	}
	return errors.Join(refusal, writeCompanies(ctx, s, rows, k.limits))
}

func writeCompanies(ctx context.Context, s *session, rows []*row[company], limits []company) error {
	var affiliations []scout.Affiliation
	for _, r := range rows {
		if companySchema.has(r.given, "parent_id") {
			affiliations = append(affiliations, r.values.Affiliation)
		}
	}
	for _, c := range limits {
		if c.ParentID != "" {
			affiliations = append(affiliations, c.Affiliation)
		}
	}
	if _, err := s.db.Companies.PutAffiliations(ctx, s.mode, affiliations); err != nil {
		return err
	}
	return s.db.Companies.EditTerms(ctx, s.mode, func(terms map[string]scout.CompanyTerms) {
		for _, r := range rows {
			wanted := company{CompanyTerms: terms[r.values.CompanyID]}
			companySchema.copyGiven(r, &wanted)
			terms[r.values.CompanyID] = wanted.CompanyTerms
		}
		for _, c := range limits {
			if lowered := terms[c.CompanyID]; lowered.KeepRefusals(c.CompanyTerms) {
				terms[c.CompanyID] = lowered
			}
		}
	})
}
