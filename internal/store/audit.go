package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// The sizes of the audit log's columns.
const (
	maxActor  = 255
	maxObject = 255
	maxNote   = 1000
)

var errNoActor = errors.New("the audit log needs the name of whoever does this")

// Staff says who does something by hand, and why.
type Staff struct {
	Actor, Note string
}

// audit adds an entry to the audit log.
func audit(ctx context.Context, db sqlx.ExecerContext, by Staff, action string, who scout.Subject, object string) error {
	if strings.TrimSpace(by.Actor) == "" {
		return errNoActor
	}
	_, err := db.ExecContext(ctx, `INSERT INTO audit_log (at, actor, action, candidate_id, address, object, note) VALUES (NOW(6), ?, ?, ?, ?, ?, ?)`,
		clip(by.Actor, maxActor), action, who.CandidateID, who.Address, clip(object, maxObject), clip(by.Note, maxNote))
	return err
}

// Record adds to the audit log something that is done outside MySQL.
func (s *Store) Record(ctx context.Context, by Staff, action, object string) error {
	return audit(ctx, s.db, by, action, scout.Subject{}, object)
}

// AuditEntry is one thing that staff have done.
type AuditEntry struct {
	Staff
	scout.Subject
	At             time.Time
	Action, Object string
}

// EachAuditEntry visits the audit log, oldest first.
func (s *Store) EachAuditEntry(ctx context.Context, visit func(AuditEntry) error) error {
	return eachInOrder(ctx, s, func(e *AuditEntry) []any {
		return []any{&e.At, &e.Actor, &e.Action, &e.CandidateID, &e.Address, &e.Object, &e.Note}
	}, visit, `SELECT seq, at, actor, action, candidate_id, address, object, note FROM audit_log WHERE TRUE`)
}
