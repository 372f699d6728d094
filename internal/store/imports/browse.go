package imports

import (
	"context"

	"scoutmail/internal/store/sqldb"
)

// These start the Source of an import that is not of a file.
const (
	// PullPrefix comes before the kind of a configured source.
	PullPrefix = "source_"
	// PushPrefix comes before the name of the API's token.
	PushPrefix = "api:"
)

// Filter chooses among the imports. A zero field matches all.
type Filter struct {
	Kind, Source string
	// Troubled leaves out the imports that loaded every row.
	Troubled bool
}

// List returns up to limit imports whose ids are below before, newest first.
func (s *Store) List(ctx context.Context, filter Filter, before int64, limit int) ([]Import, error) {
	return sqldb.Select[Import](ctx, s.db, selectImports+`WHERE id < ? AND (? = '' OR kind = ?)
		AND (? = '' OR source = ?) AND (NOT ? OR rejected > 0 OR state IN ('unfinished', 'failed', 'refused'))
		ORDER BY id DESC LIMIT ?`,
		before, filter.Kind, filter.Kind, filter.Source, filter.Source, filter.Troubled, limit)
}

// LatestBySource returns the latest import of each kind from each configured source, from each token, and from files.
// Files count as one source, because their names often carry a date.
func (s *Store) LatestBySource(ctx context.Context) ([]Import, error) {
	ids, err := sqldb.Select[int64](ctx, s.db, `SELECT MAX(id)
		FROM (SELECT source, kind, MAX(id) AS id FROM imports GROUP BY source, kind) latest
		GROUP BY kind, IF(source = CONCAT(?, kind) OR INSTR(source, ?) = 1, source, '')`, PullPrefix, PushPrefix)
	if err != nil {
		return nil, err
	}
	return sqldb.Select[Import](ctx, s.db, selectImports+`WHERE id IN (?) ORDER BY kind, source`, append(ids, 0))
}
