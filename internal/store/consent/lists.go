package consent

import (
	"context"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Notice is an opt-out, suppression or block that is in force.
type Notice struct {
	scout.Subject
	// CompanyID is set for a block.
	CompanyID string
	Reason    string
	At        time.Time
	Source    Source
}

func (n *Notice) columns() []any {
	return []any{&n.CandidateID, &n.Address, &n.CompanyID, &n.Reason, &n.At, &n.Source}
}

const selectOptOuts = `SELECT seq, candidate_id, address, '', reason, at, source FROM optouts WHERE `

// EachUnsubscribe visits unsubscribes in the order in which they came in, those that consent has since lifted too.
func (s *Store) EachUnsubscribe(ctx context.Context, visit func(Notice) error) error {
	return sqldb.EachInOrder(ctx, s.db, (*Notice).columns, visit,
		selectOptOuts+`until_revision = ? AND reason = 'unsubscribe'`, sqldb.StillCurrent)
}

// EachBlock visits exclusions of whole companies in the order in which they came in.
func (s *Store) EachBlock(ctx context.Context, visit func(Notice) error) error {
	return sqldb.EachInOrder(ctx, s.db, (*Notice).columns, visit, `SELECT seq, candidate_id, address, company_id, reason, at, source
		FROM exclusions WHERE until_revision = ? AND company_id <> ''`, sqldb.StillCurrent)
}
