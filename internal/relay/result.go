package relay

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/textproto"
	"regexp"
	"strings"
	"unicode"

	"scoutmail/internal/bounce"
)

// Outcome is what became of one mail.
type Outcome string

const (
	// Accepted means that the relay took the mail.
	Accepted Outcome = "accepted"
	// Deferred means that the relay certainly did not take the mail, and may later.
	Deferred Outcome = "deferred"
	// Rejected means a permanent refusal that concerns this recipient only.
	Rejected Outcome = "rejected"
	// SenderFault means that the mail was not taken because of our login, TLS, address or standing.
	SenderFault Outcome = "sender fault"
	// Unknown means that the final dot may have been written and no reply came.
	Unknown Outcome = "unknown"
)

// Result is an Outcome and its details.
type Result struct {
	Outcome Outcome
	// Throttled marks a Deferred that concerns the whole relay: 421, 454, a 4xx before the
	// recipient was named, or a failure to connect.
	Throttled bool
	// MailboxDead marks a Rejected whose reply says that the mailbox does not exist.
	MailboxDead bool
	// NoRoute marks a Rejected that a relay with broken routing may give to anyone: 5.4.x, or one with no cause.
	NoRoute bool
	// Ambiguous marks a SenderFault that this one recipient or message may have caused.
	// It is a reason to pause only when it repeats.
	Ambiguous bool
	// Cause is that of a Rejected that the relay replied to.
	Cause bounce.Cause
	// RelayID is the id that the relay gave an Accepted mail in place of its Message-ID, if any.
	RelayID string
	// Code is the SMTP reply code, or 0 if there was no reply.
	Code int
	// Reason is one line of at most 250 bytes with no address in it. It is empty for Accepted.
	Reason string
}

type step string

const (
	stepConnect step = "connect"
	stepTLS     step = "TLS"
	stepAuth    step = "AUTH"
	stepMail    step = "MAIL FROM"
	stepRcpt    step = "RCPT TO"
	stepData    step = "DATA"
	stepDot     step = "end of DATA"
)

func (s step) dialing() bool { return s == stepConnect || s == stepTLS || s == stepAuth }

const (
	codeClosing    = 421
	codeThrottled  = 454
	maxReasonBytes = 250
)

func classify(ctx context.Context, at step, err error, to string) Result {
	reply, ok := errors.AsType[*refusal](err)
	if !ok {
		result := classifySilence(at, err)
		result.Reason = reason(at, describe(ctx, err), to)
		return result
	}
	result := classifyReply(at, reply.code, reply.status, reply.text)
	result.Code = reply.code
	if result.Outcome != Accepted {
		result.Reason = reason(at, reply.Error(), to)
	}
	return result
}

func classifySilence(at step, err error) Result {
	_, setup := errors.AsType[setupError](err)
	_, notSMTP := errors.AsType[textproto.ProtocolError](err)
	switch {
	case at == stepDot:
		return Result{Outcome: Unknown}
	case setup, notSMTP && at.dialing(), at == stepTLS && !interrupted(err):
		return Result{Outcome: SenderFault}
	}
	return Result{Outcome: Deferred, Throttled: at.dialing()}
}

// interrupted tells a TLS handshake that was cut off from one that either side refused.
func interrupted(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" && op.Op != "local error"
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func classifyReply(at step, code int, status, text string) Result {
	beforeRecipient := at.dialing() || at == stepMail
	switch {
	case code/100 == 2 && at == stepDot:
		return Result{Outcome: Accepted}
	case code/100 != 4 && code/100 != 5 && at == stepDot:
		return Result{Outcome: Unknown}
	case code/100 != 5:
		return Result{Outcome: Deferred, Throttled: beforeRecipient || code == codeClosing || code == codeThrottled}
	case beforeRecipient, code/10 == 53, status == "5.1.7", status == "5.1.8":
		return Result{Outcome: SenderFault}
	}
	cause := bounce.Classify(bounce.Failure{Status: status, Text: text, AfterData: at == stepDot})
	under := func(subject string) bool { return strings.HasPrefix(status, subject) }
	aboutUs := cause == bounce.Policy || cause == bounce.RateLimited
	rejected := Result{Outcome: Rejected, Cause: cause}
	switch {
	case cause == bounce.SenderRefused:
	case cause == bounce.NoRoute:
		rejected.NoRoute = true
		return rejected
	case cause.Dead():
		rejected.MailboxDead = true
		return rejected
	case cause == bounce.MailboxFull, cause == bounce.Filtered, cause == bounce.MailboxSuspended && at == stepRcpt,
		under("5.1."), under("5.2."):
		return rejected
	case aboutUs:
	case under("5.4."), at == stepRcpt && code >= 550 && code <= 553:
		rejected.NoRoute = true
		return rejected
	}
	return Result{Outcome: SenderFault, Ambiguous: true}
}

func describe(ctx context.Context, err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	network, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return "cancelled"
	case ctx.Err() != nil, network != nil && network.Timeout():
		return "timed out"
	case errors.Is(err, io.EOF):
		return "the relay closed the connection"
	case untrusted:
		return err.Error() + "; give the relay's CA certificate, or use smtp+insecure:// on a trusted network"
	case notTLS:
		return "the relay does not speak TLS on this port; try smtp:// for STARTTLS"
	}
	return err.Error()
}

var anyAddress = regexp.MustCompile(`[^\s<>]+@[^\s<>]+`)

// reason makes a relay's words fit for a log. Relays repeat the address whole, rewritten, or as its bare name.
func reason(at step, text, to string) string {
	text = anyAddress.ReplaceAllString(text, "[address]")
	if local, _, _ := strings.Cut(to, "@"); local != "" {
		name := regexp.MustCompile(`(?i)(^|[\s<"'(:])` + regexp.QuoteMeta(local) + `(\.*(?:$|[\s>"'),:;]))`)
		text = name.ReplaceAllString(text, "${1}[address]${2}")
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' })
	line := string(at) + ": " + strings.Join(words, " ")
	return strings.ToValidUTF8(line[:min(len(line), maxReasonBytes)], "")
}
