package reason

// Why a slot pauses, or an operator is warned, for the sake of the sender's reputation.
const (
	ReputationAtRisk  Code = "reputation_at_risk"
	HighBounceRate    Code = "high_bounce_rate"
	HighComplaintRate Code = "high_complaint_rate"
	NoReports         Code = "no_reports"
)
