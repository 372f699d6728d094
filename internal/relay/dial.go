package relay

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/textproto"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// dialError is the error that Dial returns. Its Outcome is Deferred or SenderFault.
type dialError struct{ Result }

func (e *dialError) Error() string { return e.Reason }

// DialResult returns what an error from Dial means for the mail that was waiting on it.
func DialResult(err error) Result {
	if dial, ok := errors.AsType[*dialError](err); ok {
		return dial.Result
	}
	return Result{Outcome: Deferred, Throttled: true, Reason: err.Error()}
}

// setupError is a mismatch between our settings and the relay, which waiting will not cure.
type setupError string

func (e setupError) Error() string { return string(e) }

// Dial connects, secures the connection and logs in. The Conn outlives ctx.
func (r *Relay) Dial(ctx context.Context) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, r.opts.DialTimeout)
	defer cancel()
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", r.addr)
	if err != nil {
		return nil, &dialError{classify(ctx, stepConnect, err, "")}
	}
	c := &Conn{socket: &socket{Conn: raw}, opts: r.opts, acceptedAt: &r.acceptedAt}
	stop := context.AfterFunc(ctx, c.abort)
	at, err := r.handshake(ctx, c)
	if !stop() && err == nil {
		err = ctx.Err()
	}
	if err != nil {
		c.abort()
		return nil, &dialError{classify(ctx, at, err, "")}
	}
	return c, nil
}

func (r *Relay) handshake(ctx context.Context, c *Conn) (step, error) {
	var transport net.Conn = c.socket
	if r.security == implicitTLS {
		secured := tls.Client(c.socket, r.tls)
		if err := secured.HandshakeContext(ctx); err != nil {
			return stepTLS, err
		}
		transport = secured
	}
	if err := c.hello(transport); err != nil {
		return stepConnect, err
	}
	offered, _ := c.client.Extension("STARTTLS")
	if r.security == startTLS && !offered {
		return stepTLS, setupError("the relay does not offer STARTTLS, which smtp:// requires")
	}
	if offered && (r.security == startTLS || r.security == startTLSIfOffered) {
		if err := c.startTLS(ctx, r.tls); err != nil {
			return stepTLS, err
		}
	}
	switch {
	case r.user == "":
		return stepConnect, nil
	case c.client.SupportsAuth(sasl.Plain):
		return stepAuth, c.client.Auth(sasl.NewPlainClient("", r.user, r.password))
	case c.client.SupportsAuth(sasl.Login):
		return stepAuth, c.client.Auth(&login{r.user, r.password})
	}
	return stepAuth, setupError("the URL has a password, but the relay offers neither AUTH PLAIN nor AUTH LOGIN")
}

func (c *Conn) hello(transport net.Conn) error {
	c.client = smtp.NewClient(transport)
	c.client.CommandTimeout = c.opts.CommandTimeout
	c.client.SubmissionTimeout = c.opts.ReplyTimeout
	return c.client.Hello(c.opts.HelloName)
}

// startTLS stands in for go-smtp's, which always says "EHLO localhost" first. Some relays refuse that name.
func (c *Conn) startTLS(ctx context.Context, config *tls.Config) error {
	text := textproto.NewConn(c.socket)
	if err := text.PrintfLine("STARTTLS"); err != nil {
		return err
	}
	if _, _, err := text.ReadResponse(220); err != nil {
		if reply, ok := errors.AsType[*textproto.Error](err); ok {
			return &smtp.SMTPError{Code: reply.Code, Message: reply.Msg}
		}
		return err
	}
	secured := tls.Client(c.socket, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		return err
	}
	return c.hello(greeted{secured, io.MultiReader(strings.NewReader("220 ready\r\n"), secured)})
}

// greeted supplies the greeting that a new client expects and a relay does not repeat after STARTTLS.
type greeted struct {
	net.Conn
	input io.Reader
}

func (g greeted) Read(p []byte) (int, error) { return g.input.Read(p) }

// login answers AUTH LOGIN's prompts in order. go-sasl's client insists on one wording
// of the prompt and on an initial response, and relays differ in both.
type login []string

func (*login) Start() (string, []byte, error) { return sasl.Login, nil, nil }

func (l *login) Next([]byte) ([]byte, error) {
	if len(*l) == 0 {
		return nil, setupError("the relay asks for more than a user and a password")
	}
	answer := (*l)[0]
	*l = (*l)[1:]
	return []byte(answer), nil
}
