package digest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-message"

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

func (r *Renderer) compose(m *Mail, content Content) ([]byte, error) {
	header, err := r.header(m, content.Subject)
	if err != nil {
		return nil, err
	}
	// Base64 is the shorter for Japanese, but spam filters distrust it on English.
	encoding := "base64"
	if m.Candidate.Locale == scout.English {
		encoding = "quoted-printable"
	}
	var out bytes.Buffer
	out.Grow(2048 + (len(content.Text)+len(content.HTML))*3/2)
	w, err := message.CreateWriter(&out, header)
	if err != nil {
		return nil, fmt.Errorf("write the mail's header: %w", err)
	}
	err = errors.Join(
		writePart(w, "text/plain", encoding, content.Text),
		writePart(w, "text/html", encoding, content.HTML),
		w.Close(),
	)
	if err != nil {
		return nil, fmt.Errorf("write the mail's body: %w", err)
	}
	return out.Bytes(), nil
}

func (r *Renderer) header(m *Mail, subject string) (h message.Header, err error) {
	id := strings.Trim(m.MessageID, "<>")
	if len(id) > maxHeaderWord || !messageID.MatchString(id) {
		return h, errors.New("the Message-ID must have the form left@right")
	}
	if m.Time.IsZero() {
		return h, errors.New("the mail has no time")
	}
	if err := scout.CheckEmail(m.Candidate.Email); err != nil {
		return h, fmt.Errorf("recipient: %w", err)
	}
	set := func(name, value string) { h.AddRaw([]byte(headerField{name, value}.line())) }
	// go-message writes fields last to first.
	set("Content-Type", `multipart/alternative; boundary="`+boundary+`"`)
	for _, field := range slices.Backward(r.fixedFields) {
		set(field.name, field.value)
	}
	if r.feedbackID != "" {
		set("Feedback-ID", feedbackID(m, r.feedbackID))
	}
	set("Auto-Submitted", "auto-generated")
	set("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")
	set("List-Unsubscribe", "<"+webURL(m.OptOutURL)+">")
	set("Message-ID", "<"+id+">")
	set("Date", m.Time.Format(time.RFC1123Z))
	set("Subject", mime.BEncoding.Encode("UTF-8", subject))
	set("To", mailbox(m.Candidate.Name, m.Candidate.Email))
	set("From", mailbox(r.sender.Name, r.sender.Email))
	return h, nil
}

// line folds the field. go-message would fold only at 998 bytes; each encoded word belongs on a line of its own.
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

func writePart(w *message.Writer, mediaType, encoding, body string) error {
	var header message.Header
	header.Set("Content-Transfer-Encoding", encoding)
	header.Set("Content-Type", mediaType+"; charset=utf-8")
	part, err := w.CreatePart(header)
	if err != nil {
		return err
	}
	_, err = io.WriteString(part, strings.ReplaceAll(body, "\n", "\r\n"))
	return errors.Join(err, part.Close())
}
