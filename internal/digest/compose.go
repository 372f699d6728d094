package digest

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"scoutmail/internal/scout"
)

const (
	// maxHeaderWord leaves room for a header's name in a line of 998 bytes.
	maxHeaderWord = 900
	maxNameRunes  = 100
	// maxAddressHeader is the most bytes that Amazon SES takes in To, here with the header's name and line breaks.
	maxAddressHeader = 320
	// boundary cannot occur in base64 or quoted-printable text.
	boundary = "=_scoutmail"
)

var messageID = regexp.MustCompile(`^[\w!#$%&'*+/=?^{|}~.-]+@[\w.-]+$`)

func (r *Renderer) compose(out []byte, m *Mail, b *bodies) ([]byte, error) {
	header, err := r.header(m, b.subject)
	if err != nil {
		return nil, err
	}
	// Base64 is the shorter for Japanese, but spam filters distrust it on English.
	encoding, encode := "base64", appendBase64
	if m.Candidate.Locale == scout.English {
		encoding, encode = "quoted-printable", appendQuotedPrintable
	}
	out = slices.Grow(out, 2048+(b.text.Len()+b.html.Len())*3/2)
	for _, field := range header {
		out = append(out, field.line()...)
	}
	addPart := func(mediaType string, body *bytes.Buffer) {
		out = fmt.Appendf(out, "\r\n--%s\r\nContent-Type: %s; charset=utf-8\r\nContent-Transfer-Encoding: %s\r\n\r\n",
			boundary, mediaType, encoding)
		out = encode(out, body.Bytes())
	}
	addPart("text/plain", &b.text)
	addPart("text/html", &b.html)
	return append(out, "\r\n--"+boundary+"--\r\n"...), nil
}

func (r *Renderer) header(m *Mail, subject string) ([]headerField, error) {
	id := strings.Trim(m.MessageID, "<>")
	if len(id) > maxHeaderWord || !messageID.MatchString(id) {
		return nil, errors.New("the Message-ID must have the form left@right")
	}
	if m.Time.IsZero() {
		return nil, errors.New("the mail has no time")
	}
	if err := scout.CheckEmail(m.Candidate.Email); err != nil {
		return nil, fmt.Errorf("recipient: %w", err)
	}
	fields := []headerField{
		{"From", r.from},
		{"To", mailbox(m.Candidate.Name, m.Candidate.Email)},
		{"Subject", mime.BEncoding.Encode("UTF-8", subject)},
		{"Date", m.Time.Format(time.RFC1123Z)},
		{"Message-ID", "<" + id + ">"},
		{"List-Unsubscribe", "<" + m.OptOutURL + ">"},
		{"List-Unsubscribe-Post", "List-Unsubscribe=One-Click"},
		{"Auto-Submitted", "auto-generated"},
		{"MIME-Version", "1.0"},
		{"Content-Type", `multipart/alternative; boundary="` + boundary + `"`},
	}
	if r.feedbackID != "" {
		fields = append(fields, headerField{"Feedback-ID", feedbackID(m, r.feedbackID)})
	}
	return append(fields, r.fixedFields...), nil
}

// line folds the field, since each encoded word belongs on a line of its own.
func (f headerField) line() string {
	return f.name + ": " + strings.ReplaceAll(f.value, "?= =?", "?=\r\n =?") + "\r\n"
}

// mailbox returns an address with as many characters of the name as fit in a header.
func mailbox(name, email string) string {
	for runes := min(utf8.RuneCountInString(name), maxNameRunes); runes > 0; runes-- {
		value := encodeMailbox(headerText(name, runes), email)
		if len(headerField{"From", value}.line()) <= maxAddressHeader {
			return value
		}
	}
	return encodeMailbox("", email)
}

func encodeMailbox(name, email string) string {
	// net/mail would pick the Q encoding and leave a backslash in it, which breaks the header.
	if encoded := mime.BEncoding.Encode("UTF-8", name); encoded != name {
		return encoded + " <" + scout.QuoteEmail(email) + ">"
	}
	return (&mail.Address{Name: name, Address: email}).String()
}

// headerText also breaks up "=?", which a mail reader would take for the start of an encoded word.
func headerText(text string, maxRunes int) string {
	return strings.ReplaceAll(clip(oneLine(text), maxRunes), "=?", "= ?")
}
