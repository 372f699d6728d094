package audit

import (
	"context"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Orders stands in a Filter for every action but looking and signing in.
const Orders = "orders"

// Filter chooses entries. A member that has its zero value chooses all.
type Filter struct {
	Actor, Action string
	// Person is a whole candidate id or address.
	Person string
	// Text is part of an actor, an id, an address, an object or a note, whatever its case and width.
	Text string
	// From is inclusive, and Until is not.
	From, Until time.Time
	// Before is the Seq of the last entry of the page before.
	Before int64
}

// Search returns up to limit entries, newest first.
func (s *Store) Search(ctx context.Context, f Filter, limit int) ([]Entry, error) {
	query := sqldb.Stmt(selectEntries + `WHERE TRUE`)
	and := func(given bool, condition string, args ...any) {
		if given {
			query = sqldb.Stmt(query.Text+` AND `+condition, append(query.Args, args...)...)
		}
	}
	if f.Person != "" {
		ids, addresses, err := s.namesOf(ctx, f.Person)
		if err != nil {
			return nil, err
		}
		and(true, `(candidate_id IN (?) OR address IN (?))`, ids, addresses)
	}
	and(f.Actor != "", `actor = ?`, f.Actor)
	and(f.Action == Orders, `action NOT IN (?, ?)`, Look, SignIn)
	and(f.Action != Orders && f.Action != "", `action = ?`, f.Action)
	and(!f.From.IsZero(), `at >= ?`, f.From)
	and(!f.Until.IsZero(), `at < ?`, f.Until)
	and(f.Before != 0, `seq < ?`, f.Before)
	and(f.Text != "",
		`CONCAT_WS('\n', actor, candidate_id, address, object, note) COLLATE utf8mb4_0900_as_ci LIKE ?`,
		sqldb.Containing(f.Text))
	return sqldb.Select[Entry](ctx, s.db, query.Text+` ORDER BY seq DESC LIMIT ?`, append(query.Args, limit)...)
}

// namesOf adds the ids of an address, or the address of an id, because some entries have only one of the two.
func (s *Store) namesOf(ctx context.Context, person string) (ids, addresses []string, err error) {
	ids, addresses = []string{person}, []string{scout.Address(person)}
	err = sqldb.Each(ctx, s.db, func(who scout.Subject) {
		ids = append(ids, who.CandidateID)
		if who.Address != "" {
			addresses = append(addresses, who.Address)
		}
	}, `SELECT id AS candidate_id, address FROM candidates WHERE id = ? OR address = ?`, ids[0], addresses[0])
	return ids, addresses, err
}

// Actors returns everyone who has an entry, in order.
func (s *Store) Actors(ctx context.Context) ([]string, error) {
	return sqldb.Select[string](ctx, s.db, `SELECT DISTINCT actor FROM audit_log ORDER BY actor`)
}

// Actions returns every action that has an entry, in order.
func (s *Store) Actions(ctx context.Context) ([]string, error) {
	return sqldb.Select[string](ctx, s.db, `SELECT DISTINCT action FROM audit_log ORDER BY action`)
}
