package relay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"regexp"
	"strings"
	"time"
)

// maxReplyBytes bounds what a broken relay can make us read.
const maxReplyBytes = 64 << 10

// session writes commands and reads replies. SMTP libraries wait for each reply before they write the next command,
// and write a message in small pieces, which together cost more than rendering it.
type session struct {
	conn    net.Conn
	limited io.LimitedReader
	in      *textproto.Reader
}

func newSession(conn net.Conn) *session {
	s := &session{conn: conn, limited: io.LimitedReader{R: conn}}
	s.in = textproto.NewReader(bufio.NewReader(&s.limited))
	return s
}

// allow sets the time for all writing and reading until it is called again.
func (s *session) allow(timeout time.Duration) error {
	return s.conn.SetDeadline(time.Now().Add(timeout))
}

// say writes commands without waiting for their replies.
func (s *session) say(commands ...string) error {
	_, err := io.WriteString(s.conn, strings.Join(commands, "\r\n")+"\r\n")
	return err
}

// hear returns the text of the next reply. It returns a *refusal unless the code starts with the digits of want.
func (s *session) hear(want int) (string, error) {
	s.limited.N = maxReplyBytes
	_, text, err := s.in.ReadResponse(want)
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return "", newRefusal(reply.Code, reply.Msg)
	}
	return text, err
}

func (s *session) ask(command string, want int) (string, error) {
	if err := s.say(command); err != nil {
		return "", err
	}
	return s.hear(want)
}

// refusal is a reply other than the one that was hoped for.
type refusal struct {
	code int
	// status is the enhanced status code, such as 5.1.1, if the reply has one.
	status, text string
}

var leadingStatus = regexp.MustCompile(`^([1-9]\.\d+\.\d+) `)

func newRefusal(code int, text string) *refusal {
	r := &refusal{code: code, text: text}
	if found := leadingStatus.FindStringSubmatch(text); found != nil {
		// Each line of the reply repeats the status.
		r.status, r.text = found[1], strings.ReplaceAll(text[len(found[0]):], "\n"+found[0], "\n")
	}
	return r
}

func (r *refusal) Error() string { return fmt.Sprintf("%d %s %s", r.code, r.status, r.text) }

// appendData appends a message as it is sent: each line ends in CRLF, a leading dot is doubled, and a dot ends it.
func appendData(data, message []byte) []byte {
	for line := range bytes.Lines(message) {
		if line[0] == '.' {
			data = append(data, '.')
		}
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		data = append(append(data, line...), "\r\n"...)
	}
	return append(data, ".\r\n"...)
}
