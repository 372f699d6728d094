package policy

import (
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// The views willing_candidates and blocked_pairs repeat these two rules in SQL, for readers outside the product.
// They do not ask whether an address is a placeholder, which is no choice of the candidate's.

var optOutCodes = map[scout.OptOutReason]reason.Code{
	scout.Unsubscribe: reason.Unsubscribed,
	scout.Bounce:      reason.Bounced,
	scout.Complaint:   reason.Complained,
}

// Consent returns why a candidate has not agreed to mail at a mailbox, or may not have.
func Consent(box *scout.Mailbox, num scout.CandidateNum) reason.Reason {
	candidate := box.Member(num)
	switch {
	case box.Placeholder:
		return reason.Reason{Code: reason.PlaceholderAddress, Limit: scout.MaxSharers}
	case candidate == nil:
		return reason.Of(reason.Removed)
	case slices.Contains(box.Forgotten, num):
		return reason.Of(reason.AddressForgotten)
	case candidate.Status == scout.StatusWithdrawn:
		return reason.Of(reason.Withdrawn)
	case candidate.Status == scout.StatusPaused:
		return reason.Of(reason.Paused)
	case candidate.ConsentedAt.IsZero():
		return reason.Of(reason.NoConsent)
	}
	for _, optOut := range box.OptOuts {
		if optOut.Bars(candidate.ConsentedAt) {
			return reason.Of(optOutCodes[optOut.Reason])
		}
	}
	if box.Held {
		return reason.Of(reason.OnHold)
	}
	return reason.Reason{}
}

// Blocks reports whether a block or an exclusion keeps a job from a mailbox.
func Blocks(box *scout.Mailbox, job *scout.Job, companies scout.CompanyTree) bool {
	if slices.Contains(box.ExcludedJobs, job.ID) {
		return true
	}
	return len(box.BlockedCompanies) > 0 && companies.Covers(job.CompanyID, func(id string) bool {
		return slices.Contains(box.BlockedCompanies, id)
	})
}
