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
	Seq int64 `db:"seq" json:"-"`
	// CompanyID is set for a block.
	CompanyID string    `db:"company_id"`
	Reason    string    `db:"reason"`
	At        time.Time `db:"at"`
	Source    Source    `db:"source"`
}

const selectOptOuts = `SELECT seq, candidate_id, address, reason, at, source FROM optouts WHERE `

func (s *Store) eachNotice(ctx context.Context, visit func(Notice) error, query string, args ...any) error {
	return sqldb.EachInOrder(ctx, s.db, sqldb.Stmt(query, args...), func(n Notice) int64 { return n.Seq }, visit)
}

// EachUnsubscribe visits unsubscribes in the order in which they came in, those that consent has since lifted too.
func (s *Store) EachUnsubscribe(ctx context.Context, visit func(Notice) error) error {
	// The queue is read first. One that moves meanwhile may then come twice, but is not missed.
	queued, err := sqldb.Select[Notice](ctx, s.db, selectQueued+`ORDER BY seq`)
	if err != nil {
		return err
	}
	err = s.eachNotice(ctx, visit, selectOptOuts+`until_revision = ? AND reason = 'unsubscribe'`, sqldb.StillCurrent)
	for i := 0; err == nil && i < len(queued); i++ {
		err = visit(queued[i])
	}
	return err
}

// EachBlock visits exclusions of whole companies in the order in which they came in.
func (s *Store) EachBlock(ctx context.Context, visit func(Notice) error) error {
	return s.eachNotice(ctx, visit, `SELECT seq, candidate_id, address, company_id, reason, at, source
		FROM exclusions WHERE until_revision = ? AND company_id <> ''`, sqldb.StillCurrent)
}

// EachOptOut calls add with every opt-out in force at a revision.
func (s *Store) EachOptOut(ctx context.Context, revision int64, add func(scout.OptOut)) error {
	return sqldb.Each(ctx, s.db, add, `SELECT candidate_id, address, reason, at FROM optouts
		WHERE revision <= ? AND until_revision > ?`, revision, revision)
}

// EachExclusion calls add with every exclusion and block in force at a revision.
func (s *Store) EachExclusion(ctx context.Context, revision int64, add func(scout.Exclusion)) error {
	return sqldb.Each(ctx, s.db, add, `SELECT candidate_id, address, job_id, company_id, reason FROM exclusions
		WHERE revision <= ? AND until_revision > ?`, revision, revision)
}
