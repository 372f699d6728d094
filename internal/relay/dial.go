package relay

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"net"
	"slices"
	"strings"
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
	c.session = newSession(c.socket)
	if r.security == implicitTLS {
		if err := c.secure(ctx, r.tls); err != nil {
			return stepTLS, err
		}
	}
	if _, err := c.hear(220); err != nil {
		return stepConnect, err
	}
	if err := c.hello(); err != nil {
		return stepConnect, err
	}
	if r.security == startTLS && !c.offers.startTLS {
		return stepTLS, setupError("the relay does not offer STARTTLS, which smtp:// requires")
	}
	if c.offers.startTLS && (r.security == startTLS || r.security == startTLSIfOffered) {
		if err := c.startTLS(ctx, r.tls); err != nil {
			return stepTLS, err
		}
	}
	if r.user == "" {
		return stepConnect, nil
	}
	return stepAuth, c.logIn(r.user, r.password)
}

// offers are the extensions that a relay names in its reply to EHLO.
type offers struct {
	startTLS, pipelining, authPlain, authLogin bool
}

func (c *Conn) hello() error {
	c.offers = offers{}
	reply, err := c.ask("EHLO "+c.opts.HelloName, 250)
	if refused, ok := errors.AsType[*refusal](err); ok && (refused.code == 500 || refused.code == 502) {
		_, err = c.ask("HELO "+c.opts.HelloName, 250)
	}
	// The first line is the relay's name.
	for _, line := range strings.Split(strings.ToUpper(reply), "\n")[1:] {
		switch name, parameters, _ := strings.Cut(strings.TrimSpace(line), " "); name {
		case "STARTTLS":
			c.offers.startTLS = true
		case "PIPELINING":
			c.offers.pipelining = true
		case "AUTH":
			c.offers.authPlain = slices.Contains(strings.Fields(parameters), "PLAIN")
			c.offers.authLogin = slices.Contains(strings.Fields(parameters), "LOGIN")
		}
	}
	return err
}

func (c *Conn) startTLS(ctx context.Context, config *tls.Config) error {
	if _, err := c.ask("STARTTLS", 220); err != nil {
		return err
	}
	if err := c.secure(ctx, config); err != nil {
		return err
	}
	return c.hello()
}

// secure starts a new session, so that nothing that came before TLS can pass for a reply within it.
func (c *Conn) secure(ctx context.Context, config *tls.Config) error {
	secured := tls.Client(c.socket, config)
	c.session = newSession(secured)
	return secured.HandshakeContext(ctx)
}

func (c *Conn) logIn(user, password string) error {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	switch {
	case c.offers.authPlain:
		_, err := c.ask("AUTH PLAIN "+encode("\x00"+user+"\x00"+password), 235)
		return err
	case !c.offers.authLogin:
		return setupError("the URL has a password, but the relay offers neither AUTH PLAIN nor AUTH LOGIN")
	}
	// Relays word their prompts differently, so the answers go by their order.
	for _, answer := range []string{"AUTH LOGIN", encode(user)} {
		if _, err := c.ask(answer, 334); err != nil {
			return err
		}
	}
	_, err := c.ask(encode(password), 235)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.code == 334 {
		return setupError("the relay asks for more than a user and a password")
	}
	return err
}
