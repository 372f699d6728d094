package policy

import (
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

const (
	// An address rests when all its mail has bounced, on restAfterBounces days or more, over restAfterDays or more.
	restAfterBounces = 3
	restAfterDays    = 14
	// restDays is how long it then gets no mail. If the next mail bounces too, it rests again.
	restDays = 14
	// ReportDays is how long after a mail its bounce may come. Relays give up after five days.
	ReportDays = 7
	// SoftBounceDays is how far back the rule looks. A rest and the bounces that led to it fit in the 30 days for
	// which the ledger is kept by default.
	SoftBounceDays = 60
)

// SoftBounces is what became of the recent mail to an address, by the days of that mail.
type SoftBounces struct {
	// Bounced is sorted, and repeats no day.
	Bounced []scout.Date
	// Sent has the mail that has not bounced. It is read only if MayRest.
	Sent []scout.Date
}

// MayRest reports whether there are enough bounces for Sent to matter.
func (b SoftBounces) MayRest() bool { return len(b.Bounced) >= restAfterBounces }

// Resting returns why an address gets no mail on a date, if its mail has kept bouncing.
func (b SoftBounces) Resting(date scout.Date) reason.Reason {
	if !b.MayRest() {
		return reason.Reason{}
	}
	last, streak := slices.Max(b.Bounced), b.Bounced
	for _, sent := range b.Sent {
		// A recent mail may yet bounce, unless a later one has bounced already.
		if arrived := sent < last || sent+ReportDays <= date; arrived {
			after, _ := slices.BinarySearch(streak, sent+1)
			streak = streak[after:]
		}
	}
	until := last + restDays
	if len(streak) < restAfterBounces || last-streak[0] < restAfterDays || date >= until {
		return reason.Reason{}
	}
	return reason.Reason{Code: reason.Resting, From: streak[0].String(), Until: until.String()}
}
