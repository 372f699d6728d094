package relay

import (
	"context"
	"crypto/tls"
	"net"
	"net/textproto"
	"time"
)

// acceptedLately is how long an accepted mail shows that the relay is up.
const acceptedLately = 5 * time.Second

// Check reports whether the relay gives any greeting. It does not log in, since repeating a wrong password could
// lock the account. While mail is being accepted it opens no connection, since the relay may limit their number.
func (r *Relay) Check(ctx context.Context) error {
	if time.Since(time.Unix(r.acceptedAt.Load(), 0)) < acceptedLately {
		return nil
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	deadline, _ := ctx.Deadline()
	if err := conn.SetDeadline(deadline); err != nil {
		return err
	}
	text := textproto.NewConn(conn)
	if r.security == implicitTLS {
		text = textproto.NewConn(tls.Client(conn, r.tls))
	}
	if _, _, err := text.ReadResponse(0); err != nil {
		return err
	}
	_ = text.PrintfLine("QUIT") // The greeting was the answer.
	return nil
}
