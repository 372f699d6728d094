package relaytest

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net"
	"net/mail"
	"strings"
	"time"
)

// session speaks SMTP by itself, so that a script can misbehave in ways that a server library forbids.
type session struct {
	server          *Server
	conn            net.Conn
	in              *bufio.Reader
	secure, granted bool
	over            bool
	mail            Message
	unsent          []byte
}

func serve(server *Server, conn net.Conn) {
	s := &session{server: server, conn: conn, in: bufio.NewReader(conn), granted: server.opts.User == ""}
	if server.opts.Security == ImplicitTLS {
		s.startTLS()
	}
	s.perform(s.ask(Connect), "220 relaytest ready")
	for !s.over {
		if line := s.readLine(); !s.over {
			verb, argument, _ := strings.Cut(line, " ")
			s.command(strings.ToUpper(verb), argument)
		}
	}
}

func (s *session) command(verb, argument string) {
	needsTLS := s.server.opts.Security == StartTLS && !s.secure
	switch {
	case verb == "EHLO":
		s.mail = Message{}
		offers := s.extension(needsTLS)
		if !s.server.opts.NoPipelining {
			offers += "250-PIPELINING\r\n"
		}
		s.reply("250-relaytest\r\n" + offers + "250 ENHANCEDSTATUSCODES")
	case verb == "RSET":
		s.mail = Message{}
		s.reply("250 2.0.0 OK")
	case verb == "QUIT":
		s.reply("221 2.0.0 Bye")
		s.over = true
	case verb == "STARTTLS" && needsTLS:
		s.reply("220 2.0.0 Go ahead")
		s.startTLS()
	case needsTLS:
		s.reply("530 5.7.0 Must issue STARTTLS first")
	case verb == "AUTH":
		s.authenticate(argument)
	case !s.granted:
		s.reply("530 5.7.0 Authentication required")
	case verb == "MAIL" && s.mail.From == "":
		s.envelope(Mail, &s.mail.From, argument)
	case verb == "RCPT" && s.mail.From != "" && s.mail.To == "":
		s.envelope(Rcpt, &s.mail.To, argument)
	case verb == "DATA" && s.mail.To != "":
		s.receive()
	default:
		s.reply("503 5.5.1 Bad sequence of commands")
	}
}

func (s *session) extension(needsTLS bool) string {
	switch {
	case needsTLS:
		return "250-STARTTLS\r\n"
	case s.server.opts.User == "":
		return ""
	case s.server.opts.LoginOnly:
		return "250-AUTH LOGIN\r\n"
	}
	return "250-AUTH PLAIN LOGIN\r\n"
}

func (s *session) startTLS() {
	s.conn = tls.Server(s.conn, s.server.tls)
	s.in = bufio.NewReader(s.conn)
	s.secure = true
}

func (s *session) authenticate(argument string) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	prompt := func(text string) string {
		s.reply("334 " + encode(text))
		return s.readLine()
	}
	opts := s.server.opts
	if argument == "LOGIN" {
		user, password := prompt("Username:"), prompt("Password:")
		s.granted = user == encode(opts.User) && password == encode(opts.Password)
	} else {
		s.granted = !opts.LoginOnly && argument == "PLAIN "+encode("\x00"+opts.User+"\x00"+opts.Password)
	}
	if s.granted {
		s.reply("235 2.7.0 Authenticated")
	} else {
		s.reply("535 5.7.8 Authentication credentials invalid")
	}
}

// envelope is as strict as net/mail, so that a carrier address passes only in quotes.
func (s *session) envelope(step Step, field *string, argument string) {
	_, path, _ := strings.Cut(argument, ":")
	parsed, err := mail.ParseAddress(path)
	if err != nil {
		s.reply("501 5.1.3 Bad address syntax")
		return
	}
	*field = parsed.Address
	if !s.perform(s.ask(step), "250 2.1.0 OK") {
		*field = ""
	}
}

func (s *session) receive() {
	if !s.perform(s.ask(Data), "354 Go ahead") {
		return
	}
	for {
		// A line longer than the buffer ends the session: SMTP allows 1,000 bytes.
		line, err := s.in.ReadSlice('\n')
		if err != nil {
			s.over = true
			return
		}
		if string(line) == ".\r\n" {
			break
		}
		if line[0] == '.' {
			line = line[1:]
		}
		if !s.server.opts.CountOnly {
			s.mail.Data = append(s.mail.Data, line...)
		}
	}
	// The mail is recorded before any reply, so that a client that has its answer finds it counted.
	action := s.ask(EndOfData)
	if action.Take {
		s.server.take(s.mail)
	}
	s.stall(action)
	if !action.Take && action.succeeds() && !s.over {
		s.server.take(s.mail)
	}
	s.answer(action, "250 2.0.0 Queued")
	s.mail = Message{}
}

func (s *session) ask(step Step) Action {
	if s.server.opts.Script == nil {
		return Action{}
	}
	return s.server.opts.Script(step, s.mail.To)
}

func (a Action) succeeds() bool { return !a.Drop && !a.Hang && (a.Reply == "" || a.Reply[0] < '4') }

func (s *session) perform(action Action, usual string) bool {
	s.stall(action)
	s.answer(action, usual)
	return action.succeeds() && !s.over
}

func (s *session) stall(action Action) {
	if action.Delay > 0 {
		select {
		case <-time.After(action.Delay):
		case <-s.server.done:
			s.over = true
		}
	}
	if action.Wait != nil {
		select {
		case <-action.Wait:
		case <-s.server.done:
			s.over = true
		}
	}
}

func (s *session) answer(action Action, usual string) {
	switch {
	case action.Hang:
		_, _ = io.Copy(io.Discard, s.in)
	case !action.Drop && !s.over:
		s.reply(cmp.Or(action.Reply, usual))
	}
	if action.Deaf {
		<-s.server.done
	}
	if action.Hang || action.Drop || strings.HasPrefix(action.Reply, "421") {
		s.over = true
	}
}

func (s *session) reply(text string) {
	s.unsent = append(append(s.unsent, text...), "\r\n"...)
	// As a real relay does, it answers commands that came together in one write. A script may stall between them.
	if s.server.opts.Script == nil && s.in.Buffered() > 0 && strings.HasPrefix(text, "250") {
		return
	}
	if _, err := s.conn.Write(s.unsent); err != nil {
		s.over = true
	}
	s.unsent = s.unsent[:0]
}

func (s *session) readLine() string {
	line, err := s.in.ReadString('\n')
	if err != nil {
		s.over = true
	}
	return strings.TrimRight(line, "\r\n")
}
