package consent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// SuppressionFilter chooses among the bounces and complaints that are in force. A field that is zero leaves none out.
type SuppressionFilter struct {
	Reason scout.OptOutReason
	// Slot keeps those of the addresses that this slot was the last to try before they were suppressed.
	Slot *scout.Slot
	// Since is included, and Until is not.
	Since, Until time.Time
	Domain       string
}

// where returns the filter as a condition on optouts. No filter matches an unsubscribe.
func (f SuppressionFilter) where() sqldb.Statement {
	where := sqldb.Stmt(`until_revision = ? AND reason <> 'unsubscribe'`, sqldb.StillCurrent)
	and := func(condition string, args ...any) {
		where.Text += ` AND ` + condition
		where.Args = append(where.Args, args...)
	}
	if f.Reason != "" {
		and(`reason = ?`, f.Reason)
	}
	if !f.Since.IsZero() {
		and(`at >= ?`, f.Since)
	}
	if !f.Until.IsZero() {
		and(`at < ?`, f.Until)
	}
	if f.Domain != "" {
		and(`SUBSTRING_INDEX(address, '@', -1) = ?`, f.Domain)
	}
	if f.Slot != nil {
		// A redrive can make an old slot the last to try. Its mail then failed as the address was suppressed.
		and(`EXISTS (SELECT 1 FROM deliveries d WHERE d.slot_id = ? AND d.address = optouts.address AND d.attempts > 0)
			AND ? = (SELECT s.id FROM slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id
				WHERE d.address = optouts.address AND d.attempts > 0 AND s.opened_at <= optouts.at
				ORDER BY d.state = 'failed' AND d.changed_at >= optouts.at DESC, s.opened_at DESC LIMIT 1)`,
			f.Slot.ID, f.Slot.ID)
	}
	return where
}

// String describes the filter for the audit log.
func (f SuppressionFilter) String() string {
	parts := []string{string(f.Reason)}
	if f.Slot != nil {
		parts = append(parts, fmt.Sprint("of slot ", f.Slot.SlotKey))
	}
	if !f.Since.IsZero() {
		parts = append(parts, "since "+f.Since.Format(time.RFC3339))
	}
	if !f.Until.IsZero() {
		parts = append(parts, "until "+f.Until.Format(time.RFC3339))
	}
	if f.Domain != "" {
		parts = append(parts, "at "+f.Domain)
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

// EachSuppression visits bounces and complaints in the order in which they came in.
func (s *Store) EachSuppression(ctx context.Context, filter SuppressionFilter, visit func(Notice) error) error {
	where := filter.where()
	return sqldb.EachInOrder(ctx, s.db, (*Notice).columns, visit, selectOptOuts+where.Text, where.Args...)
}

// LiftSuppressions lifts what EachSuppression would visit, enters each in the audit log, and returns how many.
func (s *Store) LiftSuppressions(ctx context.Context, by audit.Staff, filter SuppressionFilter) (lifted int, err error) {
	where := filter.where()
	// Pages keep the revision lock short, so that people's opt-outs do not wait.
	for last := int64(0); ; {
		page, err := sqldb.Column[int64](ctx, s.db,
			`SELECT seq FROM optouts WHERE `+where.Text+` AND seq > ? ORDER BY seq LIMIT ?`,
			append(slices.Clone(where.Args), last, sqldb.ListPage)...)
		if err != nil || len(page) == 0 {
			return lifted, err
		}
		if err := s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
			return liftSuppressions(ctx, tx, next, by, filter, page)
		}); err != nil {
			return lifted, err
		}
		lifted, last = lifted+len(page), page[len(page)-1]
	}
}

func liftSuppressions(ctx context.Context, tx *sqldb.DB, next int64, by audit.Staff, filter SuppressionFilter,
	page []int64) (bool, error) {
	if strings.TrimSpace(by.Actor) == "" {
		return false, audit.ErrNoActor
	}
	const inForce = ` WHERE seq IN (?) AND until_revision = ?`
	if err := sqldb.ExecIn(ctx, tx, `INSERT INTO audit_log (at, actor, action, candidate_id, address, object, note)
		SELECT NOW(6), ?, 'unsuppress', candidate_id, address, ?, ? FROM optouts`+inForce,
		sqldb.Clip(by.Actor, audit.MaxActor), sqldb.Clip(filter.String(), audit.MaxObject), sqldb.Clip(by.Note, audit.MaxNote),
		page, sqldb.StillCurrent); err != nil {
		return false, err
	}
	return sqldb.Changes(ctx, tx, `UPDATE optouts SET until_revision = ?`+inForce, next, page, sqldb.StillCurrent)
}
