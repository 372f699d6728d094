package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/imports"
)

// session is the writing side of one import.
type session struct {
	Options
	db      *store.Store
	kind    Kind
	mode    imports.Mode
	source  Source
	summary Summary
	// catalogue is as it was when the import began.
	catalogue *scout.Catalogue
	rejects   *table.Rejects
	holds     holds
	// doubts has the reasons to refuse the input, whether or not the operator accepts them.
	doubts []string
	// problems are the rejected rows that the log keeps.
	problems problemSample
}

// load gives each batch to write, which may reject more rows, and then reports it.
func load[R any](ctx context.Context, s *session, schema *schema[R], write func(rows []*row[R]) error) error {
	return eachBatch(ctx, s.source, s.Options, schema, func(b batch[R]) error {
		if err := skipForgotten(ctx, s, schema.about, b.rows); err != nil {
			return err
		}
		if err := write(b.rows); err != nil {
			return err
		}
		return report(s, schema, b)
	})
}

func report[R any](s *session, schema *schema[R], b batch[R]) error {
	s.summary.Unused, s.summary.Columns = b.unused, b.columns
	if s.rejects == nil && s.Rejects != nil {
		s.rejects = table.NewRejects(s.Rejects, b.header)
	}
	for _, r := range b.rows {
		if r.fault == nil {
			continue
		}
		if s.Report != nil {
			skipped := r.repeated || errors.Is(r.fault, errForgotten)
			s.Report(Problem{Source: s.source.Name, Line: r.Line, Cause: r.fault, Rejected: !skipped})
		}
		if errors.Is(r.fault, errForgotten) {
			s.summary.Forgotten++
			continue
		}
		if r.repeated {
			s.summary.Repeated++
			continue
		}
		s.summary.Rejected++
		s.problems.add(problemOf(s.kind, schema, r))
		if s.rejects != nil {
			if err := s.rejects.Write(r.Row, r.fault.Error()); err != nil {
				return fmt.Errorf("writing rejected rows: %w", err)
			}
		}
	}
	if s.summary.Rows += len(b.rows); s.Progress != nil {
		s.Progress(s.summary)
	}
	return nil
}

// validRows returns the rows that have no fault.
func validRows[R any](rows []*row[R]) []*row[R] {
	good := make([]*row[R], 0, len(rows))
	for _, r := range rows {
		if r.fault == nil {
			good = append(good, r)
		}
	}
	return good
}

// validValues returns the values of the rows that have no fault.
func validValues[R any](rows []*row[R]) []R {
	values := make([]R, 0, len(rows))
	for _, r := range validRows(rows) {
		values = append(values, r.values)
	}
	return values
}

// tally counts what the store made of rows.
func tally[R any](s *session, rows []*row[R], outcomes []scout.Outcome) {
	for i, outcome := range outcomes {
		switch outcome.Change {
		case scout.Added:
			s.summary.Added++
		case scout.Updated:
			s.summary.Updated++
		case scout.Unchanged:
			s.summary.Unchanged++
		case scout.Skipped:
			rows[i].fault = errForgotten
		case scout.Rejected:
			rows[i].fault = outcome.Err
		}
	}
}

// countUnmatched counts those of some blocks that cover no known company.
func (s *session) countUnmatched(ctx context.Context, blocks []string) error {
	unmatched, err := s.db.Companies.Unmatched(ctx, blocks)
	for _, block := range blocks {
		if _, found := slices.BinarySearch(unmatched, block); found {
			s.summary.UnmatchedBlocks++
		}
	}
	return err
}
