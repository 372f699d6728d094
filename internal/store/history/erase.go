package history

import (
	"context"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Erase takes forgotten candidates out of every block. Blocks that are written later leave them out.
func (s *Store) Erase(ctx context.Context, gone *roaring.Bitmap) error {
	blocks, err := s.blocks(ctx, ``)
	if err != nil {
		return err
	}
	// This is asked about every pair, and a slice answers several times as fast as the bitmap.
	isGone := make([]bool, gone.Maximum()+1)
	for _, num := range gone.ToArray() {
		isGone[num] = true
	}
	leaves := func(num scout.CandidateNum) bool { return int(num) < len(isGone) && isGone[num] }
	return sqldb.InTxEach(ctx, s.db, blocks, func(tx *sqldb.DB, block Block) error {
		return eraseFromBlock(ctx, tx, block, gone, leaves)
	})
}

// eraseFromBlock locks the block, or it could write back a person whom another erasure has just taken out.
func eraseFromBlock(
	ctx context.Context, tx *sqldb.DB, block Block, gone *roaring.Bitmap, leaves func(scout.CandidateNum) bool,
) error {
	stored, err := sqldb.Select[[]byte](ctx, tx,
		`SELECT recipients FROM `+block.table+` WHERE id = ? FOR UPDATE`, block.id)
	if err != nil || len(stored) == 0 {
		return err
	}
	recipients, err := New(tx).recipients(ctx, block, stored[0])
	if err != nil || !recipients.Intersects(gone) {
		return err
	}
	pairs, err := readBlock(ctx, tx, block)
	if err != nil {
		return err
	}
	others, err := roaring.AndNot(recipients, gone).ToBytes()
	if err != nil {
		return err
	}
	// MySQL reads bytes fastest in hex.
	const update = `UPDATE %s SET format = %d, pairs = x'%x', recipients = x'%x' WHERE id = %d`
	_, err = tx.ExecContext(ctx, fmt.Sprintf(update, block.table, Format, pairs.Without(leaves), others, block.id))
	return err
}
