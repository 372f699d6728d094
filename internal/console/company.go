package console

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/sqldb"
)

// The most rows that the pages of companies list.
const (
	companiesPerPage = 50
	shownCompanyJobs = 200
	shownMonths      = 12
)

// quotaMeter is a count of mails beside the quota that limits it.
type quotaMeter struct {
	Used  int
	Quota scout.Opt[int]
}

type companyRow struct {
	companies.Summary
	ID, ParentID   string
	Month          scout.Month
	Daily, Monthly quotaMeter
}

type companiesView struct {
	Month scout.Month
	// Current reports that Month is this one, and HasEarlier that there was mail before it.
	Current, HasEarlier bool
	Filter              string
	Rows                []companyRow
	// Next is the number of rows before the next page, or 0 if there is none.
	Next int
}

// companies lists the companies, those that have used most in the month first.
func (c *Console) companies(v *visit) (*page, error) {
	ctx, date := v.Context(), scout.DateOf(v.now, c.zone)
	view := &companiesView{Month: date.Month(), Current: true, Filter: strings.TrimSpace(v.Form.Get("name"))}
	if month, err := scout.ParseMonth(v.Form.Get("month")); err == nil && month < view.Month {
		date, view.Month, view.Current = month.First(), month, false
	}
	months, err := c.Store.History.Months(ctx)
	if err != nil {
		return nil, err
	}
	view.HasEarlier = len(months) > 0 && months[0] < view.Month
	ids, err := c.Store.Companies.Find(ctx, view.Filter)
	if err != nil {
		return nil, err
	}
	uses, err := c.Store.CompanyUses(ctx, date, c.zone, ids)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(uses, func(a, b store.CompanyUse) int { return b.Used.Month - a.Used.Month })
	skipped, _ := strconv.Atoi(v.Form.Get("from"))
	skipped = min(max(skipped, 0), len(uses))
	if uses = uses[skipped:]; len(uses) > companiesPerPage {
		uses, view.Next = uses[:companiesPerPage], skipped+companiesPerPage
	}
	view.Rows, err = c.companyRows(ctx, uses)
	return &page{template: "companies", Tab: "companies", Title: v.t("companies.title"), Body: view}, err
}

func (c *Console) companyRows(ctx context.Context, uses []store.CompanyUse) ([]companyRow, error) {
	ids := make([]string, len(uses))
	for i, use := range uses {
		ids[i] = use.CompanyID
	}
	slices.Sort(ids)
	summaries, err := c.Store.Companies.Summaries(ctx, slices.Compact(ids))
	rows := make([]companyRow, len(uses))
	for i, use := range uses {
		rows[i] = companyRow{
			Summary: summaries[use.CompanyID], ID: use.CompanyID, ParentID: use.ParentID, Month: use.Month,
			Daily: quotaMeter{use.Used.Day, use.DailyQuota}, Monthly: quotaMeter{use.Used.Month, use.MonthlyQuota},
		}
	}
	return rows, err
}

type companyView struct {
	companyRow
	// OwnStop reports a stop on the company itself, and Stopped one on it or on a company above it.
	OwnStop, Stopped bool
	// Group has the company's parent and its subsidiaries.
	Group   []companyRow
	Earlier []companyRow
	Jobs    []companyJob
	// MoreJobs counts the jobs that the page leaves out.
	MoreJobs int
}

type companyJob struct {
	companies.Job
	Daily, Monthly quotaMeter
}

func (c *Console) company(v *visit) (*page, error) {
	ctx, id, today := v.Context(), v.Form.Get("id"), scout.DateOf(v.now, c.zone)
	known, err := c.Store.Companies.Knows(ctx, id)
	if err != nil || !known || id == "" {
		return nil, cmp.Or(err, sqldb.ErrNotFound)
	}
	group, err := c.groupOf(ctx, id, today)
	if err != nil {
		return nil, err
	}
	view := &companyView{companyRow: group[0], Group: group[1:]}
	limit, stopped, err := c.employerLimit(ctx, id)
	if err != nil {
		return nil, err
	}
	view.OwnStop, view.Stopped = limit.Stopped, stopped
	if view.Earlier, err = c.earlierMonths(ctx, id, today.Month()); err != nil {
		return nil, err
	}
	jobs, err := c.companyJobs(ctx, id, today)
	view.Jobs = jobs[:min(len(jobs), shownCompanyJobs)]
	view.MoreJobs = len(jobs) - len(view.Jobs)
	return &page{template: "company", Tab: "companies", Title: cmp.Or(view.Name, id), Body: view}, err
}

// groupOf returns a company, then its parent if it has one, and then its subsidiaries.
func (c *Console) groupOf(ctx context.Context, id string, today scout.Date) ([]companyRow, error) {
	revision, err := c.Store.Revision(ctx)
	if err != nil {
		return nil, err
	}
	parents, err := c.Store.Companies.Parents(ctx, revision)
	if err != nil {
		return nil, err
	}
	ids := []string{id}
	if parents[id] != "" {
		ids = append(ids, parents[id])
	}
	for _, company := range slices.Sorted(maps.Keys(parents)) {
		if parents[company] == id {
			ids = append(ids, company)
		}
	}
	uses, err := c.Store.CompanyUses(ctx, today, c.zone, ids)
	if err != nil {
		return nil, err
	}
	return c.companyRows(ctx, uses)
}

// earlierMonths returns the company's use in the latest months before this one in which any mail went out.
func (c *Console) earlierMonths(ctx context.Context, id string, current scout.Month) ([]companyRow, error) {
	months, err := c.Store.History.Months(ctx)
	if err != nil {
		return nil, err
	}
	var all []store.CompanyUse
	for _, month := range slices.Backward(months) {
		if month < current && len(all) < shownMonths {
			uses, err := c.Store.CompanyUses(ctx, month.First(), c.zone, []string{id})
			if err != nil {
				return nil, err
			}
			all = append(all, uses...)
		}
	}
	return c.companyRows(ctx, all)
}

// companyJobs returns a company's jobs, those that have used most in the month first.
func (c *Console) companyJobs(ctx context.Context, id string, today scout.Date) ([]companyJob, error) {
	jobs, err := c.Store.Companies.Jobs(ctx, id)
	if err != nil {
		return nil, err
	}
	nums := make([]scout.JobNum, len(jobs))
	for i, job := range jobs {
		nums[i] = job.Num
	}
	uses, err := c.Store.JobUses(ctx, today, nums)
	rows := make([]companyJob, len(jobs))
	for i, job := range jobs {
		rows[i] = companyJob{
			Job:     job,
			Daily:   quotaMeter{uses[job.Num].Day, scout.Opt[int](job.DailyQuota)},
			Monthly: quotaMeter{uses[job.Num].Month, scout.Opt[int](job.MonthlyQuota)},
		}
	}
	slices.SortStableFunc(rows, func(a, b companyJob) int { return b.Monthly.Used - a.Monthly.Used })
	return rows, err
}
