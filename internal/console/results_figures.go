package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/results"
)

// The first measure of each list is what the others are a share of.
var (
	funnelMeasures = []results.Measure{results.Scouts, results.Clicks, results.Replies, results.Applications}
	lossMeasures   = []results.Measure{results.Mails, results.Unsubscribes, results.Bounces, results.Complaints}
)

// resultFigure is a count, and its share of the scouts or mails.
type resultFigure struct {
	Label string
	Count int
	Share float64
	// Rate is the share as text, and is empty for the scouts or mails themselves.
	Rate string
}

func (l *language) figures(counts results.Counts, measures []results.Measure) []resultFigure {
	figures := make([]resultFigure, len(measures))
	for i, measure := range measures {
		f := &figures[i]
		f.Label, f.Count = l.name("measure", measure), counts[measure]
		if f.Share = share(f.Count, counts[measures[0]]); i > 0 {
			f.Rate = percent(f.Share)
		}
	}
	return figures
}

func (l *language) resultPlots(days []results.Day) (plots []*columnPlot) {
	first, last := days[0].Date, days[len(days)-1].Date
	// With fewer days than this, the columns would be too wide to read as a series.
	first = min(first, last-maxTicks+1)
	label := func(i int) (brief, full string) {
		day := first + scout.Date(i)
		return day.Start(time.UTC).Format("1/2"), day.String()
	}
	for _, measure := range []results.Measure{
		results.Scouts, results.Clicks, results.Applications, results.Unsubscribes,
	} {
		values := make([]int, last-first+1)
		for _, day := range days {
			values[day.Date-first] = day.Counts[measure]
		}
		plots = append(plots, l.columns("results_plot."+measure.String(), values, len(values)-1, label))
	}
	return plots
}

type resultTable struct {
	By   results.Dimension
	CSV  string
	Rows []resultRow
	// Of is how many jobs or companies there are, if only the best are shown.
	Of int
}

type resultRow struct {
	Title, Detail, Link string
	Figures             []resultFigure
	// Bar is the row's share of scouts that led to an application, against the table's highest.
	Bar float64
}

func (c *Console) resultTables(v *visit, q results.Query, report *results.Report) (tables []resultTable, err error) {
	for _, by := range []results.Dimension{
		results.ByPlace, results.ByScore, results.BySlot, results.ByArm,
		results.ByCompany, results.ByJob, results.ByDay,
	} {
		table := resultTable{By: by, CSV: resultsLink("/results.csv", q, by)}
		var rows []results.Row
		if by == results.ByJob || by == results.ByCompany {
			rows, table.Of, err = report.Best(v.Context(), by, shownBest)
		} else {
			rows, err = report.Rows(v.Context(), by)
		}
		if err != nil {
			return nil, err
		}
		if by == results.ByArm && len(rows) == 1 && rows[0].Key == results.NoArm {
			continue
		}
		if by == results.ByDay || by == results.ByScore {
			slices.Reverse(rows)
		}
		table.Rows = v.resultRows(rows)
		if err := c.nameResultRows(v, q, &table, rows); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func (l *language) resultRows(rows []results.Row) []resultRow {
	shown := make([]resultRow, len(rows))
	var highest float64
	for i, row := range rows {
		shown[i] = resultRow{
			Title:   row.Key,
			Figures: append(l.figures(row.Counts, funnelMeasures), l.figures(row.Counts, lossMeasures)[1:]...),
			Bar:     share(row.Counts[results.Applications], row.Counts[results.Scouts]),
		}
		highest = max(highest, shown[i].Bar)
	}
	for i := range shown {
		shown[i].Bar /= cmp.Or(highest, 1)
	}
	return shown
}

// nameResultRows gives a table's rows the titles and links that their keys stand for.
func (c *Console) nameResultRows(v *visit, q results.Query, table *resultTable, rows []results.Row) error {
	names, err := c.Store.Results.Names(v.Context(), table.By, rows)
	for i, row := range rows {
		shown := &table.Rows[i]
		if name := names[row.Key]; name != "" {
			shown.Title, shown.Detail = name, row.Key
		}
		switch table.By {
		case results.ByJob:
			shown.Link = "/job?id=" + url.QueryEscape(row.Key)
		case results.ByCompany:
			q.Company = row.Key
			shown.Link = resultsLink("/results", q, "")
		case results.ByScore, results.ByPlace, results.ByArm:
			shown.Title = v.name("results_key", strings.Replace(row.Key, " to ", "–", 1))
		}
	}
	return err
}
