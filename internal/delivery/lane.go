package delivery

import (
	"context"
	"time"

	"scoutmail/internal/relay"
)

// lane is one connection and the one mail that it may hold. While it is busy, its goroutine owns conn,
// result, buffer and unrendered.
type lane struct {
	queuedMail
	conn *relay.Conn
	// claim is nil until the mail is claimed, which happens only once the connection is open.
	claim     *Claim
	result    relay.Result
	rendering *rendering
	// buffer is a message that has gone, whose memory the next can use.
	buffer []byte
	// unrendered reports that the result is a failure to render the mail.
	unrendered bool

	busy              bool
	usedAt, restUntil time.Time
}

func (l *lane) connected() bool { return l.conn != nil && l.conn.Usable() }

// release gives up the lane's mail. A mail that is still pending comes back with the next load of the queue.
func (l *lane) release() {
	l.domain.held--
	l.rendering = nil
	l.queuedMail, l.claim, l.unrendered, l.usedAt = queuedMail{}, nil, false, time.Now()
}

// start runs a lane's work in the background.
func (p *pass) start(l *lane, work func()) {
	l.busy = true
	p.busy++
	go func() {
		work()
		p.returned <- l
	}()
}

func (p *pass) dial(ctx context.Context, l *lane) {
	var err error
	if l.conn, err = p.opts.Relay.Dial(ctx); err != nil {
		l.result = relay.DialResult(err)
	}
}

func (p *pass) send(ctx context.Context, l *lane, notAfter time.Time) {
	message, err := l.rendering.message()
	if err != nil {
		l.result = relay.Result{Outcome: relay.Rejected, Reason: err.Error()}
		l.unrendered = true
		return
	}
	from := p.composerOf(l.claim.Arm).ReturnAddress(p.slot, l.candidate)
	l.result, l.buffer = l.conn.Send(ctx, notAfter, from, l.claim.Candidate.Email, message), message
}
