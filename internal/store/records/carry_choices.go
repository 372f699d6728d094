package records

import (
	"context"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// carriedTables are the tables whose rows follow a candidate to a new address. A bounce is about the mailbox, and
// stays behind.
var carriedTables = []struct{ name, columns, carried string }{
	{"optouts", "reason, at, source", sqldb.InForce("o") + " AND o.reason <> 'bounce'"},
	{"exclusions", "job_id, company_id, reason, at, source", sqldb.InForce("o")},
	{"holds", "kind, awaits, cause, at", "TRUE"},
}

// carryChoices keeps, for candidates who leave an address, the refusals that covered them through it.
func carryChoices(ctx context.Context, db *sqldb.DB, revision int64, entries []*entry[scout.Candidate]) error {
	var (
		moves  []string
		values []any
	)
	for _, e := range entries {
		if e.before != nil && scout.Address(e.before.Email) != scout.Address(e.after.Email) {
			moves = append(moves, "ROW(?, ?, ?)")
			values = append(values, e.id, scout.Address(e.before.Email), revision)
		}
	}
	if len(moves) == 0 {
		return nil
	}
	moved := `(VALUES ` + strings.Join(moves, ", ") + `) AS moved (id, address, revision)`
	for _, t := range carriedTables {
		// The update must not assign to seq: when two carried rows share a key, MySQL refuses that with error 1869.
		if _, err := db.ExecContext(ctx, `INSERT INTO `+t.name+` (candidate_id, address, `+t.columns+`, revision)
			SELECT moved.id, o.address, `+t.columns+`, moved.revision FROM `+moved+`
			STRAIGHT_JOIN `+t.name+` o ON o.address = moved.address WHERE `+t.carried+`
			ON DUPLICATE KEY UPDATE address = `+t.name+`.address`, values...); err != nil {
			return err
		}
	}
	return nil
}
