package records

import (
	"context"
	"slices"

	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// IDTable is the ids of one kind of record.
type IDTable struct {
	store         *Store
	ids, versions string
}

// CandidateIDTable returns the ids of candidates.
func (s *Store) CandidateIDTable() IDTable {
	return IDTable{s, CandidateTable.IDs, CandidateTable.Versions}
}

// JobIDTable returns the ids of jobs.
func (s *Store) JobIDTable() IDTable { return IDTable{s, JobTable.IDs, JobTable.Versions} }

// Live counts the records that are not retired.
func (r IDTable) Live(ctx context.Context) (live int, err error) {
	err = r.store.db.GetContext(ctx, &live, `SELECT COUNT(revision) FROM `+r.ids)
	return live, err
}

// Missing are the records that a complete input leaves out.
type Missing struct {
	IDs   []string
	nums  []uint32
	since int64
}

// Missing finds the records that are not listed. One written after the revision since is not missing:
// another import has listed it more recently.
func (r IDTable) Missing(ctx context.Context, since int64, listed func(id string) bool) (Missing, error) {
	missing := Missing{since: since}
	err := sqldb.Each(ctx, r.store.db, func(row idRow) {
		if !listed(row.ID) {
			missing.nums = append(missing.nums, row.Num)
			missing.IDs = append(missing.IDs, row.ID)
		}
	}, `SELECT num, id FROM `+r.ids+` WHERE revision <= ? ORDER BY num`, since)
	return missing, err
}

// Retire ends the current versions of the missing records. Their ids keep their numbers.
func (r IDTable) Retire(ctx context.Context, mode imports.Mode, missing Missing) error {
	for batch := range slices.Chunk(missing.nums, sqldb.BatchRows) {
		err := imports.ReviseIn(ctx, r.store.db, mode, func(tx *sqldb.DB, next int64) (bool, error) {
			query := `SELECT num FROM ` + r.ids + ` WHERE num IN (?) AND revision <= ?`
			nums, err := sqldb.Select[uint32](ctx, tx, query, batch, missing.since)
			if err != nil || len(nums) == 0 {
				return false, err
			}
			return true, retire(ctx, tx, r.ids, r.versions, next, nums)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func retire(ctx context.Context, db *sqldb.DB, ids, versions string, revision int64, nums []uint32) error {
	if err := endVersions(ctx, db, versions, revision, nums); err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, db, `UPDATE `+ids+` SET revision = NULL WHERE num IN (?)`, nums)
}
