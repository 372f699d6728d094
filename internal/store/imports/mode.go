package imports

import (
	"context"
	"errors"

	"scoutmail/internal/store/sqldb"
)

// Mode says whether an import's changes are kept, and under which entry in the log of imports.
type Mode struct {
	dryRun bool
	// importID is 0 for changes that are not logged.
	importID int64
	// catalogue is the revision of the fields and labels with which a logged import began.
	catalogue int64
}

// ErrOvertaken reports two imports at once that could leave records and their fields or labels at odds.
var ErrOvertaken = errors.New("another import has just changed the fields or labels, or records that depend on them; " +
	"try again")

const latestCatalogue = `SELECT COALESCE(MAX(revision), 0) FROM catalogues`

// CheckCatalogue returns ErrOvertaken if the fields or labels have changed since the import began. Its rows were
// read by the old ones, and the check of that change has not seen them. Call it under the revision lock.
func (m Mode) CheckCatalogue(ctx context.Context, tx *sqldb.DB) error {
	if m.importID == 0 {
		return nil
	}
	var latest int64
	if err := tx.GetContext(ctx, &latest, latestCatalogue); err != nil || latest == m.catalogue {
		return err
	}
	return ErrOvertaken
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
