package imports

import (
	"context"
	"errors"
	"fmt"
	"time"

	"scoutmail/internal/store/sqldb"
)

// State says how an import stands.
type State string

// The states of an import. One that is running or was killed is unfinished.
const (
	Unfinished State = "unfinished"
	Done       State = "done"
	Failed     State = "failed"
	Refused    State = "refused"
	Undone     State = "undone"
	Undoing    State = "undoing"
)

// UndoableKinds are the kinds whose imports replace values. The others only add to what is known.
var UndoableKinds = []string{"jobs", "candidates", "companies", "fields", "labels"}

// Import is the log's entry for one import.
type Import struct {
	ID        int64     `db:"id"         json:"id"`
	Kind      string    `db:"kind"       json:"kind"`
	Source    string    `db:"source"     json:"source"`
	StartedAt time.Time `db:"started_at" json:"started_at"`
	State     State     `db:"state"      json:"state"`
	Added     int       `db:"added"      json:"added"`
	Updated   int       `db:"updated"    json:"updated"`
	Retired   int       `db:"retired"    json:"retired"`
	Rejected  int       `db:"rejected"   json:"rejected"`
	Withheld  int       `db:"withheld"   json:"withheld"`
	Unchanged int       `db:"unchanged"  json:"unchanged"`
	Held      int       `db:"held"       json:"held"`
	// Doubts says why the import was refused, or what an operator accepted.
	Doubts string `db:"doubts" json:"doubts,omitempty"`
	// FirstRevision and LastRevision are 0 if it wrote nothing.
	FirstRevision int64 `db:"first_revision" json:"first_revision"`
	LastRevision  int64 `db:"last_revision"  json:"last_revision"`
	// Pruned reports that it is too old to undo.
	Pruned bool `db:"pruned" json:"pruned"`
}

const (
	selectImports = `SELECT id, kind, source, started_at, state, added, updated, retired, rejected, withheld, doubts,
		unchanged, held, first_revision, last_revision, pruned FROM imports `
	notUndone = `state NOT IN ('undoing', 'undone')`
	maxSource = 255
	// UndoneRevisions selects the revisions that undone imports wrote.
	UndoneRevisions = `(SELECT r.revision FROM imports i JOIN import_revisions r ON r.import_id = i.id
		WHERE i.state = 'undone')`
)

// Begin logs an import. It returns the mode in which to write it. Read the catalogue afterwards.
func (s *Store) Begin(ctx context.Context, kind, source string) (mode Mode, err error) {
	if err := s.db.GetContext(ctx, &mode.catalogue, latestCatalogue); err != nil {
		return Write, err
	}
	result, err := s.db.ExecContext(ctx, `INSERT INTO imports (kind, source, started_at, doubts)
		VALUES (?, ?, NOW(6), '')`, kind, sqldb.Clip(source, maxSource))
	if err != nil {
		return Write, err
	}
	mode.importID, err = result.LastInsertId()
	return mode, err
}

// End stores an import's state, counts and doubts.
func (s *Store) End(ctx context.Context, ended Import) error {
	_, err := s.db.NamedExecContext(ctx, `UPDATE imports SET state = :state, added = :added, updated = :updated,
		retired = :retired, rejected = :rejected, withheld = :withheld, unchanged = :unchanged, held = :held,
		doubts = :doubts WHERE id = :id AND `+notUndone, ended)
	return err
}

// Latest returns the latest imports of the undoable kinds, newest first.
func (s *Store) Latest(ctx context.Context, limit int) ([]Import, error) {
	return sqldb.Select[Import](ctx, s.db, selectImports+`WHERE kind IN (?) ORDER BY id DESC LIMIT ?`,
		UndoableKinds, limit)
}

// Get returns one import, or sqldb.ErrNotFound.
func (s *Store) Get(ctx context.Context, id int64) (Import, error) { return ByID(ctx, s.db, id) }

// ByID returns one import, or sqldb.ErrNotFound.
func ByID(ctx context.Context, db *sqldb.DB, id int64) (found Import, err error) {
	err = db.GetContext(ctx, &found, selectImports+`WHERE id = ?`, id)
	return found, sqldb.NotFound(err, fmt.Sprint("import ", id))
}

// logRevision notes that the import wrote a revision. It fails once an undo has begun, because the undo would
// miss this revision.
func logRevision(ctx context.Context, tx *sqldb.DB, importID, revision int64) error {
	logged, err := sqldb.Changes(ctx, tx, `UPDATE imports
		SET first_revision = IF(first_revision = 0, ?, first_revision), last_revision = ?
		WHERE id = ? AND `+notUndone, revision, revision, importID)
	if err != nil {
		return err
	}
	if !logged {
		return errors.New("the import was undone while it ran")
	}
	return sqldb.ExecIn(ctx, tx, `INSERT INTO import_revisions (import_id, revision) VALUES (?, ?)`,
		importID, revision)
}
