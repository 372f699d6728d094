package scout

import "time"

// OptOutReason says why someone must not be mailed.
type OptOutReason string

// Later consent lifts an unsubscribe. A bounce or a complaint suppresses the address until an operator lifts it.
const (
	Unsubscribe OptOutReason = "unsubscribe"
	Bounce      OptOutReason = "bounce"
	Complaint   OptOutReason = "complaint"
)

// OptOut is one request or report that stops mail.
type OptOut struct {
	Reason OptOutReason
	At     time.Time
}

// Bars reports whether the opt-out stands against consent given at consentedAt.
func (o OptOut) Bars(consentedAt time.Time) bool {
	return o.Reason != Unsubscribe || !consentedAt.After(o.At)
}
