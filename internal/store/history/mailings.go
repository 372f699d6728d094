package history

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Mailings says who was mailed when, latest first. It takes about a bit for each person and slot.
type Mailings []mailing

type mailing struct {
	scout.Mailing
	revision   int64
	recipients *roaring.Bitmap
}

// To yields the mailings that reached any of some candidates.
func (m Mailings) To(candidates []scout.CandidateNum) iter.Seq[scout.Mailing] {
	return func(yield func(scout.Mailing) bool) {
		for i := range m {
			if slices.ContainsFunc(candidates, m[i].recipients.Contains) && !yield(m[i].Mailing) {
				return
			}
		}
	}
}

// PackRecipients returns the column recipients of a block: the candidates in its pairs.
func PackRecipients(pairs scout.PackedPairs) []byte {
	recipients := roaring.New()
	for pair := range UnpackPairs(pairs) {
		recipients.Add(pair.Candidate)
	}
	recipients.RunOptimize()
	// Writing to memory cannot fail.
	packed, _ := recipients.ToBytes()
	return packed
}

// NewestJob is SQL for the column newest_job of a block that a slot writes now.
const NewestJob = `(SELECT COALESCE(MAX(num), 0) FROM jobs)`

// Mailings returns the mail that a revision knows of, in the scout.PacingDays that end with a day. It leaves out the
// real slot with the id except, and reads no pairs.
func (s *Store) Mailings(ctx context.Context, revision int64, until scout.Date, except int64) (Mailings, error) {
	type row struct {
		ID         int64            `db:"id"`
		Day        sqldb.DateColumn `db:"day"`
		Revision   int64            `db:"revision"`
		NewestJob  scout.JobNum     `db:"newest_job"`
		Recipients []byte           `db:"recipients"`
	}
	var all Mailings
	for _, table := range s.tables {
		rows, err := sqldb.Select[row](ctx, s.db, `SELECT id, day, revision, newest_job, recipients FROM `+table+`
			WHERE day > ? AND day <= ? AND revision <= ? AND until_revision > ? AND NOT slot_id <=> ? ORDER BY id`,
			(until - scout.PacingDays).String(), until.String(), revision, revision, except)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			recipients, err := s.recipients(ctx, Block{table: table, id: r.ID}, r.Recipients)
			if err != nil {
				return nil, err
			}
			sent := scout.Mailing{Day: scout.Date(r.Day), NewestJob: r.NewestJob}
			all = all.add(mailing{sent, r.Revision, recipients})
		}
	}
	slices.SortFunc(all, func(a, b mailing) int {
		return cmp.Or(cmp.Compare(b.Day, a.Day), cmp.Compare(b.revision, a.revision))
	})
	return all, nil
}

// add joins the blocks of one slot, which are written one after another.
func (m Mailings) add(next mailing) Mailings {
	if last := len(m) - 1; last >= 0 && m[last].Mailing == next.Mailing && m[last].revision == next.revision {
		m[last].recipients.Or(next.recipients)
		return m
	}
	return append(m, next)
}

// recipients unpacks a block's column. A block from before that column has none, and gets it here, once.
func (s *Store) recipients(ctx context.Context, block Block, packed []byte) (*roaring.Bitmap, error) {
	if len(packed) == 0 {
		pairs, err := s.Read(ctx, block)
		if err != nil {
			return nil, err
		}
		packed = PackRecipients(pairs)
		// An erasure fills the column too, and what it wrote must stand.
		fill := `UPDATE ` + block.table + ` SET recipients = ? WHERE id = ? AND recipients IS NULL`
		if _, err := s.db.ExecContext(ctx, fill, packed, block.id); err != nil {
			return nil, err
		}
	}
	recipients := roaring.New()
	return recipients, recipients.UnmarshalBinary(packed)
}
