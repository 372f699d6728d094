package console

import (
	"cmp"
	"context"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

type refusalsView struct {
	List consent.List
	keyedPage
	Rows []refusalRow
}

// Lists returns the lists that the page can show.
func (refusalsView) Lists() []consent.List { return consent.Lists }

type refusalRow struct {
	consent.Entry
	Who listedPerson
	// CompanyName is that of a blocked company. It is empty if no job or import has given one.
	CompanyName string
	// CompanyKnown reports that the blocked company has a page.
	CompanyKnown bool
	// Renewed reports an unsubscribe that later consent has lifted.
	Renewed bool
}

// listedPerson is whom a row of a list is about. Without a record, only the row's own id or address names them.
type listedPerson struct {
	scout.Subject
	Record    records.Person
	forgotten bool
}

// listedPeople finds whom each of some rows is about.
func listedPeople[R any](
	ctx context.Context, db *store.Store, rows []R, subjectOf func(R) scout.Subject,
) ([]listedPerson, error) {
	subjects := make([]scout.Subject, len(rows))
	for i, row := range rows {
		subjects[i] = subjectOf(row)
	}
	found, err := db.Records.People(ctx, subjects)
	if err != nil {
		return nil, err
	}
	unerased, err := db.Retention.Unerased(ctx)
	people := make([]listedPerson, len(subjects))
	for i, who := range subjects {
		if people[i].forgotten = slices.Contains(unerased, found[who].Num); !people[i].forgotten {
			people[i].Subject, people[i].Record = who, found[who]
		}
	}
	return people, err
}

// refusals lists the opt-outs, the blocks, the suppressions or the holds.
func (c *Console) refusals(v *visit) (*page, error) {
	ctx := v.Context()
	view := refusalsView{List: cmp.Or(consent.List(v.Form.Get("list")), consent.OptOutList)}
	if !slices.Contains(consent.Lists, view.List) {
		return nil, sqldb.ErrNotFound
	}
	seqOf := func(e consent.Entry) int64 { return e.Seq }
	entries, at, err := readKeyedPage(v, seqOf, func(before int64, limit int) ([]consent.Entry, error) {
		return c.Store.Consent.Entries(ctx, view.List, before, limit)
	})
	if err != nil {
		return nil, err
	}
	if view.keyedPage = at; view.List == consent.OptOutList && !at.Later {
		queued, err := c.Store.Consent.QueuedOptOuts(ctx, keyedRows)
		if err != nil {
			return nil, err
		}
		entries = append(queued, entries...)
	}
	if view.Rows, err = c.refusalRows(ctx, entries); err == nil && len(view.Rows) > 0 {
		err = c.recordListLook(v, string(view.List))
	}
	return &page{template: "refusals", Tab: "refusals", Title: v.t("refusals.title"), Body: view}, err
}

func (c *Console) refusalRows(ctx context.Context, entries []consent.Entry) (rows []refusalRow, err error) {
	companyIDs := make([]string, len(entries))
	for i, e := range entries {
		companyIDs[i] = cmp.Or(e.CompanyID, sqldb.NoMatch)
	}
	people, err := listedPeople(ctx, c.Store, entries, func(e consent.Entry) scout.Subject { return e.Subject })
	if err != nil {
		return nil, err
	}
	companies, err := c.Store.Companies.Summaries(ctx, companyIDs)
	for i, e := range entries {
		if people[i].forgotten {
			continue
		}
		company, known := companies[e.CompanyID]
		optOut := scout.OptOut{Reason: scout.OptOutReason(e.Reason), At: e.At}
		renewed := optOut.Reason == scout.Unsubscribe && !optOut.Bars(time.Time(people[i].Record.ConsentedAt))
		rows = append(rows, refusalRow{e, people[i], company.Name, known, renewed})
	}
	return rows, err
}
