package digest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"scoutmail/internal/scout"
)

// Headers are what a platform adds to the header of every mail. All are optional.
type Headers struct {
	ReplyTo string
	// FeedbackID names the sender in Feedback-ID, by which Gmail groups its complaint rates.
	FeedbackID string
	// Extra are lines such as "X-SES-CONFIGURATION-SET: scouts".
	Extra []string
}

const maxExtraHeaders = 20

var (
	feedbackSender = regexp.MustCompile(`^[\w.-]{5,15}$`)
	feedbackField  = regexp.MustCompile(`^[\w-]+$`)
	headerLine     = regexp.MustCompile(`^([A-Za-z][\w-]*): *([!-~][ -~]*)$`)
	// reservedHeader matches the headers that we write, those that name senders or recipients, and servers' own.
	reservedHeader = regexp.MustCompile(`(?i)^(From|Sender|Reply-To|To|B?cc|Subject|Date|Message-ID|Feedback-ID|` +
		`MIME-Version|Auto-Submitted|Return-Path|Received|Delivered-To|DKIM-Signature|Authentication-Results|` +
		`List-Unsubscribe(-Post)?|(Content|Resent|ARC)-.*)$`)
)

// headerField is one line of a header.
type headerField struct{ name, value string }

// fixedFields checks the headers, and returns those that are the same in every mail.
func (h Headers) fixedFields() (fields []headerField, err error) {
	if h.FeedbackID != "" && !feedbackSender.MatchString(h.FeedbackID) {
		return nil, errors.New("feedback_id must be 5 to 15 letters, digits, dots, - and _")
	}
	if len(h.Extra) > maxExtraHeaders {
		return nil, fmt.Errorf("extra_headers takes at most %d headers", maxExtraHeaders)
	}
	if h.ReplyTo != "" {
		if err := scout.CheckEmail(h.ReplyTo); err != nil {
			return nil, fmt.Errorf("reply_to: %w", err)
		}
		fields = append(fields, headerField{"Reply-To", mailbox("", h.ReplyTo)})
	}
	// The errors quote no value, since some relays take a key in a header.
	for i, line := range h.Extra {
		parts := headerLine.FindStringSubmatch(line)
		if parts == nil || len(line) > maxHeaderWord {
			return nil, fmt.Errorf(`extra_headers: header %d must be "Name: value", on one line of at most %d `+
				`ASCII characters`, i+1, maxHeaderWord)
		}
		field := headerField{parts[1], parts[2]}
		if reservedHeader.MatchString(field.name) {
			return nil, fmt.Errorf("extra_headers cannot set %s, which is scoutmail's or a server's", field.name)
		}
		if slices.ContainsFunc(fields, func(f headerField) bool { return strings.EqualFold(f.name, field.name) }) {
			return nil, fmt.Errorf("extra_headers has %s twice", field.name)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// signedNames returns the headers that DKIM covers. It leaves out those that start with X-, because a relay removes
// the ones that are meant for it, and that would break the signature.
func signedNames(fixed []headerField) []string {
	names := slices.Clone(signedHeaders)
	for _, field := range fixed {
		if !strings.HasPrefix(strings.ToUpper(field.name), "X-") {
			names = append(names, field.name)
		}
	}
	return names
}

// feedbackID names nothing smaller than a slot, because Gmail reports only on ids that much mail shares.
func feedbackID(m *Mail, sender string) string {
	// A slot's name may be in Japanese, which this header cannot carry.
	slot := cmp.Or(feedbackField.FindString(m.Slot), "slot")
	return m.Date.String() + ":" + slot + ":scout:" + sender
}
