package runs

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/store/sqldb"
)

// setsPerErasure is how many keyword sets one transaction edits.
const setsPerErasure = 500

// EraseFromKeywordSets takes candidates out of every keyword set.
func (s *Store) EraseFromKeywordSets(ctx context.Context, gone *roaring.Bitmap) error {
	revisions, err := sqldb.Select[int64](ctx, s.db, `SELECT DISTINCT text_revision FROM keyword_sets`)
	if err != nil {
		return err
	}
	for _, revision := range revisions {
		// This is shorter than any term, and sorts before them all.
		for after := (&keywordSetRow{Term: []byte{0}}); after != nil; {
			var last *keywordSetRow
			if err := s.db.InTx(ctx, func(tx *sqldb.DB) (err error) {
				last, err = eraseFromSetsAfter(ctx, tx, revision, after, gone)
				return err
			}); err != nil {
				return err
			}
			after = last
		}
	}
	return nil
}

// eraseFromSetsAfter edits a page of sets, and returns its last row, or nil at the end. It locks them, or it could
// write back a person whom another erasure has just taken out.
func eraseFromSetsAfter(
	ctx context.Context, tx *sqldb.DB, revision int64, after *keywordSetRow, gone *roaring.Bitmap,
) (last *keywordSetRow, err error) {
	page, err := sqldb.Select[keywordSetRow](ctx, tx, `SELECT term, section, format, members FROM keyword_sets
		WHERE text_revision = ? AND (term > ? OR term = ? AND section > ?) ORDER BY term, section LIMIT ? FOR UPDATE`,
		revision, after.Term, after.Term, after.Section, setsPerErasure)
	if err != nil || len(page) == 0 {
		return nil, err
	}
	save := sqldb.NewBulk(ctx, tx, insertKeywordRows,
		`AS new ON DUPLICATE KEY UPDATE format = new.format, members = new.members`)
	for _, row := range page {
		set, err := row.set()
		if err != nil {
			return nil, err
		}
		if set == nil || !set.Intersects(gone) {
			continue
		}
		members, err := roaring.AndNot(set, gone).ToBytes()
		if err != nil {
			return nil, err
		}
		save.Add(revision, row.Term, int(row.Section), keywordSetFormat, members)
	}
	return &page[len(page)-1], save.Flush()
}
