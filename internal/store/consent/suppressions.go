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

// SuppressionFilter chooses among the bounces and complaints that are in force. A zero field matches all.
type SuppressionFilter struct {
	Reason scout.OptOutReason
	// Slot matches an address if this slot was the last to try it before it was suppressed.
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
		and(`EXISTS (SELECT 1 FROM deliveries d
				WHERE d.slot_id = ? AND d.address = optouts.address AND d.attempts > 0)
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
	return s.eachNotice(ctx, visit, selectOptOuts+where.Text, where.Args...)
}

// LiftSuppressions lifts what EachSuppression would visit, enters each in the audit log, and returns how many.
func (s *Store) LiftSuppressions(ctx context.Context, by audit.Staff, filter SuppressionFilter) (int, error) {
	where, lifted := filter.where(), 0
	// Pages keep the revision lock short, so that people's opt-outs do not wait.
	for last := int64(0); ; {
		page, err := sqldb.Select[int64](ctx, s.db,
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
	const inForce = ` WHERE seq IN (?) AND until_revision = ?`
	subjects := sqldb.Stmt(`SELECT candidate_id, address FROM optouts`+inForce, page, sqldb.StillCurrent)
	if err := audit.AddEach(ctx, tx, by, "unsuppress", subjects, filter.String()); err != nil {
		return false, err
	}
	return sqldb.Changes(ctx, tx, `UPDATE optouts SET until_revision = ?`+inForce, next, page, sqldb.StillCurrent)
}
