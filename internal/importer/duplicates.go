package importer

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// firstRows remembers the first row that had each id.
type firstRows map[string]firstRow

type firstRow struct {
	line   int
	digest uint64
}

// markDuplicates rejects every row whose id has been seen. Which of two different rows is right cannot
// be known, and letting the later one win could drop a block.
func markDuplicates[R any](seen firstRows, rows []*row[R]) {
	for _, r := range rows {
		if r.doubtful {
			continue
		}
		digest := digestOf(r)
		for _, id := range r.ids {
			switch first, found := seen[id]; {
			case !found:
				// The id may be a slice of its whole row, which must not be kept alive.
				seen[strings.Clone(id)] = firstRow{r.Line, digest}
			case r.fault != nil:
			case first.digest == digest:
				r.repeated = true
				r.fault = fmt.Errorf("id: duplicate of line %d with the same values; skipped", first.line)
			default:
				r.fault = fmt.Errorf("id: duplicate of line %d with other values; merge the two rows", first.line)
			}
		}
	}
}

// digestOf hashes a row's cells under their names, in any order.
func digestOf[R any](r *row[R]) (sum uint64) {
	if r.Broken != nil {
		return 0
	}
	var digest xxhash.Digest
	for i, cell := range r.Cells {
		if strings.TrimSpace(r.Names[i]) == "" {
			continue // An index column differs on every row.
		}
		digest.Reset()
		for _, text := range append([]string{r.Names[i], cell.Text}, cell.Items...) {
			_, _ = digest.WriteString(text)
			_, _ = digest.WriteString("\x00")
		}
		sum += digest.Sum64()
	}
	return sum
}
