package store

import (
	"context"
	"errors"
	"strings"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

const (
	maxActor = 255
	maxNote  = 1000
)

// Staff says who does something by hand, and why.
type Staff struct {
	Actor, Note string
}

// ErrNotSuppressed reports that there is no bounce or complaint to lift.
var ErrNotSuppressed = errors.New("no bounce or complaint suppresses this address")

// audited makes a change and its entry in the audit log together.
func (s *Store) audited(ctx context.Context, by Staff, action string, who *scout.Subject, object string,
	change func(tx *sqlx.Tx, next int64) (bool, error)) error {
	return s.reviseAbout(ctx, who, func(tx *sqlx.Tx, next int64) (bool, error) {
		changed, err := change(tx, next)
		if err == nil {
			err = audit(ctx, tx, by, action, *who, object)
		}
		return changed, err
	})
}

// audit adds an entry to the audit log.
func audit(ctx context.Context, db sqlx.ExecerContext, by Staff, action string, who scout.Subject, object string) error {
	if strings.TrimSpace(by.Actor) == "" {
		return errors.New("the audit log needs the name of whoever does this")
	}
	_, err := db.ExecContext(ctx, `INSERT INTO audit_log (at, actor, action, candidate_id, address, object, note) VALUES (NOW(6), ?, ?, ?, ?, ?, ?)`,
		clip(by.Actor, maxActor), action, who.CandidateID, who.Address, object, clip(by.Note, maxNote))
	return err
}

// SupportOptOut unsubscribes someone on their behalf.
func (s *Store) SupportOptOut(ctx context.Context, by Staff, who scout.Subject) error {
	return s.audited(ctx, by, "optout", &who, "", func(tx *sqlx.Tx, next int64) (bool, error) {
		return unsubscribe(ctx, tx, next, who, fromSupport)
	})
}

// SupportBlock blocks a company on someone's behalf.
func (s *Store) SupportBlock(ctx context.Context, by Staff, who scout.Subject, companyID string) error {
	return s.audited(ctx, by, "block", &who, companyID, func(tx *sqlx.Tx, next int64) (bool, error) {
		return block(ctx, tx, next, who, companyID, fromSupport)
	})
}

// SupportUnsuppress lifts the bounces and complaints that cover someone. Only consent lifts an unsubscribe.
func (s *Store) SupportUnsuppress(ctx context.Context, by Staff, who scout.Subject) error {
	return s.audited(ctx, by, "unsuppress", &who, "", func(tx *sqlx.Tx, next int64) (bool, error) {
		h, err := householdOf(ctx, tx, who)
		if err != nil {
			return false, err
		}
		lifted, err := changes(ctx, tx, `UPDATE optouts SET until_revision = ? WHERE `+covering+` AND reason <> 'unsubscribe' AND until_revision = ?`,
			next, h.ids, h.addresses, stillCurrent)
		if err == nil && !lifted {
			err = ErrNotSuppressed
		}
		return lifted, err
	})
}
