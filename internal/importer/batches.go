package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
)

// A batch is handed to the writer once it reaches either limit.
const (
	batchRows  = 4000
	batchBytes = 12 << 20
)

// batch is what the reading side hands over. The last has no more after it, or an error.
type batch[R any] struct {
	rows    []*row[R]
	header  []string
	unused  []string
	columns []ColumnReading
	// ended reports that the input was read to its end. An error may wrap io.EOF too, as that of a cut file does.
	ended bool
	err   error
}

// eachBatch decodes rows on one goroutine while visit takes them on this one, so no transaction ever waits
// for input. The rows read before a fault in the input are visited too.
func eachBatch[R any](
	ctx context.Context, source Source, options Options, schema *schema[R], visit func(batch[R]) error,
) error {
	decoder, err := newDecoder(schema, options)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan batch[R], 1)
	format := table.Options{
		Encoding: options.Encoding, Sheet: options.Sheet, Escapes: options.Escapes,
		Known: decoder.columns.known, List: schema.list,
	}
	// Not waited for, since a read from a pipe cannot be interrupted.
	go read(ctx, source, format, decoder, batches)
	for {
		var b batch[R]
		select {
		case b = <-batches:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := visit(b); err != nil || b.ended {
			return err
		}
		if b.err != nil {
			return b.err
		}
	}
}

func read[R any](
	ctx context.Context, source Source, options table.Options, decoder *decoder[R], batches chan<- batch[R],
) {
	send := func(b batch[R]) bool {
		b.unused, b.columns = decoder.columns.unused, decoder.columns.readings.snapshot()
		select {
		case batches <- b:
			return b.err == nil
		case <-ctx.Done():
			return false
		}
	}
	reader, err := source.open(ctx, options, decoder.zone)
	if errors.Is(err, table.ErrNoHeader) {
		names := strings.Join(decoder.columns.names(), ", ")
		err = fmt.Errorf("%w; the columns are %s, and --map names others", err, names)
	}
	if err != nil {
		send(batch[R]{err: err})
		return
	}
	defer func() { _ = reader.Close() }() // Nothing was written to it.
	if err := decoder.checkHeader(reader.Header()); err != nil {
		for stops := readStops(reader, decoder); len(stops) > 0; stops = readStops(reader, decoder) {
			if !send(batch[R]{header: reader.Header(), rows: stops}) {
				return
			}
		}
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
		b.ended = errors.Is(b.err, io.EOF) && errors.Unwrap(b.err) == nil
		more = send(b)
	}
}

// readStops returns the next rows that plainly say to stop mail, of a table whose header is refused. They count as
// rejected, so their candidates are held and their jobs are closed while the header is being fixed.
func readStops[R any](reader table.Reader, decoder *decoder[R]) (stops []*row[R]) {
	if decoder.status == nil || decoder.columns.layoutOf(reader.Header()).err == nil {
		return nil
	}
	for size := 0; len(stops) < batchRows && size < batchBytes; {
		next, err := reader.Next()
		if err != nil {
			break
		}
		if r := decoder.decode(next); len(r.ids) == 1 && decoder.status.get(&r.values) != scout.StatusActive {
			stops, size = append(stops, r), size+max(next.Size, len(next.Raw))
		}
	}
	return stops
}
