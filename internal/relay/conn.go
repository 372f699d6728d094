package relay

import (
	"cmp"
	"context"
	"errors"
	"net"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"scoutmail/internal/scout"
)

const quitTimeout = time.Second

var errTooLate = errors.New("the time allowed for this mail has passed")

// Conn is one logged-in connection. It sends one mail at a time, for as long as it is Usable.
type Conn struct {
	*session
	socket *socket
	offers offers
	// data is the buffer of the message being sent.
	data   []byte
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
	if id := relayID.FindStringSubmatch(reply); id != nil {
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
	if at, err := c.begin(envelope(from, to)); err != nil {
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
	if c.allow(c.opts.CommandTimeout) != nil {
		c.abort()
	} else if _, err := c.ask("RSET", 250); err != nil {
		c.abort()
	}
}

// command is one that comes before a mail's text. want has the first digits of a reply that accepts it.
type command struct {
	step step
	line string
	want int
}

func envelope(from, to string) []command {
	return []command{
		{stepMail, "MAIL FROM:<" + scout.QuoteEmail(from) + ">", 250},
		{stepRcpt, "RCPT TO:<" + scout.QuoteEmail(to) + ">", 25},
	}
}

// begin gives commands, all at once if the relay allows it. It returns the step of the first that fails.
func (c *Conn) begin(commands []command) (step, error) {
	atOnce := 1
	if c.offers.pipelining {
		atOnce = len(commands)
	}
	for group := range slices.Chunk(commands, atOnce) {
		lines := make([]string, len(group))
		for i, command := range group {
			lines[i] = command.line
		}
		if err := cmp.Or(c.allow(c.opts.CommandTimeout), c.say(lines...)); err != nil {
			return group[0].step, err
		}
		for i, command := range group {
			if _, err := c.hear(command.want); err != nil {
				c.skipReplies(err, group[i+1:])
				return command.step, err
			}
		}
	}
	return "", nil
}

// skipReplies reads the replies to the commands that followed a failed one. A relay that accepts one of them, or
// does not answer, is in a state that only closing the connection ends safely.
func (c *Conn) skipReplies(cause error, commands []command) {
	for _, command := range commands {
		if _, refused := errors.AsType[*refusal](cause); !refused {
			break
		}
		_, cause = c.hear(command.want)
	}
	if _, refused := errors.AsType[*refusal](cause); !refused {
		c.abort()
	}
}

// transact returns the step that it reached, and the reply of a relay that took the mail.
func (c *Conn) transact(notAfter time.Time, from, to string, message []byte) (step, string, error) {
	if at, err := c.begin(append(envelope(from, to), command{stepData, "DATA", 354})); err != nil {
		return at, "", err
	}
	if err := c.allow(c.opts.CommandTimeout); err != nil {
		return stepData, "", err
	}
	c.socket.notAfter = notAfter
	defer func() { c.socket.notAfter = time.Time{} }()
	c.data = appendData(c.data[:0], message)
	// A write that fails has not completed the final dot, so the relay has certainly not taken the mail.
	if _, err := c.conn.Write(c.data); err != nil {
		return stepData, "", err
	}
	if err := c.allow(c.opts.ReplyTimeout); err != nil {
		return stepDot, "", err
	}
	reply, err := c.hear(250)
	return stepDot, reply, err
}

// Usable reports whether the connection is still open, as far as is known.
func (c *Conn) Usable() bool { return !c.closed.Load() }

// Close says QUIT, waits a second at most, and closes the connection. It may be repeated.
func (c *Conn) Close() {
	if c.allow(quitTimeout) == nil {
		_, _ = c.ask("QUIT", 221) // Every mail already has its result.
	}
	c.abort()
}

func (c *Conn) abort() {
	c.closed.Store(true)
	_ = c.socket.Close()
}

// socket is the connection below TLS and all buffers. It is the last place where a late mail can be stopped.
type socket struct {
	net.Conn
	notAfter time.Time
}

func (w *socket) Write(p []byte) (int, error) {
	if passed(w.notAfter) {
		return 0, errTooLate
	}
	if !w.notAfter.IsZero() {
		// A write that blocks must not complete late either.
		defer time.AfterFunc(time.Until(w.notAfter), func() { _ = w.SetWriteDeadline(time.Now()) }).Stop()
	}
	return w.Conn.Write(p)
}

// passed checks the wall clock too, because the monotonic clock stops while a machine is suspended.
func passed(limit time.Time) bool {
	now := time.Now()
	return !limit.IsZero() && (now.After(limit) || now.Round(0).After(limit))
}
