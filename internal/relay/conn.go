package relay

import (
	"context"
	"errors"
	"net"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/emersion/go-smtp"

	"scoutmail/internal/scout"
)

const quitTimeout = time.Second

var errTooLate = errors.New("the time allowed for this mail has passed")

// Conn is one logged-in connection. It sends one mail at a time, for as long as it is Usable.
type Conn struct {
	socket *socket
	client *smtp.Client
	opts   Options
	closed atomic.Bool
	// acceptedAt is the Relay's.
	acceptedAt *atomic.Int64
}

// Send hands one complete message to the relay. Cancelling ctx closes the connection at once, which
// leaves the mail Unknown if the final dot is out: to drain, pass a context that outlives the stop.
// It never writes the final dot after notAfter, and the mail is Deferred instead. This keeps a worker that was
// frozen in mid-send from delivering when it wakes. A zero time is no limit.
func (c *Conn) Send(ctx context.Context, notAfter time.Time, from, to string, message []byte) Result {
	if err := scout.CheckEmail(from); err != nil {
		return Result{Outcome: SenderFault, Reason: "sender: " + err.Error()}
	}
	if err := scout.CheckEmail(to); err != nil {
		return Result{Outcome: Rejected, Reason: "recipient: " + err.Error()}
	}
	if err := ctx.Err(); err != nil {
		return classify(ctx, stepMail, err, to)
	}
	if passed(notAfter) {
		return classify(ctx, stepMail, errTooLate, to)
	}
	defer context.AfterFunc(ctx, c.abort)()

	at, reply, err := c.transact(notAfter, from, to, message)
	if err != nil {
		return c.failed(ctx, at, err, to)
	}
	c.acceptedAt.Store(time.Now().Unix())
	result := Result{Outcome: Accepted, Code: 250}
	if id := relayID.FindStringSubmatch(reply.StatusText); id != nil {
		result.RelayID = id[1]
	}
	return result
}

// relayID is the form of Amazon SES's reply. Other relays' queue ids are short and used again, so they prove nothing.
var relayID = regexp.MustCompile(`(?i)^(?:2\.0\.0 )?Ok <?([\w.-]{8,100})(?:@\S+)?>?$`)

// Probe asks whether the relay would take mail for an address, and sends none.
func (c *Conn) Probe(ctx context.Context, from, to string) Result {
	if err := errors.Join(scout.CheckEmail(from), scout.CheckEmail(to)); err != nil {
		return Result{Outcome: Rejected, Reason: err.Error()}
	}
	defer context.AfterFunc(ctx, c.abort)()
	if at, err := c.envelope(from, to); err != nil {
		return c.failed(ctx, at, err, to)
	}
	c.reset()
	return Result{Outcome: Accepted, Code: 250}
}

// failed reads an error, and leaves the connection ready for the next mail, or closed.
func (c *Conn) failed(ctx context.Context, at step, err error, to string) Result {
	result := classify(ctx, at, err, to)
	switch {
	case result.Outcome == Accepted:
	case result.Code < 400 || result.Code == codeClosing:
		c.abort()
	case at == stepRcpt || at == stepData:
		c.reset()
	}
	return result
}

func (c *Conn) reset() {
	if c.client.Reset() != nil {
		c.abort()
	}
}

// envelope names the sender and the recipient, and returns the step that it reached.
func (c *Conn) envelope(from, to string) (step, error) {
	if err := c.client.Mail(scout.QuoteEmail(from), nil); err != nil {
		return stepMail, err
	}
	return stepRcpt, c.client.Rcpt(scout.QuoteEmail(to), nil)
}

// transact returns the step that it reached, and the reply of a relay that took the mail.
func (c *Conn) transact(notAfter time.Time, from, to string, message []byte) (step, *smtp.DataResponse, error) {
	if at, err := c.envelope(from, to); err != nil {
		return at, nil, err
	}
	body, err := c.client.Data()
	if err != nil {
		return stepData, nil, err
	}
	// go-smtp sets no deadline on the body.
	if err := c.socket.SetDeadline(time.Now().Add(c.opts.CommandTimeout)); err != nil {
		return stepData, nil, err
	}
	c.socket.notAfter = notAfter
	defer func() { c.socket.notAfter = time.Time{} }()
	if _, err := body.Write(message); err != nil {
		return stepData, nil, err
	}
	before := c.socket.written
	reply, err := body.CloseWithResponse()
	if c.socket.written == before {
		return stepData, nil, err
	}
	return stepDot, reply, err
}

// Usable reports whether the connection is still open, as far as is known.
func (c *Conn) Usable() bool { return !c.closed.Load() }

// Close says QUIT, waits a second at most, and closes the connection. It may be repeated.
func (c *Conn) Close() {
	c.client.CommandTimeout = quitTimeout
	_ = c.client.Quit() // every mail already has its result
	c.abort()
}

func (c *Conn) abort() {
	c.closed.Store(true)
	_ = c.socket.Close()
}

// socket is the connection below TLS and all buffers. It is the last place where a late mail can be stopped,
// and the only one that knows whether any byte of the final dot was sent.
type socket struct {
	net.Conn
	notAfter time.Time
	written  int64
}

func (w *socket) Write(p []byte) (int, error) {
	if passed(w.notAfter) {
		return 0, errTooLate
	}
	if !w.notAfter.IsZero() {
		// A write that blocks must not complete late either.
		defer time.AfterFunc(time.Until(w.notAfter), func() { _ = w.SetWriteDeadline(time.Now()) }).Stop()
	}
	n, err := w.Conn.Write(p)
	w.written += int64(n)
	return n, err
}

// passed checks the wall clock too, because the monotonic clock stops while a machine is suspended.
func passed(limit time.Time) bool {
	now := time.Now()
	return !limit.IsZero() && (now.After(limit) || now.Round(0).After(limit))
}
