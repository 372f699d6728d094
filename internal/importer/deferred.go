package importer

import (
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
)

// An input may go wrong at any row, so the rows that add a record or show a watched change wait for its end.

// deferredRow is a row in the form that a spool can hold. It must have every field that schema.apply reads.
type deferredRow[R any] struct {
	Line   int
	IDs    []string
	Values R
	Given  fieldSet
	Filled fieldSet
	Lifts  []deferredLift
	Pay    []payCell
	New    bool

	// A rejected row waits too, since it may be about a record that an earlier, deferred row adds or changes.
	Fault    string
	Doubtful bool
	Names    []string
	Cells    []table.Cell
	Raw      []byte
}

type deferredLift struct{ Always, IfWhole []scout.Status }

func deferRow[R any](r *row[R], isNew bool) *deferredRow[R] {
	d := &deferredRow[R]{Line: r.Line, IDs: r.ids, Values: r.values, Given: r.given, Filled: r.filled, New: isNew}
	d.Pay = r.pay
	for _, lift := range r.lifts {
		d.Lifts = append(d.Lifts, deferredLift{lift.always, lift.ifWhole})
	}
	if r.fault != nil {
		d.Fault, d.Doubtful = r.fault.Error(), r.doubtful
		d.Names, d.Cells, d.Raw = r.Names, r.Cells, r.Raw
	}
	return d
}

func (d *deferredRow[R]) row() *row[R] {
	r := &row[R]{values: d.Values, given: d.Given, filled: d.Filled, pay: d.Pay, ids: d.IDs, doubtful: d.Doubtful}
	r.Row = table.Row{Line: d.Line, Names: d.Names, Cells: d.Cells, Raw: d.Raw}
	for _, lift := range d.Lifts {
		r.lifts = append(r.lifts, &lifting{always: lift.Always, ifWhole: lift.IfWhole})
	}
	if d.Fault != "" {
		r.fault = errors.New(d.Fault)
	}
	return r
}

// deferral holds the rows of one import that wait until the whole input has been judged.
type deferral[R any] struct {
	*guard[R]
	rows spool[deferredRow[R]]
	// added and updated are the deferred rows' part of the summary's counts.
	added, updated int
}

// watch makes each patch record its edit in the result, and wait if it adds a record or shows a watched change.
func (d *deferral[R]) watch(patches []scout.Patch[R]) []edit[R] {
	edits := make([]edit[R], len(patches))
	for i := range patches {
		patches[i].Defer = func(stored, wanted *R, live bool) bool {
			edits[i] = edit[R]{patches[i].ID, stored, wanted, !live || d.tally.Watches(stored, wanted)}
			return edits[i].deferred
		}
	}
	return edits
}

// keep sets aside the rows that were made to wait.
func (d *deferral[R]) keep(s *session, rows []*row[R], edits []edit[R], outcomes []scout.Outcome) error {
	for i, r := range rows {
		if !edits[i].deferred || r.fault != nil {
			continue
		}
		isNew := outcomes[i].Change == scout.Added
		if isNew {
			d.added++
		} else {
			d.updated++
		}
		if s.DryRun {
			continue
		}
		if err := d.rows.add(deferRow(r, isNew)); err != nil {
			return err
		}
	}
	return nil
}

func (d *deferral[R]) keepRejected(rows []*row[R]) error {
	if d.rows.count == 0 {
		return nil
	}
	for _, r := range rows {
		if err := d.rows.add(deferRow(r, false)); err != nil {
			return err
		}
	}
	return nil
}

// settle judges the input. It then applies the deferred rows, or if it refuses them, only what limits mail.
func (k recordImport[R]) settle(ctx context.Context, s *session, d *deferral[R]) (refusal, err error) {
	findings, err := d.findings(ctx)
	if err == nil {
		refusal, err = s.judge(ctx, findings)
	}
	if err != nil || refusal != nil {
		s.summary.withhold(d.added, d.updated)
	}
	if err != nil {
		return nil, err
	}
	return refusal, d.rows.drain(func(waiting []*deferredRow[R]) error {
		var accepted, additions, rejected []*row[R]
		for _, w := range waiting {
			r := w.row()
			if r.fault != nil {
				rejected = append(rejected, r)
				continue
			}
			if accepted = append(accepted, r); w.New {
				additions = append(additions, r)
			}
		}
		if refusal != nil {
			return k.applyLimits(ctx, s, d.guard, accepted, additions)
		}
		if err := k.applyDeferred(ctx, s, accepted); err != nil {
			return err
		}
		return k.safeguard(ctx, s, rejected)
	})
}

func (k recordImport[R]) applyDeferred(ctx context.Context, s *session, rows []*row[R]) error {
	outcomes, err := k.patch(ctx, s.mode, k.patches(rows))
	for i, outcome := range outcomes {
		if outcome.Change == scout.Rejected {
			return fmt.Errorf("line %d no longer fits its record, which has changed: %w", rows[i].Line, outcome.Err)
		}
	}
	return err
}

func (k recordImport[R]) applyLimits(ctx context.Context, s *session, g *guard[R], rows, additions []*row[R]) error {
	patches := make([]scout.Patch[R], len(rows))
	for i, r := range rows {
		patches[i] = scout.Patch[R]{ID: r.ids[0], LiveOnly: true, Apply: func(record *R) error {
			wanted := *record
			// The other limits apply even if the pay no longer fits the record.
			_ = k.schema.apply(r, &wanted)
			g.narrow(record, &wanted)
			return nil
		}}
	}
	if _, err := k.patch(ctx, s.mode, patches); err != nil || g.refusedToAdd == nil {
		return err
	}
	return g.refusedToAdd(ctx, additions)
}
