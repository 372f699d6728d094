package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/records"
)

// recordImport imports jobs or candidates: rows that change the record with their id.
type recordImport[R any] struct {
	schema *schema[R]
	// check applies the rules that need the whole record, of which a row may give only a part.
	check func(*R) error
	patch func(context.Context, imports.Mode, []scout.Patch[R]) ([]scout.Outcome, error)
	ids   records.IDTable
	// newGuard prepares the search for mass changes, given the number of live records.
	newGuard func(ctx context.Context, s *session, live int) (*guard[R], error)
	// safeguard sees the rejected rows. They may have been meant to stop mail, so it stops that mail.
	safeguard func(context.Context, *session, []*row[R]) error
	// accepted, if not nil, sees the rows that had no fault.
	accepted func(context.Context, *session, []*row[R]) error
}

// reading is what an input has shown so far.
type reading[R any] struct {
	completeness
	// since is the revision at the start, and before the number of records that were live then.
	since  int64
	before int
	seen   firstRows
	last   *row[R]
	// deferral is nil in a first import, which has nothing to be judged against.
	deferral *deferral[R]
}

func (k recordImport[R]) begin(ctx context.Context, s *session) (in *reading[R], err error) {
	in = &reading[R]{seen: firstRows{}}
	if in.since, err = s.db.Revision(ctx); err != nil {
		return nil, err
	}
	if in.before, err = k.ids.Live(ctx); err != nil || in.before == 0 {
		return in, err
	}
	g, err := k.newGuard(ctx, s, in.before)
	in.deferral = &deferral[R]{guard: g}
	return in, err
}

func (k recordImport[R]) load(ctx context.Context, s *session) error {
	in, err := k.begin(ctx, s)
	if err != nil {
		return err
	}
	readErr := load(ctx, s, k.schema, func(rows []*row[R]) error { return k.take(ctx, s, in, rows) })
	var refusal error
	if in.deferral != nil {
		defer in.deferral.rows.close()
		if ctx.Err() != nil {
			s.summary.withhold(in.deferral.added, in.deferral.updated)
			return ctx.Err()
		}
		// The rows read before a fault in the input are judged as if they were all of it.
		refusal, err = k.settle(ctx, s, in.deferral)
	}
	if readErr == nil && err == nil && s.Replace {
		err = k.retireMissing(ctx, s, in, refusal != nil)
	}
	return errors.Join(readErr, refusal, err)
}

// take writes a batch, and deals with the rows that it rejects.
func (k recordImport[R]) take(ctx context.Context, s *session, in *reading[R], rows []*row[R]) error {
	markDuplicates(in.seen, rows)
	if err := k.write(ctx, s, in.deferral, validRows(rows)); err != nil {
		return err
	}
	var untrusted []*row[R]
	for _, r := range rows {
		in.last, in.unended = r, r.Unended
		if r.fault == nil || r.repeated {
			continue
		}
		if r.Broken != nil || len(r.ids) == 0 {
			in.damaged++
		}
		if len(r.ids) == 0 {
			s.summary.Unidentified++
		}
		if !errors.Is(r.fault, errForgottenID) {
			untrusted = append(untrusted, r)
		}
	}
	if err := k.safeguard(ctx, s, untrusted); err != nil || in.deferral == nil {
		return err
	}
	return in.deferral.keepRejected(untrusted)
}

// retireMissing retires the records that a complete input lacks. Of a refused input it only reports the doubt,
// so that the operator knows all that --force would accept.
func (k recordImport[R]) retireMissing(ctx context.Context, s *session, in *reading[R], refused bool) error {
	missing, err := k.ids.Missing(ctx, in.since, func(id string) bool { return in.seen[id].line > 0 })
	if err != nil {
		return err
	}
	if doubt := in.doubt(len(missing.IDs), in.before); doubt != "" {
		accepted, err := s.noteDoubt(ctx, doubt)
		if err != nil {
			return err
		}
		if !accepted {
			if in.unended {
				// The last cell may be half a list of blocked companies.
				err = k.safeguard(ctx, s, []*row[R]{in.last})
			}
			return errors.Join(fmt.Errorf("%w: %s; if it is complete, add --force", ErrRefused, doubt), err)
		}
	}
	if refused {
		return k.holdMissing(ctx, s, missing.IDs)
	}
	if err := k.ids.Retire(ctx, s.mode, missing); err != nil {
		return err
	}
	s.summary.Retired = len(missing.IDs)
	return nil
}

var errMissing = errors.New("the input, which was refused, lacks this record")

// holdMissing holds the candidates whom a refused input would have retired, as they may have left. The safeguard of
// jobs finds nothing to apply in such a row.
func (k recordImport[R]) holdMissing(ctx context.Context, s *session, ids []string) error {
	for batch := range slices.Chunk(ids, batchRows) {
		rows := make([]*row[R], len(batch))
		for i, id := range batch {
			rows[i] = &row[R]{ids: []string{id}, fault: errMissing}
		}
		if err := k.safeguard(ctx, s, rows); err != nil {
			return err
		}
	}
	return nil
}

func (k recordImport[R]) patches(rows []*row[R]) []scout.Patch[R] {
	patches := make([]scout.Patch[R], len(rows))
	for i, r := range rows {
		patches[i] = scout.Patch[R]{ID: r.ids[0], Apply: func(record *R) error {
			if err := k.schema.apply(r, record); err != nil {
				return err
			}
			return k.check(record)
		}}
	}
	return patches
}

func (k recordImport[R]) write(ctx context.Context, s *session, d *deferral[R], rows []*row[R]) error {
	var edits []edit[R]
	patches := k.patches(rows)
	if d != nil {
		edits = d.watch(patches)
	}
	outcomes, err := k.patch(ctx, s.mode, patches)
	if err != nil {
		return err
	}
	tally(s, rows, outcomes)
	if d != nil {
		// A row must be counted before it is kept, or it could be applied without having been judged.
		if err := d.count(ctx, edits); err != nil {
			return err
		}
		if err := d.keep(s, rows, edits, outcomes); err != nil {
			return err
		}
	}
	if k.accepted == nil {
		return nil
	}
	return k.accepted(ctx, s, validRows(rows))
}
