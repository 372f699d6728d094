package records

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// Roster is the ids of one kind of record.
type Roster struct {
	store         *Store
	ids, versions string
}

// CandidateRoster returns the roster of candidates.
func (s *Store) CandidateRoster() Roster {
	return Roster{s, CandidateTable.Ids, CandidateTable.Versions}
}

// JobRoster returns the roster of jobs.
func (s *Store) JobRoster() Roster { return Roster{s, JobTable.Ids, JobTable.Versions} }

// Live counts the records that are not retired.
func (r Roster) Live(ctx context.Context) (live int, err error) {
	err = r.store.db.GetContext(ctx, &live, `SELECT COUNT(revision) FROM `+r.ids)
	return live, err
}

// Census is which records a complete input leaves out.
type Census struct {
	Missing []uint32
	// MissingIDs has their ids.
	MissingIDs []string
	since      int64
}

// Census finds the records that are not listed. One written after the revision since is not missing:
// another import has spoken of it more recently.
func (r Roster) Census(ctx context.Context, since int64, listed func(id string) bool) (Census, error) {
	census := Census{since: since}
	err := sqldb.EachRow(ctx, r.store.db, func(rows *sqlx.Rows) error {
		var (
			num      uint32
			id       string
			revision int64
		)
		err := rows.Scan(&num, &id, &revision)
		if revision <= since && !listed(id) {
			census.Missing = append(census.Missing, num)
			census.MissingIDs = append(census.MissingIDs, id)
		}
		return err
	}, `SELECT num, id, revision FROM `+r.ids+` WHERE revision IS NOT NULL ORDER BY num`)
	return census, err
}

// Retire ends the current versions of the missing records. Their ids keep their numbers.
func (r Roster) Retire(ctx context.Context, mode imports.Mode, census Census) error {
	for batch := range slices.Chunk(census.Missing, sqldb.BatchRows) {
		err := imports.ReviseIn(ctx, r.store.db, mode, func(tx *sqldb.DB, next int64) (bool, error) {
			nums, err := sqldb.Column[uint32](ctx, tx, `SELECT num FROM `+r.ids+` WHERE num IN (?) AND revision <= ?`, batch, census.since)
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
