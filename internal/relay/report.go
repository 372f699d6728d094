package relay

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"regexp"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"

	"scoutmail/internal/scout"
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

// Report is the news about one recipient.
type Report struct {
	Kind ReportKind
	// Address is empty where the reporter withheld it. Find the mail by the two headers then.
	Address string
	// Status is a DSN's status, such as 5.1.1, or an ARF report's feedback type.
	Status string
	// MessageID is that of the original mail, without its angle brackets.
	MessageID string
	// ListUnsubscribe is the original mail's opt-out URL, without its angle brackets.
	ListUnsubscribe string
}

// ParseReport reads a DSN (RFC 3464) or an ARF report (RFC 5965) and returns an entry for each recipient.
// Any other message gives a single NotAReport.
func ParseReport(r io.Reader) ([]Report, error) {
	raw, err := io.ReadAll(io.LimitReader(r, MaxReportBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the report: %w", err)
	}
	if len(raw) > MaxReportBytes {
		return nil, ErrReportTooLarge
	}
	if bytes.HasPrefix(raw, []byte("From ")) { // mail servers put this line before a message that they pipe
		_, raw, _ = bytes.Cut(raw, []byte("\n"))
	}
	// The parser's errors quote the input, so they are not passed on.
	entity, _ := message.Read(bytes.NewReader(raw))
	if entity == nil || entity.Header.Len() == 0 {
		return nil, errors.New("the report is not a mail message: its header is missing or malformed")
	}
	var parts reportParts
	if err := parts.collect(entity, 0); err != nil {
		return nil, err
	}
	reports := parts.reports()
	if len(reports) == 0 {
		return []Report{{Kind: NotAReport}}, nil
	}
	for i := range reports {
		reports[i].MessageID = unbracket(parts.original.Get("Message-ID"))
		reports[i].ListUnsubscribe = strings.Join(strings.Fields(unbracket(parts.original.Get("List-Unsubscribe"))), "")
	}
	return reports, nil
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

func (p *reportParts) reports() (reports []Report) {
	for _, fields := range p.delivery {
		if fields.Has("Final-Recipient") || fields.Has("Original-Recipient") {
			reports = append(reports, deliveryReport(fields))
		}
	}
	for _, fields := range p.feedback {
		report := Report{Kind: NotAReport, Status: firstWord(fields.Get("Feedback-Type"))}
		switch report.Status {
		case "abuse", "fraud", "opt-out":
			report.Kind = Complaint
		}
		recipients := fields.Values("Original-Rcpt-To")
		if len(recipients) == 0 {
			recipients = []string{p.original.Get("To")}
		}
		for _, recipient := range recipients {
			report.Address = reportedAddress(recipient)
			reports = append(reports, report)
		}
	}
	return reports
}

var statusCode = regexp.MustCompile(`(?:^|[\s#-])([245]\.\d{1,3}\.\d{1,3})(?:$|[\s()])`)

func findStatus(text string) string {
	if found := statusCode.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

func deliveryReport(fields textproto.Header) Report {
	diagnostic := fields.Get("Diagnostic-Code")
	report := Report{
		Kind: NotAReport,
		// Behind a forwarder, the original recipient is the address that we know.
		Address: cmp.Or(reportedAddress(fields.Get("Original-Recipient")), reportedAddress(fields.Get("Final-Recipient"))),
		Status:  findStatus(fields.Get("Status")),
	}
	if report.Status == "" || report.Status == "5.0.0" {
		report.Status = cmp.Or(findStatus(diagnostic), report.Status)
	}
	switch action := firstWord(fields.Get("Action")); {
	case action == "failed" && strings.HasPrefix(report.Status, "5.") && blame(report.Status, diagnostic) == blameDeadMailbox:
		report.Kind = HardBounce
	case action == "failed", action == "delayed":
		report.Kind = SoftBounce
	}
	return report
}

// reportedAddress reads "rfc822; a@b", "<a@b>" or "Name <a@b>". It returns "" for anything that we could not have mailed.
func reportedAddress(field string) string {
	if parsed, err := mail.ParseAddress(field); err == nil {
		field = parsed.Address
	}
	field = field[strings.LastIndex(field, ";")+1:]
	address := strings.ReplaceAll(unbracket(field), `"`, "")
	if scout.CheckEmail(address) != nil {
		return ""
	}
	return address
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
