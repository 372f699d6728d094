package results

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/store/sqldb"
)

// EraseCounted takes forgotten candidates out of the record of whose mails are in the totals. Their mails must have
// lost their jobs, which keeps them from being counted again.
func (s *Store) EraseCounted(ctx context.Context, gone *roaring.Bitmap) error {
	_, err := s.take(ctx, func(tx *Store, ctx context.Context, _ *cursors) (bool, error) {
		type row struct {
			Slot       int64  `db:"slot_id"`
			Candidates []byte `db:"candidates"`
		}
		rows, err := sqldb.Select[row](ctx, tx.db, `SELECT slot_id, candidates FROM counted_mails`)
		if err != nil {
			return false, err
		}
		for _, r := range rows {
			counted := roaring.New()
			if err := counted.UnmarshalBinary(r.Candidates); err != nil {
				return false, err
			}
			others, err := roaring.AndNot(counted, gone).ToBytes()
			if err != nil {
				return false, err
			}
			const save = `UPDATE counted_mails SET candidates = ? WHERE slot_id = ?`
			if _, err := tx.db.ExecContext(ctx, save, others, r.Slot); err != nil {
				return false, err
			}
		}
		return false, nil
	})
	return err
}
