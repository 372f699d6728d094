package bounce

import (
	"encoding/json"

	"scoutmail/internal/scout"
)

type mailgunEvent struct {
	Event, Recipient, Severity, Reason string
	Timestamp                          eventTime
	Message                            struct {
		Headers struct {
			MessageID string `json:"message-id"`
		}
	}
	DeliveryStatus struct {
		Code                 looseText
		EnhancedCode         looseText `json:"enhanced-code"`
		Message, Description string
	} `json:"delivery-status"`
}

func readMailgun(data []byte) (Events, error) {
	var request struct {
		Event mailgunEvent `json:"event-data"`
	}
	if err := json.Unmarshal(data, &request); err != nil || request.Event.Event == "" {
		return Events{}, errWrongShape
	}
	e := &request.Event
	report := newEvent(e.Recipient, e.Timestamp.Time, cluesInKeptID(e.Message.Headers.MessageID))
	switch e.Event {
	case "failed":
		e.readFailure(&report)
	case "delivered":
		report.Kind = scout.Delivered
	case "complained":
		report.Kind = scout.Complained
	case "unsubscribed":
		report.Kind = scout.Unsubscribed
	}
	return only(report), nil
}

func (e *mailgunEvent) readFailure(report *Report) {
	switch status := &e.DeliveryStatus; {
	case e.Severity == "temporary":
		report.Kind = scout.Delayed
	case e.Reason == "suppress-bounce":
		report.fail(NoSuchMailbox)
	case e.Reason == "suppress-complaint":
		report.Kind = scout.Complained
	case e.Reason == "suppress-unsubscribe":
		report.Kind = scout.Unsubscribed
	case e.Reason == "espblock", e.Reason == "blacklisted":
		report.fail(Policy)
	case e.Reason == "old":
		report.fail(Undeliverable)
	default:
		text := string(status.Code) + " " + status.Message + " " + status.Description
		permanent := e.Reason == "bounce" || e.Reason == "hardfail" || e.Reason == ""
		report.failAs(Failure{Status: string(status.EnhancedCode), Text: text}, permanent)
	}
}
