package scout

// Feedback counts some mails that have gone out, and those of them that bounced or drew a complaint.
type Feedback struct {
	Mails       int `json:"mails"`
	HardBounces int `json:"hard_bounces"`
	SoftBounces int `json:"soft_bounces"`
	Complaints  int `json:"complaints"`
}

// Add adds the counts of other mails.
func (f *Feedback) Add(other Feedback) {
	f.Mails += other.Mails
	f.HardBounces += other.HardBounces
	f.SoftBounces += other.SoftBounces
	f.Complaints += other.Complaints
}

// Rate returns the share of the mails that a count is, from 0 to 1.
func (f Feedback) Rate(count int) float64 { return min(float64(count)/float64(max(f.Mails, 1)), 1) }

// SlotFeedback is the feedback on one slot's mail.
type SlotFeedback struct {
	Slot *Slot
	Feedback
}

// ReputationLimits are the rates of hard bounces and of complaints at which a slot pauses. 0 is no limit.
type ReputationLimits struct {
	Bounces, Complaints Share
}
