package console

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
)

type auditView struct {
	// Form is the search as it was typed, and Actors and Actions are what it offers.
	Form            url.Values
	Actors, Actions []string
	Entries         []auditRow
	// Newest and Older lead to other pages of the same search, and are empty where there is none.
	Newest, Older string
}

type auditRow struct {
	audit.Entry
	Sentence string
}

func (c *Console) audit(v *visit) (*page, error) {
	ctx, view := v.Context(), auditView{Form: v.Form}
	filter, err := c.auditFilter(v)
	if err != nil {
		return nil, err
	}
	entries, err := c.Store.Audit.Search(ctx, filter, pageSize+1)
	if err != nil {
		return nil, err
	}
	if view.Actors, err = c.Store.Audit.Actors(ctx); err != nil {
		return nil, err
	}
	if view.Actions, err = c.Store.Audit.Actions(ctx); err != nil {
		return nil, err
	}
	query := v.URL.Query()
	if query.Del("before"); filter.Before != 0 {
		view.Newest = "/audit?" + query.Encode()
	}
	if len(entries) > pageSize {
		entries = entries[:pageSize]
		query.Set("before", strconv.FormatInt(entries[pageSize-1].Seq, 10))
		view.Older = "/audit?" + query.Encode()
	}
	people, err := listedPeople(ctx, c.Store, entries, func(e audit.Entry) scout.Subject { return e.Subject })
	if err != nil {
		return nil, err
	}
	for i, entry := range entries {
		// The entry shows as its erasure will leave it.
		if people[i].forgotten {
			entry.Subject, entry.Object, entry.Note = scout.Subject{}, "", ""
		}
		view.Entries = append(view.Entries, auditRow{entry, v.auditSentence(entry)})
	}
	return &page{template: "audit", Tab: "audit", Title: v.t("nav.audit"), Body: view}, nil
}

func (c *Console) auditFilter(v *visit) (f audit.Filter, err error) {
	f.Actor, f.Action = v.Form.Get("account"), v.Form.Get("action")
	f.Person, f.Text = strings.TrimSpace(v.Form.Get("person")), strings.TrimSpace(v.Form.Get("text"))
	// Anything but a number reads as 0, which is the first page.
	f.Before, _ = strconv.ParseInt(v.Form.Get("before"), 10, 64)
	if f.From, err = c.midnight(v.Form.Get("from"), 0); err != nil {
		return f, err
	}
	f.Until, err = c.midnight(v.Form.Get("to"), 1)
	return f, err
}

// midnight returns the start of the day that is some days after a date, or the zero time if there is no date.
func (c *Console) midnight(date string, daysAfter int) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	if _, err := scout.ParseDate(date); err != nil {
		return time.Time{}, badRequest(reason.BadDate)
	}
	day, err := time.ParseInLocation(time.DateOnly, date, c.zone)
	return day.AddDate(0, 0, daysAfter), err
}
