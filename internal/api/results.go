package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/results"
)

type resultsRequest struct {
	By      dimension `query:"by" default:"day" doc:"What each row is about."`
	From    string    `query:"from" format:"date" doc:"Only mail of this day or later."`
	To      string    `query:"to" format:"date" doc:"Only mail of this day or earlier."`
	Company string    `query:"company" doc:"Only the scouts of the company with this id."`
	Paging
}

type dimension results.Dimension

// Schema lists the dimensions that results have.
func (dimension) Schema(huma.Registry) *huma.Schema {
	return enumOf(results.Dimensions)
}

// Results are what mail led to, in order of key.
type Results struct {
	Trial    bool        `json:"trial" doc:"These are of a shadow trial's mail, which was not sent."`
	Invented bool        `json:"invented" doc:"Some are a demo's invented past."`
	Total    Outcomes    `json:"total" doc:"Of all pages."`
	Rows     []ResultRow `json:"rows"`
	More
}

// ResultRow is the results of one day, job or other key.
type ResultRow struct {
	Key string `json:"key"`
	Outcomes
}

// Outcomes counts scouts. A scout is one job in one mail, and counts at most once in each.
type Outcomes struct {
	Scouts       int `json:"scouts"`
	Clicks       int `json:"clicks"`
	Replies      int `json:"replies"`
	Applications int `json:"applications"`
	Dismissals   int `json:"dismissals"`
}

func outcomesOf(c results.Counts) Outcomes {
	return Outcomes{
		c[results.Scouts], c[results.Clicks], c[results.Replies], c[results.Applications], c[results.Dismissals],
	}
}

func (a *API) addResults() {
	add(a, scout.Viewer, huma.Operation{
		OperationID: "results", Method: http.MethodGet, Path: "/results",
		Summary:     "Count scouts, and the clicks, replies and applications that they led to",
		Description: "As `scoutmail export results` does.",
	}, a.results)
}

func (a *API) results(ctx context.Context, in *resultsRequest) (*Results, error) {
	query, err := results.ParseQuery(in.From, in.To, in.Company)
	if err != nil {
		return nil, invalid("query.to", err.Error())
	}
	if query.Trial, err = a.Store.Ledger.ShadowTrial(ctx); err != nil {
		return nil, err
	}
	if err := a.Store.Results.Update(ctx); err != nil {
		return nil, err
	}
	report, err := a.Store.Results.Report(ctx, query)
	if err != nil {
		return nil, err
	}
	found := &Results{Trial: query.Trial != 0, Invented: report.HasInvented(), Total: outcomesOf(report.Whole)}
	rows, err := report.Rows(ctx, results.Dimension(in.By))
	rows, found.More = pageOf(in.Paging, rows)
	for _, row := range rows {
		found.Rows = append(found.Rows, ResultRow{row.Key, outcomesOf(row.Counts)})
	}
	return found, err
}
