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
	MaxActor  = 255
	MaxObject = 255
	MaxNote   = 1000
)

var ErrNoActor = errors.New("the audit log needs the name of whoever does this")

// Staff says who does something by hand, and why.
type Staff struct {
	Actor, Note string
}

// Add adds an entry to the audit log.
func Add(ctx context.Context, db *sqldb.DB, by Staff, action string, who scout.Subject, object string) error {
	if strings.TrimSpace(by.Actor) == "" {
		return ErrNoActor
	}
	_, err := db.ExecContext(ctx, `INSERT INTO audit_log (at, actor, action, candidate_id, address, object, note) VALUES (NOW(6), ?, ?, ?, ?, ?, ?)`,
		sqldb.Clip(by.Actor, MaxActor), action, who.CandidateID, who.Address, sqldb.Clip(object, MaxObject), sqldb.Clip(by.Note, MaxNote))
	return err
}

// Record adds to the audit log something that is done outside MySQL.
func (s *Store) Record(ctx context.Context, by Staff, action, object string) error {
	return Add(ctx, s.db, by, action, scout.Subject{}, object)
}

// Entry is one thing that staff have done.
type Entry struct {
	Staff
	scout.Subject
	At             time.Time
	Action, Object string
}

// EachAuditEntry visits the audit log, oldest first.
func (s *Store) EachAuditEntry(ctx context.Context, visit func(Entry) error) error {
	return sqldb.EachInOrder(ctx, s.db, func(e *Entry) []any {
		return []any{&e.At, &e.Actor, &e.Action, &e.CandidateID, &e.Address, &e.Object, &e.Note}
	}, visit, `SELECT seq, at, actor, action, candidate_id, address, object, note FROM audit_log WHERE TRUE`)
}

// RecentAuditEntries returns up to limit entries of the audit log, newest first.
func (s *Store) RecentAuditEntries(ctx context.Context, limit int) (entries []Entry, err error) {
	err = s.db.SelectContext(ctx, &entries, `SELECT at, actor, action, candidate_id AS candidateid, address, object, note
		FROM audit_log ORDER BY seq DESC LIMIT ?`, limit)
	return entries, err
}
