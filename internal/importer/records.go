package importer

import (
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// records imports jobs or candidates: rows that change the record with their id.
type records[R any] struct {
	schema *schema[R]
	// check holds a record to the rules that span fields, or that a partial row cannot show.
	check  func(*R) error
	patch  func(context.Context, store.Mode, []scout.Patch[R]) ([]scout.Outcome, error)
	roster store.Roster
	// safeguard stops the mail that rows which cannot be trusted may have been meant to stop.
	safeguard func(context.Context, *session, []*row[R]) error
}

func required(field string) error {
	return fmt.Errorf("%s: a new record needs a value, and a known one cannot lose it", field)
}

func (k records[R]) load(ctx context.Context, s *session) error {
	since, err := s.db.Revision(ctx)
	if err != nil {
		return err
	}
	var (
		seen     = firstRows{}
		last     *row[R]
		evidence completeness
	)
	err = load(ctx, s, k.schema, func(rows []*row[R]) error {
		markDuplicates(seen, rows)
		if err := k.write(ctx, s, sound(rows)); err != nil {
			return err
		}
		var untrusted []*row[R]
		for _, r := range rows {
			last, evidence.unended = r, r.Unended
			if r.fault == nil || r.repeated {
				continue
			}
			if r.Broken != nil || len(r.ids) == 0 {
				evidence.damaged++
			}
			if len(r.ids) == 0 {
				s.summary.Unidentified++
			}
			untrusted = append(untrusted, r)
		}
		return k.safeguard(ctx, s, untrusted)
	})
	if err != nil || !s.Replace {
		return err
	}
	census, err := k.roster.Census(ctx, since, func(id string) bool { return seen[id].line > 0 })
	if err != nil {
		return err
	}
	before := census.Live
	if !s.DryRun {
		before -= s.summary.Added
	}
	if refusal := evidence.doubt(len(census.Missing), before); refusal != nil && !s.Force {
		if evidence.unended {
			// The last cell may be half a list of blocked companies.
			err = k.safeguard(ctx, s, []*row[R]{last})
		}
		return errors.Join(refusal, err)
	}
	if !s.DryRun {
		if err := k.roster.Retire(ctx, census); err != nil {
			return err
		}
	}
	s.summary.Retired = len(census.Missing)
	return nil
}

func (k records[R]) write(ctx context.Context, s *session, rows []*row[R]) error {
	patches := make([]scout.Patch[R], len(rows))
	for i, r := range rows {
		patches[i] = scout.Patch[R]{ID: r.ids[0], Apply: func(record *R) error {
			k.schema.apply(r, record)
			return k.check(record)
		}}
	}
	outcomes, err := k.patch(ctx, s.mode, patches)
	tally(s, rows, outcomes)
	if people, ok := any(sound(rows)).([]*row[candidate]); ok && err == nil {
		return noteCorrections(ctx, s, people)
	}
	return err
}
