package storetest

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// History returns all the mail history of a revision, from a day on.
func History(ctx context.Context, db *store.Store, revision int64, from scout.Date) ([]scout.HistoryBlock, error) {
	blocks, err := db.History.Blocks(ctx, revision, from)
	all := make([]scout.HistoryBlock, len(blocks))
	for i := 0; err == nil && i < len(blocks); i++ {
		all[i].Day = blocks[i].Day
		all[i].Pairs, err = db.History.Read(ctx, blocks[i])
	}
	return all, err
}
