package store

import (
	"context"
	"errors"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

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
