package store

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// listPage is how many rows are read at a time, so that a slow reader holds no query open.
const listPage = 5000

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
	return eachInOrder(ctx, s, (*Notice).columns, visit,
		selectOptOuts+`until_revision = ? AND reason = 'unsubscribe'`, stillCurrent)
}

// EachBlock visits exclusions of whole companies in the order in which they came in.
func (s *Store) EachBlock(ctx context.Context, visit func(Notice) error) error {
	return eachInOrder(ctx, s, (*Notice).columns, visit, `SELECT seq, candidate_id, address, company_id, reason, at, source
		FROM exclusions WHERE until_revision = ? AND company_id <> ''`, stillCurrent)
}

// eachInOrder pages through a query that selects seq first and ends in a condition.
func eachInOrder[R any](ctx context.Context, s *Store, columns func(*R) []any, visit func(R) error, query string, args ...any) error {
	var last int64
	for {
		var page []R
		if err := eachRow(ctx, s.db, func(rows *sqlx.Rows) error {
			var row R
			err := rows.Scan(append([]any{&last}, columns(&row)...)...)
			page = append(page, row)
			return err
		}, query+` AND seq > ? ORDER BY seq LIMIT ?`, append(args, last, listPage)...); err != nil {
			return err
		}
		for _, row := range page {
			if err := visit(row); err != nil {
				return err
			}
		}
		if len(page) < listPage {
			return nil
		}
	}
}
