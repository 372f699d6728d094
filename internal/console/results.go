package console

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"scoutmail/internal/display"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/results"
)

const (
	defaultResultDays = 30
	shownBest         = 20
	// resultsAge is how far the totals may fall behind while nobody looks at them.
	resultsAge = 10 * time.Minute
	// resultsWait is how long the page waits for the latest mail to be counted. Reading 90 days takes the rest of
	// its time.
	resultsWait = 100 * time.Millisecond
	// resultsRest is how many times its own length a count is good for. While a slot is sending there is always more
	// to count, and an open page must not take the senders' share of MySQL.
	resultsRest = 5
)

// resultPeriods are the periods that have a link, in days.
var resultPeriods = []int{7, defaultResultDays, 90}

type resultsView struct {
	Query results.Query
	// Counting reports that the latest mail or outcomes are not in the totals yet.
	Counting  bool
	Unmatched int
	Periods   []resultPeriod
	// Empty reports that no mail is selected.
	Empty bool
	// Invented reports that some of the totals were made up by the demo.
	Invented       bool
	Funnel, Losses []resultFigure
	Plots          []*columnPlot
	Tables         []resultTable
	Experiments    []*scout.Experiment
}

// MoreUnmatched reports that Unmatched was not counted to the end.
func (r resultsView) MoreUnmatched() bool { return r.Unmatched == results.MostUnmatched }

type resultPeriod struct {
	Days    int
	Link    string
	Current bool
}

// updateResults brings the totals up to date if they are older than maxAge, and reports whether that ended before
// ctx did. If not, the counting goes on. A long backlog takes several calls.
func (c *Console) updateResults(ctx context.Context, maxAge time.Duration) (done bool, err error) {
	maxAge = max(maxAge, min(resultsRest*time.Duration(c.resultsTook.Load()), loadLimit))
	_, err = c.resultUpdates.get(ctx, struct{}{}, maxAge, func(ctx context.Context) (struct{}, error) {
		began := time.Now()
		err := c.Store.Results.Update(ctx)
		c.resultsTook.Store(int64(time.Since(began)))
		return struct{}{}, cmp.Or(ctx.Err(), err)
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return false, nil
	}
	return ctx.Err() == nil, err
}

// resultsQuery reads the form, and selects the ledger in use.
func (c *Console) resultsQuery(v *visit) (results.Query, error) {
	q, err := results.ParseQuery(v.Form.Get("from"), v.Form.Get("to"), v.Form.Get("company"))
	if err != nil {
		return q, badRequest(reason.BadPeriod)
	}
	q.Trial, err = c.Store.Ledger.ShadowTrial(v.Context())
	return q, err
}

func resultsLink(path string, q results.Query, by results.Dimension) string {
	form := url.Values{"from": {q.From.V.String()}, "to": {q.To.V.String()}}
	if q.Company != "" {
		form.Set("company", q.Company)
	}
	if by != "" {
		form.Set("by", string(by))
	}
	return path + "?" + form.Encode()
}

func (c *Console) results(v *visit) (*page, error) {
	q, err := c.resultsQuery(v)
	if err != nil {
		return nil, err
	}
	waiting, giveUp := context.WithTimeout(v.Context(), resultsWait)
	defer giveUp()
	done, err := c.updateResults(waiting, 0)
	if err != nil {
		return nil, err
	}
	view := resultsView{Counting: !done}
	if err := c.choosePeriod(v, q, &view); err != nil {
		return nil, err
	}
	if q.Company == "" {
		if view.Experiments, err = c.Store.Experiments.List(v.Context()); err != nil {
			return nil, err
		}
		// Unless the form gave an end, the outcomes since the latest mail count too.
		q.From = view.Query.From
		if view.Unmatched, err = c.Store.Results.Unmatched(v.Context(), q); err != nil {
			return nil, err
		}
	}
	report, err := c.Store.Results.Report(v.Context(), view.Query)
	if err != nil {
		return nil, err
	}
	view.Invented = report.HasInvented()
	if view.Empty = len(report.Days) == 0; !view.Empty {
		view.Funnel = v.figures(report.Whole, funnelMeasures)
		view.Losses = v.figures(report.Whole, lossMeasures)
		view.Plots = v.resultPlots(report.Days)
		view.Tables, err = c.resultTables(v, view.Query, report)
	}
	return &page{template: "results", Tab: "results", Title: v.t("results.title"), Live: !done, Body: view}, err
}

// choosePeriod fills in the dates that the form left out. A period ends with the latest mail, since a trial's
// days may be long past.
func (c *Console) choosePeriod(v *visit, q results.Query, view *resultsView) error {
	first, last, err := c.Store.Results.MailedDays(v.Context(), q.Trial)
	if last < first {
		last = scout.DateOf(v.now, c.zone)
	}
	if !q.To.Valid {
		q.To = scout.Some(max(last, q.From.V))
	}
	if !q.From.Valid {
		q.From = scout.Some(q.To.V - defaultResultDays + 1)
	}
	view.Query = q
	for _, days := range resultPeriods {
		q.From, q.To = scout.Some(last-scout.Date(days)+1), scout.Some(last)
		view.Periods = append(view.Periods, resultPeriod{days, resultsLink("/results", q, ""), q == view.Query})
	}
	return err
}

// resultsCSV answers with what `export results --all-columns` writes.
func (c *Console) resultsCSV(v *visit) (*page, error) {
	by := results.Dimension(v.Form.Get("by"))
	if !slices.Contains(results.Dimensions, by) {
		return nil, badRequest(reason.UnreadableForm)
	}
	q, err := c.resultsQuery(v)
	if err != nil {
		return nil, err
	}
	if err := c.Store.Results.Update(v.Context()); err != nil {
		return nil, err
	}
	report, err := c.Store.Results.Report(v.Context(), q)
	if err != nil {
		return nil, err
	}
	table, err := report.Table(v.Context(), by, true)
	if err != nil {
		return nil, err
	}
	for _, row := range table {
		row[0] = display.SheetCell(row[0])
	}
	name := fmt.Sprintf("results-by-%s.csv", by)
	if report.HasInvented() {
		name = "invented-" + name
	}
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s"`, name))
	// Excel reads a file as UTF-8 only if it starts with this mark. Writing fails only if the browser has gone.
	_, _ = fmt.Fprint(v.w, "\uFEFF")
	_ = csv.NewWriter(v.w).WriteAll(table)
	return nil, nil
}
