package audit

import (
	"context"
	"errors"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// The sizes of the audit log's columns.
const (
	maxActor  = 255
	maxObject = 255
	maxNote   = 1000
)

// Actions that are not orders.
const (
	// Look says who has seen personal data.
	Look   = "look"
	SignIn = "sign-in"
)

var errNoActor = errors.New("the audit log needs the name of whoever does this")

// Staff says who does something by hand, and why.
type Staff struct {
	Actor string `db:"actor"`
	Note  string `db:"note"`
}

// Add adds an entry to the audit log.
func Add(ctx context.Context, db *sqldb.DB, by Staff, action string, who scout.Subject, object string) error {
	subject := sqldb.Stmt(`SELECT ? AS candidate_id, ? AS address`, who.CandidateID, who.Address)
	return AddEach(ctx, db, by, action, subject, object)
}

// AddEach adds an entry for each row of a query that selects candidate_id and address.
func AddEach(
	ctx context.Context, db *sqldb.DB, by Staff, action string, subjects sqldb.Statement, object string,
) error {
	if strings.TrimSpace(by.Actor) == "" {
		return errNoActor
	}
	args := []any{sqldb.Clip(by.Actor, maxActor), action, sqldb.Clip(object, maxObject), sqldb.Clip(by.Note, maxNote)}
	return sqldb.ExecIn(ctx, db, `INSERT INTO audit_log (at, actor, action, object, note, candidate_id, address)
		SELECT NOW(6), ?, ?, ?, ?, candidate_id, address FROM (`+subjects.Text+`) subjects`,
		append(args, subjects.Args...)...)
}

// Record adds to the audit log something that is done outside MySQL.
func (s *Store) Record(ctx context.Context, by Staff, action, object string) error {
	return Add(ctx, s.db, by, action, scout.Subject{}, object)
}

// Entry is one thing that staff have done.
type Entry struct {
	Staff
	scout.Subject
	Seq    int64     `db:"seq" json:"-"`
	At     time.Time `db:"at"`
	Action string    `db:"action"`
	Object string    `db:"object"`
}

const selectEntries = `SELECT seq, at, actor, action, candidate_id, address, object, note FROM audit_log `

// Each visits the audit log, oldest first.
func (s *Store) Each(ctx context.Context, visit func(Entry) error) error {
	seqOf := func(e Entry) int64 { return e.Seq }
	return sqldb.EachInOrder(ctx, s.db, sqldb.Stmt(selectEntries+`WHERE TRUE`), seqOf, visit)
}

// Recent returns up to limit entries of the audit log, newest first.
func (s *Store) Recent(ctx context.Context, limit int) ([]Entry, error) {
	return s.Search(ctx, Filter{}, limit)
}
