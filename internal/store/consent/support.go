package consent

import (
	"cmp"
	"context"
	"errors"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// ErrNotSuppressed reports that there is no bounce or complaint to lift.
var ErrNotSuppressed = errors.New("no bounce or complaint suppresses this address")

// audited makes a change and its entry in the audit log together.
func (s *Store) audited(ctx context.Context, by audit.Staff, action string, who *scout.Subject, object string,
	change func(tx *sqldb.DB, next int64) (bool, error)) error {
	return forgotten.ReviseAbout(ctx, s.db, who, func(tx *sqldb.DB, next int64) (bool, error) {
		changed, err := change(tx, next)
		if err == nil {
			err = audit.Add(ctx, tx, by, action, *who, object)
		}
		return changed, err
	})
}

// auditedIfChanged is audited for a change that reports whether it did anything, and is logged only if it did.
// Otherwise it returns scout.ErrUnchanged.
func (s *Store) auditedIfChanged(ctx context.Context, by audit.Staff, action string, who *scout.Subject, object string,
	change func(tx *sqldb.DB, next int64) (bool, error)) error {
	return forgotten.ReviseAbout(ctx, s.db, who, func(tx *sqldb.DB, next int64) (bool, error) {
		changed, err := change(tx, next)
		if err != nil || !changed {
			return false, cmp.Or(err, scout.ErrUnchanged)
		}
		return true, audit.Add(ctx, tx, by, action, *who, object)
	})
}

// SupportOptOut unsubscribes someone on their behalf.
func (s *Store) SupportOptOut(ctx context.Context, by audit.Staff, who scout.Subject) error {
	return s.audited(ctx, by, "optout", &who, "", func(tx *sqldb.DB, next int64) (bool, error) {
		at, err := unsubscribeTime(ctx, tx, who)
		if err != nil {
			return false, err
		}
		return unsubscribe(ctx, tx, next, who, fromSupport, at)
	})
}

// SupportBlock blocks a company on someone's behalf.
func (s *Store) SupportBlock(ctx context.Context, by audit.Staff, who scout.Subject, companyID string) error {
	return s.auditedIfChanged(ctx, by, "block", &who, companyID, func(tx *sqldb.DB, next int64) (bool, error) {
		return block(ctx, tx, next, who, companyID, fromSupport)
	})
}

// SupportUnsuppress lifts the bounces and complaints that cover someone. Only consent lifts an unsubscribe.
func (s *Store) SupportUnsuppress(ctx context.Context, by audit.Staff, who scout.Subject) error {
	return s.audited(ctx, by, "unsuppress", &who, "", func(tx *sqldb.DB, next int64) (bool, error) {
		covered, err := CoverageOf(ctx, tx, who)
		if err != nil {
			return false, err
		}
		lifted, err := sqldb.Changes(ctx, tx, `UPDATE optouts SET until_revision = ?
			WHERE `+covering+` AND reason <> 'unsubscribe' AND until_revision = ?`,
			next, covered.IDs, covered.Addresses, sqldb.StillCurrent)
		if err == nil && !lifted {
			err = ErrNotSuppressed
		}
		return lifted, err
	})
}

// ErrNotBlocked reports that there is no block that support could lift.
var ErrNotBlocked = errors.New("there is no block of this company to lift")

// SupportUnblock lifts someone's blocks of a company, from the page, from support and from imported exclusions.
// For a candidate it lifts only theirs, and for an address those of everyone who has it.
func (s *Store) SupportUnblock(ctx context.Context, by audit.Staff, who scout.Subject, companyID string) error {
	return s.audited(ctx, by, "unblock", &who, companyID, func(tx *sqldb.DB, next int64) (bool, error) {
		whose := sqldb.Stmt(`o.candidate_id = ?`, who.CandidateID)
		if who.CandidateID == "" {
			covered, err := CoverageOf(ctx, tx, who)
			if err != nil {
				return false, err
			}
			whose = sqldb.Stmt(`(o.candidate_id IN (?) OR o.address IN (?))`, covered.IDs, covered.Addresses)
		}
		rows, err := blocksOf(companyID).withCopies(ctx, tx, whose)
		if err != nil {
			return false, err
		}
		if len(rows) == 0 {
			return false, ErrNotBlocked
		}
		return sqldb.Changes(ctx, tx, `UPDATE exclusions SET until_revision = ? WHERE seq IN (?)`, next, rows)
	})
}
