// Package relaytest is a scripted SMTP server on loopback, for tests and benchmarks.
package relaytest

import (
	"crypto/tls"
	"maps"
	"net"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"
)

// Step is a point in a session at which the script is asked what to do.
type Step int

// The steps, in order. Data is the DATA command; EndOfData follows the final dot.
const (
	Connect Step = iota
	Mail
	Rcpt
	Data
	EndOfData
)

// Action is the script's answer. The zero Action carries on as a healthy relay would.
type Action struct {
	// Delay and Wait stall the step, for a time and until the channel is closed.
	Delay time.Duration
	Wait  <-chan struct{}
	// Reply replaces the usual reply, as in "550 5.1.1 No such user". After a 421 the server hangs up.
	Reply string
	// Drop hangs up without a reply.
	Drop bool
	// Hang never replies, and holds the connection until the client gives up.
	Hang bool
	// Deaf replies, then reads nothing more until the server closes, so that the client's writes block.
	Deaf bool
	// Take, at EndOfData, records the mail first, whatever else the action says: with Drop,
	// Hang or Wait, the relay has the mail and the client does not know.
	Take bool
}

// Security is how the server offers TLS.
type Security int

// With StartTLS the server refuses AUTH and mail until the connection is secured.
const (
	PlainText Security = iota
	StartTLS
	ImplicitTLS
)

// Options describe a server. The zero value accepts and keeps every mail.
type Options struct {
	// Script is called at every step, from many goroutines. The recipient is empty before Rcpt.
	Script func(step Step, recipient string) Action
	// CountOnly keeps a count per recipient and no messages.
	CountOnly bool
	Security  Security
	// User and Password, if set, are required.
	User, Password string
	// LoginOnly offers AUTH LOGIN without PLAIN.
	LoginOnly bool
	// NoPipelining does not offer PIPELINING.
	NoPipelining bool
}

// Message is a mail that the server took. Its addresses are unquoted.
type Message struct {
	From, To string
	Data     []byte
}

// Server is a running SMTP server. Its methods are safe for concurrent use.
type Server struct {
	opts     Options
	listener net.Listener
	tls      *tls.Config
	ca       []byte
	done     chan struct{}
	running  sync.WaitGroup

	mu                 sync.Mutex
	closed             bool
	open               map[net.Conn]struct{}
	peak, dials, total int
	counts             map[string]int
	messages           []Message
}

// Start runs a server on a free loopback port until the test ends.
func Start(tb testing.TB, opts Options) *Server {
	tb.Helper()
	s := &Server{opts: opts, done: make(chan struct{}), open: map[net.Conn]struct{}{}, counts: map[string]int{}}
	var err error
	if opts.Security != PlainText {
		if s.tls, s.ca, err = Certificate(); err != nil {
			tb.Fatal(err)
		}
	}
	if s.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		tb.Fatal(err)
	}
	s.running.Go(s.accept)
	tb.Cleanup(s.Close)
	return s
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		if s.closed {
			_ = conn.Close()
		}
		s.open[conn] = struct{}{}
		s.dials++
		s.peak = max(s.peak, len(s.open))
		s.mu.Unlock()
		s.running.Go(func() {
			serve(s, conn)
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.open, conn)
			_ = conn.Close()
		})
	}
}

// Close stops the server and waits for its sessions. It may be repeated.
func (s *Server) Close() {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.done)
	}
	s.mu.Unlock()
	_ = s.listener.Close()
	s.DropAll()
	s.running.Wait()
}

// DropAll hangs up on every open connection, as a relay does with idle ones.
func (s *Server) DropAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.open {
		_ = conn.Close()
	}
}

func (s *Server) take(m Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total++
	s.counts[m.To]++
	if !s.opts.CountOnly {
		s.messages = append(s.messages, m)
	}
}

// Addr returns the server's host and port.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// URL returns the server's URL for relay.New, with its login.
func (s *Server) URL() string {
	u := url.URL{Scheme: "smtp", Host: s.Addr()}
	if s.opts.Security == ImplicitTLS {
		u.Scheme = "smtps"
	}
	if s.opts.User != "" {
		u.User = url.UserPassword(s.opts.User, s.opts.Password)
	}
	return u.String()
}

// CA returns the PEM certificate that a client must trust, or nil without TLS.
func (s *Server) CA() []byte { return s.ca }

// Messages returns the mails taken so far, in order.
func (s *Server) Messages() []Message {
	return locked(s, func() []Message { return slices.Clone(s.messages) })
}

// Counts returns how many mails each recipient has had.
func (s *Server) Counts() map[string]int {
	return locked(s, func() map[string]int { return maps.Clone(s.counts) })
}

// Total returns the number of mails taken.
func (s *Server) Total() int { return locked(s, func() int { return s.total }) }

// Open returns the number of connections open now.
func (s *Server) Open() int { return locked(s, func() int { return len(s.open) }) }

// Peak returns the most connections that were open at once.
func (s *Server) Peak() int { return locked(s, func() int { return s.peak }) }

// Dials returns the number of connections ever made.
func (s *Server) Dials() int { return locked(s, func() int { return s.dials }) }

func locked[T any](s *Server, read func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read()
}
