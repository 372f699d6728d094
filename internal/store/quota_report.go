package store

import (
	"context"
	"time"

	"scoutmail/internal/scout"
)

// CompanyUse is what a company's real and imported mail has used of its quotas.
type CompanyUse struct {
	// Company has the quotas that held at the end of the month, or that hold now if the month is not over.
	scout.Company
	Month scout.Month
	Used  scout.QuotaUse
}

// Left returns what is left of the monthly quota, if there is one.
func (u CompanyUse) Left() scout.Opt[int] {
	return scout.Opt[int]{V: max(u.MonthlyQuota.V-u.Used.Month, 0), Valid: u.MonthlyQuota.Valid}
}

// CompanyUses reports on some companies, in the same order, for a date and its month.
func (s *Store) CompanyUses(
	ctx context.Context, date scout.Date, zone *time.Location, ids []string,
) ([]CompanyUse, error) {
	revision, err := s.Revision(ctx)
	if err != nil {
		return nil, err
	}
	parents, err := s.Companies.Parents(ctx, revision)
	if err != nil {
		return nil, err
	}
	terms, err := s.Companies.TermsAt(ctx, date.Month().Add(1).First().Start(zone))
	if err != nil {
		return nil, err
	}
	imported, err := s.History.QuotaUses(ctx, revision, date)
	if err != nil {
		return nil, err
	}
	sent, err := s.Ledger.CompanyUses(ctx, date, ids)
	uses := make([]CompanyUse, len(ids))
	for i, id := range ids {
		uses[i] = CompanyUse{Month: date.Month(), Used: sent[id].Plus(imported.Companies[id])}
		uses[i].CompanyID, uses[i].ParentID, uses[i].CompanyTerms = id, parents[id], terms[id]
	}
	return uses, err
}

// JobUses returns what some jobs' real and imported mail has used on a date and in its month.
func (s *Store) JobUses(
	ctx context.Context, date scout.Date, jobs []scout.JobNum,
) (map[scout.JobNum]scout.QuotaUse, error) {
	revision, err := s.Revision(ctx)
	if err != nil {
		return nil, err
	}
	imported, err := s.History.JobUses(ctx, revision, date)
	if err != nil {
		return nil, err
	}
	uses, err := s.Ledger.JobUses(ctx, date, jobs)
	if err != nil {
		return nil, err
	}
	for _, job := range jobs {
		uses[job] = uses[job].Plus(imported[job])
	}
	return uses, nil
}
