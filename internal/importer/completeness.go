package importer

import (
	"fmt"
)

// An input may lack half of the records when that is only a few, and otherwise a fifth.
const fewRecords = 100

// completeness is what an input shows of whether it is whole.
type completeness struct {
	// damaged counts rows that were broken or had no id.
	damaged int
	// unended reports that no line break followed the last row.
	unended bool
}

// doubt returns why the missing records should not be retired, or "".
func (c completeness) doubt(missing, before int) string {
	var reason string
	switch {
	case missing == 0:
		return ""
	case c.damaged > 0:
		reason = fmt.Sprintf("%d of its rows are cut short, malformed or without an id", c.damaged)
	case c.unended:
		reason = "its last line has no line break, so it may be truncated"
	case missing*2 > before || missing > fewRecords && missing*5 > before:
		reason = "that is an implausibly large drop"
	default:
		return ""
	}
	return fmt.Sprintf("the input lacks %d of the %d known records, and %s", missing, before, reason)
}
