package relay

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
)

// MaxReportBytes is the size of the largest message that ParseReport reads.
const MaxReportBytes = 4 << 20

const maxReportDepth = 4

// ErrReportTooLarge is ParseReport's refusal of a message over MaxReportBytes.
var ErrReportTooLarge = errors.New("the report is larger than 4 MiB")

// ReportKind is what a returned message says about a recipient.
type ReportKind string

const (
	// HardBounce means that the mailbox is dead.
	HardBounce ReportKind = "hard bounce"
	// SoftBounce is any other failure or delay, full mailboxes and policy refusals included.
	SoftBounce ReportKind = "soft bounce"
	// Complaint means that the recipient reported the mail as unwanted.
	Complaint ReportKind = "complaint"
	// NotAReport is everything else: auto-replies, delivery receipts, not-spam and auth-failure feedback.
	NotAReport ReportKind = "not a report"
)

// Suppresses reports whether the address must not be mailed again.
func (k ReportKind) Suppresses() bool { return k == HardBounce || k == Complaint }

// Report says what happened to one mail. It leaves out the recipient that the message names, because
// anyone can forge that.
type Report struct {
	Kind ReportKind
	// MessageID is that of the original mail, without its angle brackets.
	MessageID string
	// ListUnsubscribe is the original mail's opt-out URL, without its angle brackets.
	ListUnsubscribe string
}

// ParseReport reads a DSN (RFC 3464) or an ARF report (RFC 5965). Any other message is NotAReport.
func ParseReport(r io.Reader) (Report, error) {
	raw, err := io.ReadAll(io.LimitReader(r, MaxReportBytes+1))
	if err != nil {
		return Report{}, fmt.Errorf("read the report: %w", err)
	}
	if len(raw) > MaxReportBytes {
		return Report{}, ErrReportTooLarge
	}
	if bytes.HasPrefix(raw, []byte("From ")) { // mail servers put this line before a message that they pipe
		_, raw, _ = bytes.Cut(raw, []byte("\n"))
	}
	// The parser's errors quote the input, so they are not passed on.
	entity, _ := message.Read(bytes.NewReader(raw))
	if entity == nil || entity.Header.Len() == 0 {
		return Report{}, errors.New("the report is not a mail message: its header is missing or malformed")
	}
	var parts reportParts
	if err := parts.collect(entity, 0); err != nil {
		return Report{}, err
	}
	return Report{
		Kind:            parts.kind(),
		MessageID:       unbracket(parts.original.Get("Message-ID")),
		ListUnsubscribe: strings.Join(strings.Fields(unbracket(parts.original.Get("List-Unsubscribe"))), ""),
	}, nil
}

type reportParts struct {
	delivery, feedback []textproto.Header
	original           textproto.Header
}

// collect never looks inside an attached message: a bounce that someone forwards is not a bounce.
func (p *reportParts) collect(entity *message.Entity, depth int) (err error) {
	switch mediaType, _, _ := entity.Header.ContentType(); mediaType {
	case "message/delivery-status", "message/global-delivery-status":
		p.delivery, err = fieldGroups(entity.Body)
	case "message/feedback-report":
		p.feedback, err = fieldGroups(entity.Body)
	case "message/rfc822", "text/rfc822-headers", "message/rfc822-headers", "message/global", "message/global-headers":
		// Reporters cut the original short; the fields before the cut still count.
		p.original, _ = textproto.ReadHeader(bufio.NewReader(entity.Body))
	}
	children := entity.MultipartReader()
	if children == nil {
		return err
	}
	if depth == maxReportDepth {
		return fmt.Errorf("the report's parts are nested more than %d deep", maxReportDepth)
	}
	for {
		// An unknown charset gives both a part and an error, and does not matter to these fields.
		child, err := children.NextPart()
		if child == nil {
			if !errors.Is(err, io.EOF) && p.delivery == nil && p.feedback == nil {
				return errors.New("the report's MIME parts are malformed or cut short")
			}
			return nil
		}
		if err := p.collect(child, depth+1); err != nil {
			return err
		}
	}
}

func fieldGroups(body io.Reader) ([]textproto.Header, error) {
	var groups []textproto.Header
	lines := bufio.NewReader(body)
	for {
		if _, err := lines.Peek(1); errors.Is(err, io.EOF) {
			return groups, nil
		}
		group, err := textproto.ReadHeader(lines)
		if err != nil {
			return nil, errors.New("the report's status fields are malformed or cut short")
		}
		if group.Len() > 0 {
			groups = append(groups, group)
		}
	}
}

// kind returns the most serious result in the report. A mail has one recipient, but a forwarder may have added more.
func (p *reportParts) kind() ReportKind {
	for _, fields := range p.feedback {
		switch firstWord(fields.Get("Feedback-Type")) {
		case "abuse", "fraud", "opt-out":
			return Complaint
		}
	}
	kind := NotAReport
	for _, fields := range p.delivery {
		switch action := firstWord(fields.Get("Action")); {
		case action == "failed" && mailboxDead(fields):
			return HardBounce
		case action == "failed", action == "delayed":
			kind = SoftBounce
		}
	}
	return kind
}

var statusCode = regexp.MustCompile(`(?:^|[\s#-])([245]\.\d{1,3}\.\d{1,3})(?:$|[\s()])`)

func findStatus(text string) string {
	if found := statusCode.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

func mailboxDead(fields textproto.Header) bool {
	status, diagnostic := findStatus(fields.Get("Status")), fields.Get("Diagnostic-Code")
	if status == "" || status == "5.0.0" {
		status = cmp.Or(findStatus(diagnostic), status)
	}
	return strings.HasPrefix(status, "5.") && blame(status, diagnostic) == blameDeadMailbox
}

func unbracket(field string) string {
	if _, rest, ok := strings.Cut(field, "<"); ok {
		field, _, _ = strings.Cut(rest, ">")
	}
	return strings.TrimSpace(field)
}

func firstWord(field string) string {
	word, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(field)), " ")
	return word
}
