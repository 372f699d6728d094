package imports

import (
	"context"

	"scoutmail/internal/store/sqldb"
)

// Mode says whether an import's changes are kept, and under which entry in the log of imports.
type Mode struct {
	dryRun bool
	// importID is 0 for changes that are not logged.
	importID int64
}

// ImportID returns the number of the logged import, or 0.
func (m Mode) ImportID() int64 { return m.importID }

// A dry run reports the same outcomes and writes nothing.
var (
	Write  = Mode{}
	DryRun = Mode{dryRun: true}
)

// ReviseIn is DB.Revise for an import. A dry run reads without the lock, and its writes go nowhere.
func ReviseIn(
	ctx context.Context, db *sqldb.DB, mode Mode, change func(db *sqldb.DB, next int64) (bool, error),
) error {
	if mode == DryRun {
		_, err := change(db.DryRun(), sqldb.StillCurrent-1)
		return err
	}
	return db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		changed, err := change(tx, next)
		if err == nil && changed && mode.importID != 0 {
			err = logRevision(ctx, tx, mode.importID, next)
		}
		return changed, err
	})
}
