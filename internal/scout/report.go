package scout

// ReportKind is what a returned message or a provider's event says about a mail. Kinds are stored.
type ReportKind string

const (
	// HardBounce means that the mailbox or its domain is dead.
	HardBounce ReportKind = "hard bounce"
	// SoftBounce means that the mail failed for any other cause, such as a full mailbox or a policy.
	SoftBounce ReportKind = "soft bounce"
	// Complained means that the recipient reported the mail as unwanted.
	Complained ReportKind = "complaint"
	// Unsubscribed means that the recipient used the provider's own unsubscribe link.
	Unsubscribed ReportKind = "unsubscribe"
	// Delivered means that the recipient's server took the mail. It may still bounce.
	Delivered ReportKind = "delivered"
	// Delayed means that a server is still trying.
	Delayed ReportKind = "delay"
	// NotAReport is everything else, such as an auto-reply or an event about a click.
	NotAReport ReportKind = "not a report"
)

// IsBounce reports whether the mail failed for good.
func (k ReportKind) IsBounce() bool { return k == HardBounce || k == SoftBounce }

// OptOut returns the opt-out that the report amounts to, or "" if mail may go on.
func (k ReportKind) OptOut() OptOutReason {
	switch k {
	case HardBounce:
		return Bounce
	case Complained:
		return Complaint
	case Unsubscribed:
		return Unsubscribe
	}
	return ""
}
