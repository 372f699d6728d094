package consent

import (
	"context"

	"scoutmail/internal/store/sqldb"
)

// List names one of the lists of people whose mail is limited.
type List string

// The lists.
const (
	OptOutList      List = "optouts"
	BlockList       List = "blocks"
	RecordBlockList List = "record-blocks"
	SuppressionList List = "suppressions"
	HoldList        List = "holds"
)

// Lists has them all.
var Lists = []List{OptOutList, BlockList, RecordBlockList, SuppressionList, HoldList}

// Entry is a row of a list. For a hold, Reason is its kind.
type Entry struct {
	Notice
	// Cause is the importer's message about the row behind a hold.
	Cause string `db:"cause"`
	// Blocks are those in a candidate's own record. Such an entry has no time, and its Seq is the candidate's number.
	Blocks sqldb.ListColumn `db:"blocked_companies"`
}

// listQueries each take the Seq below which to start, and a limit.
var listQueries = map[List]string{
	OptOutList:      selectOptOuts + sqldb.InForce("optouts") + ` AND reason = 'unsubscribe'` + newestFirst,
	SuppressionList: selectOptOuts + sqldb.InForce("optouts") + ` AND reason <> 'unsubscribe'` + newestFirst,
	BlockList: `SELECT seq, candidate_id, address, company_id, at, source FROM exclusions
		WHERE company_id <> '' AND ` + sqldb.InForce("exclusions") + newestFirst,
	HoldList: `SELECT seq, candidate_id, address, kind AS reason, cause, at FROM holds WHERE TRUE` + newestFirst,
	RecordBlockList: `SELECT v.num AS seq, c.id AS candidate_id, v.blocked_companies
		FROM candidate_versions v FORCE INDEX (with_blocks)
		STRAIGHT_JOIN candidates c ON c.num = v.num AND c.revision = v.revision
		WHERE SIGN(LENGTH(v.blocked_companies)) = 1 AND v.num < ? ORDER BY v.num DESC LIMIT ?`,
}

const newestFirst = ` AND seq < ? ORDER BY seq DESC LIMIT ?`

// Entries returns up to limit of a list's entries whose Seq is below before, the highest first.
func (s *Store) Entries(ctx context.Context, list List, before int64, limit int) ([]Entry, error) {
	return sqldb.Select[Entry](ctx, s.db, listQueries[list], before, limit)
}

// QueuedOptOuts returns the newest of the unsubscribes that are in force, but not yet in their list.
func (s *Store) QueuedOptOuts(ctx context.Context, limit int) ([]Entry, error) {
	return sqldb.Select[Entry](ctx, s.db, selectQueued+`ORDER BY seq DESC LIMIT ?`, limit)
}
