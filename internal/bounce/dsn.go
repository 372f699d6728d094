package bounce

import (
	"regexp"
	"strings"

	"scoutmail/internal/scout"
)

// maxRecipients bounds the work on one DSN.
const maxRecipients = 20

// recipientStatus is what a DSN says about one recipient.
type recipientStatus struct {
	recipient, action, status, diagnostic string
}

var dsnField = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9-]*) ?:(.*)`)

// readStatuses is more lenient than a reader of headers. Real servers fold fields without an indent, and leave out
// the empty lines between recipients or add more.
func readStatuses(text string) (statuses []recipientStatus) {
	var (
		current recipientStatus
		// open is the field that a folded line continues.
		open *string
	)
	finish := func() {
		if current.action != "" || current.status != "" && current.recipient != "" {
			statuses = append(statuses, current)
		}
		current = recipientStatus{}
	}
	for line := range strings.Lines(text) {
		field := dsnField.FindStringSubmatch(line)
		switch {
		case len(statuses) == maxRecipients:
			return statuses
		case strings.TrimSpace(line) == "":
			open = nil
		case field != nil:
			if open = current.field(field[1]); open == nil {
				continue
			}
			if *open != "" {
				finish()
			}
			*open = strings.TrimSpace(field[2])
		case open != nil && len(*open) < maxFailureBytes:
			*open += " " + strings.TrimSpace(line)
		}
	}
	finish()
	return statuses
}

func (s *recipientStatus) field(name string) *string {
	switch strings.ToLower(name) {
	case "final-recipient":
		return &s.recipient
	case "action":
		return &s.action
	case "status":
		return &s.status
	case "diagnostic-code":
		return &s.diagnostic
	}
	return nil
}

func (s recipientStatus) report(notice string) Report {
	report := Report{Kind: scout.NotAReport, Recipient: addressIn(s.recipient)}
	action, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(s.action)), " ")
	switch {
	case action == "delivered":
		report.Kind = scout.Delivered
	case action == "delayed", action == "" && strings.HasPrefix(s.status, "4"):
		report.Kind = scout.Delayed
	case strings.HasPrefix(action, "fail"), action == "expired", action == "" && strings.HasPrefix(s.status, "5"):
		report.fail(causeOf(Failure{Status: s.status, Text: s.diagnostic}, notice))
	}
	return report
}
