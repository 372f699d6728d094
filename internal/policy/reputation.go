package policy

import (
	"cmp"
	"fmt"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// ReputationDays is how many days of mail the rates cover. Complaints take days to come.
const ReputationDays = 7

// A rate counts only with this much behind it, so that bad luck in a little mail pauses nothing.
const (
	fewestRatedMails = 200
	fewestBounces    = 10
	fewestComplaints = 5
)

// manyMails is so much mail that some of it must have bounced.
const manyMails = 1000

// The rates that deserve a warning. They are those under which Amazon SES and Gmail ask senders to stay.
const (
	warnAtBounces    scout.Share = 200
	warnAtComplaints scout.Share = 10
)

// BounceWarning returns a reason if some mail's hard bounces harm the sender's reputation.
func BounceWarning(f scout.Feedback) reason.Reason { return highBounceRate(f, warnAtBounces) }

// ComplaintWarning returns a reason if some mail's complaints harm the sender's reputation.
func ComplaintWarning(f scout.Feedback) reason.Reason { return highComplaintRate(f, warnAtComplaints) }

// DecideReputation returns why a slot must pause, given the feedback on the recent slots in order of id.
//
// The slot is judged alone, so that good days cannot hide a bad list, and then with the others, since their reports
// come late. A slot that an operator has resumed is not judged again, and later slots are judged from there on.
func DecideReputation(limits scout.ReputationLimits, slot int64, recent []scout.SlotFeedback) reason.Reason {
	var own, all scout.Feedback
	for _, s := range recent {
		switch {
		case s.Slot.RatesAccepted && s.Slot.ID == slot:
			return reason.Reason{}
		case s.Slot.RatesAccepted:
			all = scout.Feedback{}
			continue
		case s.Slot.ID == slot:
			own = s.Feedback
		}
		all.Add(s.Feedback)
	}
	high := cmp.Or(
		highBounceRate(own, limits.Bounces), highComplaintRate(own, limits.Complaints),
		highBounceRate(all, limits.Bounces), highComplaintRate(all, limits.Complaints),
	)
	if !high.Given() {
		return high
	}
	return reason.Of(reason.ReputationAtRisk).Because(high)
}

// MissingReports returns the warning for recent slots about which no report of any kind has come, if they have sent
// much mail. A slot that is still sending does not count, since its reports may be on their way.
func MissingReports(recent []scout.SlotFeedback) reason.Reason {
	mails := 0
	for _, s := range recent {
		if s.Slot.Ended() {
			mails += s.Mails
		}
	}
	if mails < manyMails {
		return reason.Reason{}
	}
	return reason.Reason{Code: reason.NoReports, Count: mails, Limit: ReputationDays}
}

func highBounceRate(f scout.Feedback, limit scout.Share) reason.Reason {
	return highRate(reason.HighBounceRate, f, f.HardBounces, fewestBounces, limit)
}

func highComplaintRate(f scout.Feedback, limit scout.Share) reason.Reason {
	return highRate(reason.HighComplaintRate, f, f.Complaints, fewestComplaints, limit)
}

func highRate(code reason.Code, f scout.Feedback, count, fewest int, limit scout.Share) reason.Reason {
	if limit == 0 || f.Mails < fewestRatedMails || count < fewest || count*int(scout.Everyone) < int(limit)*f.Mails {
		return reason.Reason{}
	}
	return reason.Reason{Code: code, Count: count, Limit: f.Mails, Text: fmt.Sprintf("%.2f%%", 100*f.Rate(count))}
}
