package bounce

import (
	"cmp"
	"encoding/json"
	"net/url"

	"scoutmail/internal/scout"
)

// snsEnvelope is how SNS wraps an event, unless the subscription has raw message delivery.
type snsEnvelope struct {
	Type, Message, SubscribeURL string
}

type sesRecipient struct {
	EmailAddress, Action, Status, DiagnosticCode string
}

type sesEvent struct {
	// An identity's notifications have the first of these, and a configuration set's events the second.
	NotificationType, EventType string

	Mail struct {
		// MessageID is SES's own. Ours is among the headers, which are there only if they were asked for.
		MessageID, Source string
		Timestamp         eventTime
		Headers           []struct{ Name, Value string }
		CommonHeaders     struct{ MessageID string }
	}
	Bounce struct {
		BounceType, BounceSubType string
		BouncedRecipients         []sesRecipient
	}
	Complaint struct {
		ComplaintFeedbackType string
		ComplainedRecipients  []sesRecipient
	}
	Delivery struct{ Recipients []string }
}

func readSNS(data []byte) (Events, error) {
	var envelope snsEnvelope
	if err := json.Unmarshal(data, &envelope); err != nil {
		return Events{}, err
	}
	switch envelope.Type {
	case "":
		return readSES(data)
	case "SubscriptionConfirmation":
		link, err := url.Parse(envelope.SubscribeURL)
		if err != nil || link.Host == "" {
			return Events{}, errWrongShape
		}
		return Events{ConfirmURL: link.String()}, nil
	case "Notification":
		// SES tries a new topic with a plain sentence.
		if json.Valid([]byte(envelope.Message)) {
			return readSES([]byte(envelope.Message))
		}
	}
	return only(Report{Kind: scout.NotAReport}), nil
}

func readSES(data []byte) (events Events, err error) {
	var e sesEvent
	if err := json.Unmarshal(data, &e); err != nil {
		return Events{}, err
	}
	clues := e.clues()
	add := func(kind scout.ReportKind, recipient string) *Report {
		report := newEvent(recipient, e.Mail.Timestamp.Time, clues)
		report.Kind = kind
		events.Reports = append(events.Reports, report)
		return &events.Reports[len(events.Reports)-1]
	}
	switch cmp.Or(e.NotificationType, e.EventType) {
	case "":
		return Events{}, errWrongShape
	case "Bounce":
		for _, recipient := range e.Bounce.BouncedRecipients {
			e.readBounce(add(scout.NotAReport, recipient.EmailAddress), recipient)
		}
	case "Complaint":
		for _, recipient := range e.Complaint.ComplainedRecipients {
			add(feedbackKind(e.Complaint.ComplaintFeedbackType), recipient.EmailAddress)
		}
	case "Delivery":
		for _, recipient := range e.Delivery.Recipients {
			add(scout.Delivered, recipient)
		}
	case "DeliveryDelay":
		add(scout.Delayed, "")
	case "Reject", "Rendering Failure":
		add(scout.SoftBounce, "").Cause = Undeliverable
	default:
		add(scout.NotAReport, "")
	}
	return events, nil
}

func (e *sesEvent) clues() Clues {
	values := []string{e.Mail.Source, e.Mail.CommonHeaders.MessageID}
	for _, field := range e.Mail.Headers {
		values = append(values, field.Value)
	}
	clues := CluesIn(values...)
	if e.Mail.MessageID != "" {
		clues.RelayIDs = []string{e.Mail.MessageID}
	}
	return clues
}

var sesCauses = map[string]Cause{
	// For these SES did not try the address, since it has bounced before.
	"Suppressed":               NoSuchMailbox,
	"OnAccountSuppressionList": NoSuchMailbox,

	"MailboxFull":        MailboxFull,
	"MessageTooLarge":    Undeliverable,
	"ContentRejected":    Policy,
	"AttachmentRejected": Policy,
}

func (e *sesEvent) readBounce(report *Report, recipient sesRecipient) {
	failure := Failure{Status: recipient.Status, Text: recipient.DiagnosticCode}
	permanent := e.Bounce.BounceType == "Permanent"
	switch cause := sesCauses[e.Bounce.BounceSubType]; {
	case recipient.Action == "delayed":
		report.Kind = scout.Delayed
	case cause != "":
		report.fail(cause)
	case !permanent && failure == Failure{}:
		// This is how SES reports an auto-reply.
	default:
		report.failAs(failure, permanent)
	}
}
