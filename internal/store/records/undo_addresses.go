package records

import (
	"context"
	"strings"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// candidates undoes an import of candidates, which may have put them at each other's addresses.
func (u *undoer) candidates(ctx context.Context) error {
	owned, before := map[string]bool{}, u.entry.FirstRevision-1
	if err := sqldb.EachRow(ctx, u.store.db, func(rows *sqlx.Rows) error {
		var email string
		err := rows.Scan(&email)
		owned[scout.Address(email)] = true
		return err
	}, `SELECT email FROM candidate_versions v WHERE revision = (SELECT MAX(m.revision) FROM candidate_versions m
		WHERE m.num = v.num AND m.revision <= ?)`, before); err != nil {
		return err
	}
	prepare := func(ctx context.Context, tx *sqldb.DB, entries []*entry[scout.Candidate]) error {
		if err := skipForgottenCandidates(ctx, tx, entries); err != nil {
			return err
		}
		return u.returnChoices(ctx, tx, entries, owned)
	}
	return recordUndo[scout.Candidate]{u, &CandidateTable, (*scout.Candidate).KeepRefusals, prepare}.run(ctx)
}

// returnChoices moves opt-outs and exclusions back with the candidates who return to their old address.
// owned has the addresses that someone had before the import.
func (u *undoer) returnChoices(
	ctx context.Context, tx *sqldb.DB, entries []*entry[scout.Candidate], owned map[string]bool,
) error {
	var (
		rows   []string
		values []any
	)
	for _, e := range entries {
		if !e.changed {
			continue
		}
		wrong, own := scout.Address(e.before.Email), scout.Address(e.after.Email)
		if wrong != own {
			// The refusals at someone else's address are theirs. Those at a new one are the candidate's own.
			e.leavesChoices = owned[wrong]
			rows = append(rows, "ROW(?, ?, ?, ?)")
			values = append(values, e.id, own, wrong, owned[wrong])
		}
	}
	if len(rows) == 0 {
		return nil
	}
	moved := `(VALUES ` + strings.Join(rows, ", ") + `) AS moved (id, own, wrong, borrowed)`
	var statements []sqldb.Statement
	for _, t := range []struct{ name, same string }{
		{"optouts", "twin.reason = o.reason AND twin.at = o.at"},
		{"exclusions", "twin.job_id = o.job_id AND twin.company_id = o.company_id"},
	} {
		statements = append(statements,
			// The copies that the import made are not needed where their originals cover the candidate again.
			sqldb.Stmt(`DELETE o FROM `+moved+` JOIN `+t.name+` o ON o.candidate_id = moved.id AND o.address = moved.own
				JOIN `+t.name+` twin ON twin.address = o.address AND twin.revision < o.revision AND `+t.same+`
				WHERE o.revision`+u.ofImport()+` AND `+sqldb.InForce("twin"), values...),
			// One made since by id was filed under the wrong address too, where it would bar that address's owner.
			sqldb.Stmt(`UPDATE IGNORE `+moved+`
				JOIN `+t.name+` o ON o.candidate_id = moved.id AND o.address = moved.wrong
				SET o.address = moved.own
				WHERE moved.borrowed AND o.source IN ('import', 'list', 'support') AND o.revision > ?`,
				append(values, u.entry.FirstRevision)...),
		)
	}
	return sqldb.ExecAll(ctx, tx, statements...)
}

// MistakenAddresses returns the addresses of other candidates that an undone import gave to this one.
func MistakenAddresses(ctx context.Context, db *sqldb.DB, num scout.CandidateNum) ([]string, error) {
	return sqldb.Select[string](ctx, db, `SELECT owner.address FROM candidate_versions v
		STRAIGHT_JOIN candidates c ON c.num = v.num
		STRAIGHT_JOIN candidates owner ON owner.address = LOWER(v.email) AND owner.address <> c.address
		WHERE v.num = ? AND v.revision IN `+imports.UndoneRevisions, num)
}
