package bounce

import (
	"cmp"
	"encoding/json"

	"scoutmail/internal/scout"
)

type postmarkEvent struct {
	RecordType, Type, Details string
	// Bounces and complaints have Email, and the others Recipient.
	Email, Recipient string
	// Content is the returned message, if the webhook is set to include it.
	Content string

	BouncedAt, DeliveredAt, ChangedAt eventTime

	SuppressSending           bool
	SuppressionReason, Origin string
}

func readPostmark(data []byte) (Events, error) {
	var e postmarkEvent
	if err := json.Unmarshal(data, &e); err != nil || e.RecordType == "" {
		return Events{}, errWrongShape
	}
	at := cmp.Or(e.BouncedAt, e.DeliveredAt, e.ChangedAt)
	report := newEvent(cmp.Or(e.Email, e.Recipient), at.Time, CluesIn(e.Content))
	switch e.RecordType {
	case "Bounce":
		e.readBounce(&report)
	case "SpamComplaint":
		report.Kind = scout.Complained
	case "Delivery":
		report.Kind = scout.Delivered
	case "SubscriptionChange":
		if e.SuppressSending && e.SuppressionReason == "ManualSuppression" && e.Origin == "Recipient" {
			report.Kind = scout.Unsubscribed
		}
	}
	return only(report), nil
}

// readBounce leaves alone the many types that are no failure, such as AutoResponder.
func (e *postmarkEvent) readBounce(report *Report) {
	switch e.Type {
	case "HardBounce", "BadEmailAddress":
		report.failAs(Failure{Text: e.Details}, true)
	case "SoftBounce", "DnsError":
		report.failAs(Failure{Text: e.Details}, false)
	case "Blocked", "DMARCPolicy", "SpamNotification", "VirusNotification":
		report.fail(Policy)
	case "SMTPApiError": // Postmark did not try the mail, as for a recipient whom it has suppressed.
		report.fail(Undeliverable)
	case "Transient":
		report.Kind = scout.Delayed
	case "SpamComplaint":
		report.Kind = scout.Complained
	case "Unsubscribe":
		report.Kind = scout.Unsubscribed
	}
}
