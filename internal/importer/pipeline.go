package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// A batch is handed to the writer once it reaches either limit.
const (
	batchRows  = 4000
	batchBytes = 12 << 20
)

// session is the writing side of one import.
type session struct {
	Options
	db      *store.Store
	mode    store.Mode
	source  Source
	summary Summary
	rejects *table.Rejects
}

// batch is what the reading side hands over. The last has no more after it, or an error.
type batch[R any] struct {
	rows   []*row[R]
	header []string
	unused []string
	err    error
}

// load decodes rows on one goroutine while write stores them on this one, so no transaction ever
// waits for input. write may reject more rows.
func load[R any](ctx context.Context, s *session, decoder *decoder[R], write func(rows []*row[R]) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan batch[R], 1)
	// Not waited for, since a read from a pipe cannot be interrupted.
	go read(ctx, s.source, table.Options{Encoding: s.Encoding, Sheet: s.Sheet, Known: decoder.columns.known}, decoder, batches)
	for {
		var b batch[R]
		select {
		case b = <-batches:
		case <-ctx.Done():
			return ctx.Err()
		}
		s.summary.Unused = b.unused
		if err := skipForgotten(ctx, s, decoder.about, b.rows); err != nil {
			return err
		}
		if err := write(b.rows); err != nil {
			return err
		}
		if err := report(s, b); err != nil {
			return err
		}
		if errors.Is(b.err, io.EOF) {
			return nil
		}
		if b.err != nil {
			return b.err
		}
	}
}

func read[R any](ctx context.Context, source Source, options table.Options, decoder *decoder[R], batches chan<- batch[R]) {
	send := func(b batch[R]) bool {
		b.unused = decoder.columns.unused
		select {
		case batches <- b:
			return b.err == nil
		case <-ctx.Done():
			return false
		}
	}
	reader, err := source.open(ctx, options, decoder.zone)
	if errors.Is(err, table.ErrNoHeader) {
		err = fmt.Errorf("%w; the columns are %s, and --map names others", err, strings.Join(decoder.columns.names(), ", "))
	}
	if err != nil {
		send(batch[R]{err: err})
		return
	}
	defer func() { _ = reader.Close() }() // Nothing was written to it.
	if err := decoder.checkHeader(reader.Header()); err != nil {
		send(batch[R]{err: err})
		return
	}
	for more := true; more; {
		b := batch[R]{header: reader.Header(), rows: make([]*row[R], 0, batchRows)}
		for size := 0; b.err == nil && len(b.rows) < batchRows && size < batchBytes; {
			var next table.Row
			if next, b.err = reader.Next(); b.err == nil {
				b.rows, size = append(b.rows, decoder.decode(next)), size+max(next.Size, len(next.Raw))
			}
		}
		more = send(b)
	}
}

func report[R any](s *session, b batch[R]) error {
	if s.rejects == nil && s.Rejects != nil {
		s.rejects = table.NewRejects(s.Rejects, b.header)
	}
	for _, r := range b.rows {
		if r.fault == nil {
			continue
		}
		if s.Report != nil {
			s.Report(Problem{Source: s.source.Name, Line: r.Line, Cause: r.fault})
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

// sound returns the rows that have no fault.
func sound[R any](rows []*row[R]) []*row[R] {
	good := make([]*row[R], 0, len(rows))
	for _, r := range rows {
		if r.fault == nil {
			good = append(good, r)
		}
	}
	return good
}

// soundValues returns the values of the rows that have no fault.
func soundValues[R any](rows []*row[R]) []R {
	values := make([]R, 0, len(rows))
	for _, r := range sound(rows) {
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
