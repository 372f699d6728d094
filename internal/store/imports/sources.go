package imports

import (
	"context"
	"time"

	"scoutmail/internal/store/sqldb"
)

// RecordPull notes that a read of a configured source, begun at the given time, was complete.
func (s *Store) RecordPull(ctx context.Context, kind string, began time.Time) error {
	_, err := s.db.ExecContext(ctx, `INSERT INTO source_pulls (kind, pulled_at) VALUES (?, ?) AS new
		ON DUPLICATE KEY UPDATE pulled_at = GREATEST(source_pulls.pulled_at, new.pulled_at)`, kind, began)
	return err
}

// Pulls returns, by kind, when the latest complete read of each source began.
func (s *Store) Pulls(ctx context.Context) (map[string]time.Time, error) {
	type pull struct {
		Kind string    `db:"kind"`
		At   time.Time `db:"pulled_at"`
	}
	pulls := map[string]time.Time{}
	err := sqldb.Each(ctx, s.db, func(p pull) { pulls[p.Kind] = p.At }, `SELECT kind, pulled_at FROM source_pulls`)
	return pulls, err
}

// Refused returns the latest refusal of each of the named sources, unless a good import has followed it.
func (s *Store) Refused(ctx context.Context, sources []string) ([]Import, error) {
	return sqldb.Select[Import](ctx, s.db, selectImports+`WHERE state IN ('refused', 'failed') AND id IN (
		SELECT MAX(id) FROM imports WHERE source IN (?) AND (state = 'done' OR doubts <> '') GROUP BY source)
		ORDER BY id`, append(sources, sqldb.NoMatch))
}
