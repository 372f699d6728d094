package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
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
func (f SuppressionFilter) where() statement {
	where := stmt(`until_revision = ? AND reason <> 'unsubscribe'`, stillCurrent)
	and := func(condition string, args ...any) {
		where.text += ` AND ` + condition
		where.args = append(where.args, args...)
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
	return eachInOrder(ctx, s, (*Notice).columns, visit, selectOptOuts+where.text, where.args...)
}

// LiftSuppressions lifts what EachSuppression would visit, enters each in the audit log, and returns how many.
func (s *Store) LiftSuppressions(ctx context.Context, by Staff, filter SuppressionFilter) (lifted int, err error) {
	where := filter.where()
	// Pages keep the revision lock short, so that people's opt-outs do not wait.
	for last := int64(0); ; {
		page, err := column[int64](ctx, s.db,
			`SELECT seq FROM optouts WHERE `+where.text+` AND seq > ? ORDER BY seq LIMIT ?`,
			append(slices.Clone(where.args), last, listPage)...)
		if err != nil || len(page) == 0 {
			return lifted, err
		}
		if err := s.revise(ctx, func(tx *sqlx.Tx, next int64) (bool, error) {
			return liftSuppressions(ctx, tx, next, by, filter, page)
		}); err != nil {
			return lifted, err
		}
		lifted, last = lifted+len(page), page[len(page)-1]
	}
}

func liftSuppressions(ctx context.Context, tx *sqlx.Tx, next int64, by Staff, filter SuppressionFilter,
	page []int64) (bool, error) {
	if strings.TrimSpace(by.Actor) == "" {
		return false, errNoActor
	}
	const inForce = ` WHERE seq IN (?) AND until_revision = ?`
	if err := execIn(ctx, tx, `INSERT INTO audit_log (at, actor, action, candidate_id, address, object, note)
		SELECT NOW(6), ?, 'unsuppress', candidate_id, address, ?, ? FROM optouts`+inForce,
		clip(by.Actor, maxActor), clip(filter.String(), maxObject), clip(by.Note, maxNote),
		page, stillCurrent); err != nil {
		return false, err
	}
	return changes(ctx, tx, `UPDATE optouts SET until_revision = ?`+inForce, next, page, stillCurrent)
}
