package bounce

import (
	"encoding/json"

	"scoutmail/internal/scout"
)

type sendGridEvent struct {
	Event, Email, Type, Reason string
	Status                     looseText
	Timestamp                  eventTime
	// MessageID is ours. Complaints and late bounces lack it.
	MessageID string `json:"smtp-id"`
}

func readSendGrid(data []byte) (Events, error) {
	var e sendGridEvent
	if err := json.Unmarshal(data, &e); err != nil || e.Event == "" {
		return Events{}, errWrongShape
	}
	report := newEvent(e.Email, e.Timestamp.Time, cluesInKeptID(e.MessageID))
	switch e.Event {
	case "bounce":
		report.failAs(Failure{Status: string(e.Status), Text: e.Reason}, e.Type == "bounce" || e.Type == "")
	case "dropped":
		readSendGridDrop(&report, e.Reason)
	case "deferred":
		report.Kind = scout.Delayed
	case "delivered":
		report.Kind = scout.Delivered
	case "spamreport":
		report.Kind = scout.Complained
	case "unsubscribe":
		report.Kind = scout.Unsubscribed
	}
	return only(report), nil
}

// readSendGridDrop reads why SendGrid did not try a mail.
func readSendGridDrop(report *Report, why string) {
	switch why {
	case "Bounced Address", "Invalid":
		report.fail(NoSuchMailbox)
	case "Spam Reporting Address":
		report.Kind = scout.Complained
	case "Unsubscribed Address":
		report.Kind = scout.Unsubscribed
	default:
		report.fail(Policy)
	}
}
