package importer

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"scoutmail/internal/importer/table"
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
	// holds reports that a rejected row stops its record's mail.
	holds bool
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
		held     = map[string]bool{}
		evidence completeness
	)
	err = load(ctx, s, k.schema, func(rows []*row[R]) error {
		markDuplicates(seen, rows)
		if err := k.write(ctx, s, sound(rows)); err != nil {
			return err
		}
		var suspects suspects
		for _, r := range rows {
			evidence.last, evidence.unended = r.ids, r.Unended
			if r.fault == nil || r.repeated {
				continue
			}
			if r.Broken != nil || len(r.ids) == 0 {
				evidence.damaged++
			}
			if len(r.ids) == 0 {
				s.summary.Unidentified++
			}
			suspects.add(r.Row, r.ids, r.doubtful)
		}
		return k.hold(ctx, s, suspects, held)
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
			err = k.hold(ctx, s, suspects{ids: evidence.last}, held)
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
	return err
}

func (k records[R]) hold(ctx context.Context, s *session, suspects suspects, held map[string]bool) error {
	if !k.holds {
		return nil
	}
	return s.hold(ctx, suspects, held)
}

func (s *session) hold(ctx context.Context, suspects suspects, held map[string]bool) error {
	ids, err := s.db.HoldCandidates(ctx, s.mode, suspects.ids, suspects.addresses)
	for _, id := range ids {
		held[id] = true
	}
	s.summary.Held = len(held)
	return err
}

// suspects are whom rejected rows may have been about.
type suspects struct {
	ids, addresses []string
}

var address = regexp.MustCompile(`[\w.+-]{1,64}@[\w.-]{1,189}`)

// maxAddresses bounds the search of one row.
const maxAddresses = 10

// add falls back on the addresses in a row whose id is missing or in doubt.
func (s *suspects) add(row table.Row, ids []string, doubtful bool) {
	if s.ids = append(s.ids, ids...); len(ids) > 0 && !doubtful {
		return
	}
	text := []string{string(row.Raw)}
	for _, cell := range row.Cells {
		text = append(text, cell.Text)
	}
	for _, found := range address.FindAllString(strings.Join(text, " "), maxAddresses) {
		s.addresses = append(s.addresses, scout.Address(found))
	}
}
