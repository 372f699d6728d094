package console

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// importRow is an entry of the log of imports.
type importRow struct {
	imports.Import
	// LastComplete is when the latest complete read of a configured source began, where the page shows that.
	LastComplete time.Time
}

// Channel names the way by which the records came.
func (r importRow) Channel() string {
	switch {
	case r.Source == imports.PullPrefix+r.Kind:
		return "pull"
	case strings.HasPrefix(r.Source, imports.PushPrefix):
		return "push"
	}
	return "command"
}

// Status is the state, but tells an import that rejected rows from one that loaded them all.
func (r importRow) Status() string {
	if r.State == imports.Done && r.Rejected > 0 {
		return "partial"
	}
	return string(r.State)
}

// Tone says how much attention the import needs.
func (r importRow) Tone() tone {
	switch {
	case r.State == imports.Failed, r.State == imports.Refused:
		return bad
	case r.State == imports.Undone:
		return idle
	case r.State == imports.Done && r.Rejected == 0:
		return good
	}
	return warn
}

type importCount struct {
	Name string
	Rows int
}

// Counts returns those of the import's counts that are not 0.
func (r importRow) Counts() []importCount {
	return slices.DeleteFunc([]importCount{
		{"added", r.Added}, {"updated", r.Updated}, {"retired", r.Retired}, {"unchanged", r.Unchanged},
		{"rejected", r.Rejected}, {"withheld", r.Withheld}, {"held", r.Held},
	}, func(c importCount) bool { return c.Rows == 0 })
}

type importsView struct {
	imports.Filter
	keyedPage
	// Sources is left out where the page is about a part of the log.
	Sources, Log []importRow
}

// Kinds lists what the log can be narrowed to.
func (importsView) Kinds() []importer.Kind { return importer.Kinds }

// imports shows the latest import from each source, and the log of them all.
func (c *Console) imports(v *visit) (*page, error) {
	ctx := v.Context()
	view := importsView{Filter: imports.Filter{
		Kind: v.Form.Get("kind"), Source: v.Form.Get("source"), Troubled: v.Form.Get("troubled") != "",
	}}
	idOf := func(entry imports.Import) int64 { return entry.ID }
	log, at, err := readKeyedPage(v, idOf, func(before int64, limit int) ([]imports.Import, error) {
		return c.Store.Imports.List(ctx, view.Filter, before, limit)
	})
	for _, entry := range log {
		view.Log = append(view.Log, importRow{Import: entry})
	}
	if view.keyedPage = at; err == nil && !at.Later && view.Filter == (imports.Filter{}) {
		view.Sources, err = c.importSources(v)
	}
	return &page{template: "imports", Tab: "imports", Title: v.t("imports.title"), Body: view}, err
}

func (c *Console) importSources(v *visit) ([]importRow, error) {
	latest, err := c.Store.Imports.LatestBySource(v.Context())
	if err != nil {
		return nil, err
	}
	pulls, err := c.Store.Imports.Pulls(v.Context())
	rows := make([]importRow, len(latest))
	for i, entry := range latest {
		if rows[i].Import = entry; rows[i].Channel() == "pull" && entry.State != imports.Done {
			rows[i].LastComplete = pulls[entry.Kind]
		}
	}
	return rows, err
}

type importView struct {
	importRow
	// Failure is why the import stopped, if that is on record.
	Failure  string
	Problems []problemRow
}

// CanUndo reports whether the command may still undo the import.
func (i importView) CanUndo() bool {
	return i.FirstRevision > 0 && !i.Pruned && i.State != imports.Undone
}

type problemRow struct {
	imports.Problem
	Who listedPerson
}

// oneImport shows an import. Its problems may name people, so a viewer sees only its counts.
func (c *Console) oneImport(v *visit) (*page, error) {
	id, err := strconv.ParseInt(v.PathValue("id"), 10, 64)
	if err != nil {
		return nil, sqldb.ErrNotFound
	}
	view := new(importView)
	if view.Import, err = c.Store.Imports.Get(v.Context(), id); err == nil && v.seesPeople() {
		err = c.addImportProblems(v, view)
	}
	return &page{template: "import", Tab: "imports", Title: v.t("imports.numbered", "Import", id), Body: view}, err
}

func (c *Console) addImportProblems(v *visit, view *importView) error {
	problems, err := c.Store.Imports.Problems(v.Context(), view.ID)
	if err != nil {
		return err
	}
	subjectOf := func(p imports.Problem) scout.Subject { return p.Subject }
	people, err := listedPeople(v.Context(), c.Store, problems, subjectOf)
	if err != nil {
		return err
	}
	for i, p := range problems {
		if p.Line == 0 {
			view.Failure = p.Cause
		} else {
			view.Problems = append(view.Problems, problemRow{p, people[i]})
		}
	}
	if slices.ContainsFunc(problems, func(p imports.Problem) bool { return p.Subject != scout.Subject{} }) {
		return c.recordListLook(v, "rejected-rows")
	}
	return nil
}
