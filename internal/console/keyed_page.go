package console

import (
	"math"
	"strconv"
)

// keyedRows is how many rows make a page of a list that is newest first. Such a list is paged by key, so a late page
// is as quick as the first, and new rows do not shift it.
const keyedRows = 50

// keyedPage is where a page lies in its list.
type keyedPage struct {
	// Later reports that this is not the first page.
	Later bool
	// Next is the key below which the next page starts, or 0 on the last one.
	Next int64
}

// readKeyedPage reads the page that a request asks for. read returns up to limit rows whose keys are below before.
func readKeyedPage[R any](
	v *visit, keyOf func(R) int64, read func(before int64, limit int) ([]R, error),
) ([]R, keyedPage, error) {
	before, err := strconv.ParseInt(v.Form.Get("before"), 10, 64)
	at := keyedPage{Later: err == nil}
	if !at.Later {
		before = math.MaxInt64
	}
	rows, err := read(before, keyedRows+1)
	if len(rows) > keyedRows {
		rows, at.Next = rows[:keyedRows], keyOf(rows[keyedRows-1])
	}
	return rows, at, err
}
