package main

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// quotaExport holds the flags of `export quotas`.
type quotaExport struct {
	month, company string
}

func (a *app) exportQuotasCommand() *cobra.Command {
	var flags quotaExport
	write := func(ctx context.Context, db *store.Store, out *sheet) error {
		return a.exportQuotas(ctx, db, flags, out)
	}
	command := a.storeExport("quotas", "What each company has used of its quota, by month", write)
	command.Example = "  scoutmail export quotas --month 2026-04 > april.csv\n  scoutmail export quotas --company acme"
	command.Flags().StringVar(&flags.month, "month", "", "only this month, such as 2026-04")
	command.Flags().StringVar(&flags.company, "company", "", "only the company with this id")
	return command
}

func (a *app) exportQuotas(ctx context.Context, db *store.Store, flags quotaExport, out *sheet) error {
	months, err := flags.months(ctx, db, a.today())
	if err != nil {
		return err
	}
	ids, err := flags.companies(ctx, db)
	if err != nil {
		return err
	}
	summaries, err := db.Companies.Summaries(ctx, ids)
	if err != nil {
		return err
	}
	if err := out.row("month", "company_id", "name", "parent_id", "monthly_quota", "used", "left"); err != nil {
		return err
	}
	for _, month := range months {
		uses, err := db.CompanyUses(ctx, month.First(), a.settings.Zone, ids)
		if err != nil {
			return err
		}
		for _, use := range uses {
			if use.Used.Month == 0 && !use.MonthlyQuota.Valid && flags.company == "" {
				continue
			}
			err := out.row(month.String(), use.CompanyID, summaries[use.CompanyID].Name, use.ParentID,
				countCell(use.MonthlyQuota), strconv.Itoa(use.Used.Month), countCell(use.Left()))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// months returns the month that was asked for, or else this one and all that have mail.
func (e quotaExport) months(ctx context.Context, db *store.Store, today scout.Date) ([]scout.Month, error) {
	if e.month != "" {
		month, err := scout.ParseMonth(e.month)
		return []scout.Month{month}, err
	}
	months, err := db.History.Months(ctx)
	months = append(months, today.Month())
	slices.Sort(months)
	return slices.Compact(months), err
}

func (e quotaExport) companies(ctx context.Context, db *store.Store) ([]string, error) {
	if e.company == "" {
		return db.Companies.Find(ctx, "")
	}
	id, err := knownCompany(ctx, db, e.company)
	return []string{id}, err
}

func countCell(count scout.Opt[int]) string {
	if !count.Valid {
		return ""
	}
	return strconv.Itoa(count.V)
}
