package bounce

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/scout"
)

// Provider is a mail provider whose events can be read.
type Provider struct {
	// Name is the last part of its webhook's path.
	Name string
	// RefusalStatus is the HTTP status after which it does not send a request again, if it has one.
	RefusalStatus int
	read          func(event []byte) (Events, error)
}

// The providers. SNS repeats a request only after a 5xx or 429, and SendGrid after anything but 2xx.
var (
	SES      = Provider{Name: "ses", RefusalStatus: 400, read: readSNS}
	SendGrid = Provider{Name: "sendgrid", RefusalStatus: 400, read: readSendGrid}
	Postmark = Provider{Name: "postmark", RefusalStatus: 403, read: readPostmark}
	Mailgun  = Provider{Name: "mailgun", RefusalStatus: 406, read: readMailgun}

	Providers = []Provider{SES, SendGrid, Postmark, Mailgun}
)

// Events are what one request from a provider says.
type Events struct {
	Reports []Report
	// ConfirmURL is the link that an operator must open before SNS sends any event.
	ConfirmURL string
	// Unreadable has the events of a batch that are not in the provider's form.
	Unreadable [][]byte
}

// maxEvents is well above what fits in SendGrid's largest batch.
const maxEvents = 20_000

var errWrongShape = errors.New("the event has another form")

// Parse reads one event, or an array of them. An event of a type that is not known is NotAReport.
func (p Provider) Parse(body []byte) (all Events, err error) {
	batch := []json.RawMessage{body}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		batch = nil
		if json.Unmarshal(body, &batch) != nil {
			return Events{}, errors.New("the body is not valid JSON")
		}
	}
	if len(batch) > maxEvents {
		return Events{}, fmt.Errorf("a batch may have at most %d events", maxEvents)
	}
	for _, event := range batch {
		events, err := p.read(event)
		if err != nil {
			all.Unreadable = append(all.Unreadable, event)
			continue
		}
		for _, report := range events.Reports {
			// An envelope or a signature may change when an event is sent again, so only its content counts.
			report.Fingerprint = xxhash.Sum64(fmt.Append(nil, report.Clues, report.Cause, report.At.UnixNano()))
			all.Reports = append(all.Reports, report)
		}
		if events.ConfirmURL != "" {
			all.ConfirmURL = events.ConfirmURL
		}
	}
	if len(batch) > 0 && len(all.Unreadable) == len(batch) {
		// The decoder's errors may quote the input, so they are not passed on.
		return Events{}, fmt.Errorf("the body is not an event in the JSON that %s sends", p.Name)
	}
	return all, nil
}

func only(report Report) Events { return Events{Reports: []Report{report}} }

func newEvent(recipient string, at time.Time, clues Clues) Report {
	return Report{Kind: scout.NotAReport, Recipient: addressIn(recipient), At: at, Clues: clues}
}

// failAs makes the report a bounce. The server's own words outrank the provider's verdict, because providers call
// a policy refusal permanent too. To outrank a milder verdict, they need a code that can be about a mailbox.
func (r *Report) failAs(f Failure, permanent bool) {
	cause := causeOf(f, "")
	switch {
	case cause == Unclear && permanent:
		cause = NoSuchMailbox
	case cause == NoSuchMailbox && !permanent && !f.mayBeAboutMailbox():
		cause = Unclear
	}
	r.fail(cause)
}

// eventTime is a time in RFC 3339 or in seconds. One that cannot be read is zero, which is no reason to lose an event.
type eventTime struct{ time.Time }

func (t *eventTime) UnmarshalJSON(data []byte) error {
	var seconds float64
	if json.Unmarshal(data, &seconds) == nil && seconds > 0 && seconds < 1e10 {
		t.Time = time.UnixMilli(int64(seconds * 1000))
	} else if t.Time.UnmarshalJSON(data) != nil {
		t.Time = time.Time{}
	}
	return nil
}

// looseText is a value that a provider sends as a string or as a number.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	*t = looseText(bytes.Trim(data, `"`))
	return nil
}
