package consent

import (
	"context"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// copyOf is true if the row c is a copy of the row o. When a candidate leaves an address, an import copies the
// refusals about that address under the candidate's id. A copy repeats all the other columns.
const copyOf = `c.address = o.address AND o.address <> '' AND c.at = o.at AND c.source = o.source
	AND c.reason = o.reason AND c.seq > o.seq AND c.revision > o.revision AND c.until_revision = o.until_revision`

// refusal is one thing that a person can refuse: all mail, or one company's.
type refusal struct {
	table, column, value string
}

var unsubscribes = refusal{"optouts", "reason", string(scout.Unsubscribe)}

func blocksOf(companyID string) refusal { return refusal{"exclusions", "company_id", companyID} }

// withCopies returns the rows in force that a condition on o selects, and their copies. A copy keeps the address,
// so one that was left would go on covering the person who made the choice.
func (r refusal) withCopies(ctx context.Context, db *sqldb.DB, whose sqldb.Statement) ([]int64, error) {
	where := ` WHERE o.` + r.column + ` = ? AND o.until_revision = ? AND ` + whose.Text
	args := append([]any{r.value, sqldb.StillCurrent}, whose.Args...)
	return sqldb.Select[int64](ctx, db, `SELECT o.seq FROM `+r.table+` o`+where+`
		UNION SELECT c.seq FROM `+r.table+` o
		STRAIGHT_JOIN `+r.table+` c ON c.`+r.column+` = o.`+r.column+` AND `+copyOf+where, slices.Concat(args, args)...)
}

// undoableBy selects the rows o that the holder of a link may undo: those made on the page for the link's candidate.
// A former address may be read by someone else, such as an employer, so its links undo only what was chosen there.
func undoableBy(who scout.Subject) sqldb.Statement {
	return sqldb.Stmt(`o.from_page AND o.candidate_id IN (?, '') AND (o.address = ? AND o.address <> ''
		OR EXISTS (SELECT 1 FROM candidates p WHERE p.id = o.candidate_id AND p.address = ?))`,
		who.CandidateID, who.Address, who.Address)
}

// queuedOnPage selects the queued unsubscribes that were made with the subject's links.
func queuedOnPage(who scout.Subject) sqldb.Statement {
	return sqldb.Stmt(`WHERE source = 'page' AND candidate_id = ? AND address = ?`, who.CandidateID, who.Address)
}

// UndoUnsubscribe lifts the unsubscribes that the subject made on the opt-out page, and no other opt-out.
func (s *Store) UndoUnsubscribe(ctx context.Context, who scout.Subject) error {
	return s.undo(ctx, who, unsubscribes)
}

// UndoBlock lifts the block of a company that the subject made on the opt-out page, and no other.
func (s *Store) UndoBlock(ctx context.Context, who scout.Subject, companyID string) error {
	return s.undo(ctx, who, blocksOf(companyID))
}

func (s *Store) undo(ctx context.Context, who scout.Subject, r refusal) error {
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, next int64) (bool, error) {
		moved, err := moveQueued(ctx, tx, next, queuedOnPage(who))
		if err != nil {
			return false, err
		}
		rows, err := r.withCopies(ctx, tx, undoableBy(who))
		if err != nil || len(rows) == 0 {
			return moved, err
		}
		return sqldb.Changes(ctx, tx, `UPDATE `+r.table+` SET until_revision = ?, undone = TRUE
			WHERE seq IN (?)`, next, rows)
	})
}

// PageChoices is what a subject can undo on the opt-out page.
type PageChoices struct {
	// Unsubscribes has the times of their unsubscribes, those that later consent has lifted too.
	Unsubscribes []time.Time
	// Blocks has the ids of companies.
	Blocks []string
}

// PageChoicesOf returns what UndoUnsubscribe and UndoBlock would lift.
func (s *Store) PageChoicesOf(ctx context.Context, who scout.Subject) (choices PageChoices, err error) {
	whose := undoableBy(who)
	where := ` WHERE o.until_revision = ? AND ` + whose.Text
	args := append([]any{sqldb.StillCurrent}, whose.Args...)
	queued := queuedOnPage(who)
	choices.Unsubscribes, err = sqldb.Select[time.Time](ctx, s.db,
		`SELECT at FROM optouts o`+where+` UNION ALL SELECT at FROM queued_unsubscribes `+queued.Text,
		slices.Concat(args, queued.Args)...)
	if err != nil {
		return choices, err
	}
	choices.Blocks, err = sqldb.Select[string](ctx, s.db, `SELECT company_id FROM exclusions o`+where, args...)
	return choices, err
}
