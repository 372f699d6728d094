package scout

import (
	"errors"
	"time"
)

// ErrMatchFailed reports a match that failed or was cancelled.
var ErrMatchFailed = errors.New("the match was not published")

// MatchNeed asks for a published run of a date.
type MatchNeed struct {
	Date Date
	// Since is when the need arose. A run of the date that fails after it fails the need.
	Since time.Time
	// Fresh accepts no run that was published before Since.
	Fresh bool
	// Revision accepts no run that was frozen at an earlier one.
	Revision int64 `json:",omitempty"`
}
