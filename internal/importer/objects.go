package importer

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"time"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
)

// Objects reads JSON objects that are in memory. The Line of a Problem is the object's place among them, from 1.
func Objects(name string, objects [][]byte) Source {
	open := func(context.Context, table.Options, *time.Location) (table.Reader, error) {
		return table.FromObjects(objects), nil
	}
	return Source{Name: name, open: open}
}

var leadingField = regexp.MustCompile(`^([^\s:"]+)(?: or [^\s:"]+)*: `)

// FieldOf returns the field with which the cause of a row's fault starts, or "". Of several that
// would do, it is the first.
func FieldOf(cause error) string {
	if found := leadingField.FindStringSubmatch(cause.Error()); found != nil {
		return found[1]
	}
	return ""
}

// RowError is why an import would reject a row.
type RowError struct{ error }

// Draft is a job as an import would leave it.
type Draft struct {
	Job scout.Job
	// Catalogue is the one by which it was read.
	Catalogue *scout.Catalogue
	// Unused names the members that were left out.
	Unused []string
}

// ReadDraft reads a JSON object as `import jobs` would, and stores nothing. So if its id is known, it changes that job.
// Unlike a row, a draft needs no id or title.
func ReadDraft(ctx context.Context, db *store.Store, object []byte, options Options) (*Draft, error) {
	catalogue, err := db.Catalogues.Current(ctx)
	if err != nil {
		return nil, err
	}
	schema := jobSchema(catalogue)
	schema.keys = nil
	decoder, err := newDecoder(schema, options)
	if err != nil {
		return nil, err
	}
	source, err := table.FromObjects([][]byte{object}).Next()
	if err != nil {
		return nil, err
	}
	r := decoder.decode(source)
	if r.fault != nil {
		return nil, RowError{r.fault}
	}
	draft := &Draft{Catalogue: catalogue, Unused: decoder.columns.unused}
	switch stored, err := db.Records.LastJob(ctx, r.values.ID); {
	case err == nil:
		draft.Job = stored.Job
	case !errors.Is(err, sqldb.ErrNotFound):
		return nil, err
	}
	if err := schema.apply(r, &draft.Job); err != nil {
		return nil, RowError{err}
	}
	titled := draft.Job
	titled.ID, titled.Title = cmp.Or(titled.ID, "draft"), cmp.Or(titled.Title, "draft")
	if err := cmp.Or(checkJob(&titled), ownCheck(catalogue.Jobs)(&titled)); err != nil {
		return nil, RowError{err}
	}
	return draft, nil
}
