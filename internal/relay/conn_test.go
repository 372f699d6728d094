package relay

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
)

const (
	from = "scout@example.com"
	to   = "Ta..ro.@docomo.ne.jp"
	// brief is long enough for the steps that are meant to succeed, on a loaded machine too.
	brief = time.Second
)

var letter = []byte("Subject: hello\r\n\r\n.\r\n..dots\r\n")

func dial(t *testing.T, server *relaytest.Server, opts Options) *Conn {
	t.Helper()
	opts.RootCAs = server.CA()
	r, err := New(server.URL(), opts)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := r.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

// once starts a server that misbehaves the first time that it reaches a step.
func once(t *testing.T, at relaytest.Step, act func() relaytest.Action) *relaytest.Server {
	t.Helper()
	var done atomic.Bool
	return relaytest.Start(t, relaytest.Options{Script: func(step relaytest.Step, _ string) relaytest.Action {
		if step != at || done.Swap(true) {
			return relaytest.Action{}
		}
		return act()
	}})
}

func verdict(r Result) Result {
	r.Code, r.Reason, r.Cause = 0, "", ""
	return r
}

var (
	accepted  = Result{Outcome: Accepted}
	deferred  = Result{Outcome: Deferred}
	throttled = Result{Outcome: Deferred, Throttled: true}
	rejected  = Result{Outcome: Rejected}
	dead      = Result{Outcome: Rejected, MailboxDead: true}
	ourFault  = Result{Outcome: SenderFault}
	ambiguous = Result{Outcome: SenderFault, Ambiguous: true}
	unknown   = Result{Outcome: Unknown}
)

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		at    relaytest.Step
		reply string
		want  Result
	}{
		{relaytest.Mail, "451 4.3.0 Try later", throttled},
		{relaytest.Mail, "550 5.1.1 User unknown", ourFault},
		{relaytest.Rcpt, "450 4.2.0 Greylisted", deferred},
		{relaytest.Rcpt, "421 4.7.0 Too many connections", throttled},
		{relaytest.Rcpt, "550 5.1.1 <" + to + ">: Recipient address rejected", dead},
		{relaytest.Rcpt, "550 Unknown user ta..ro.@DOCOMO.ne.jp", dead},
		{relaytest.Rcpt, "550 ta..ro.... User unknown", dead},
		{relaytest.Rcpt, "550-5.2.1 The account that you tried to reach\r\n550 5.2.1 is disabled", dead},
		{relaytest.Rcpt, "550 5.2.1 The user is receiving mail too quickly", rejected},
		{relaytest.Rcpt, "552 5.2.2 Mailbox full", rejected},
		{relaytest.Rcpt, "550 Mailbox unavailable", Result{Outcome: Rejected, NoRoute: true}},
		{relaytest.Rcpt, "550 5.1.1 Blocked as spam", rejected},
		{relaytest.Rcpt, "530 5.7.0 Authentication required", ourFault},
		{relaytest.Rcpt, "553 5.1.8 Domain not found", ourFault},
		{relaytest.Rcpt, "550 5.1.0 <" + from + ">: Sender address rejected: User unknown", ambiguous},
		{relaytest.Rcpt, "550 5.7.1 Refused", ambiguous},
		{relaytest.Rcpt, "550 Relaying denied", ambiguous},
		{relaytest.Rcpt, "554 Transaction failed", ambiguous},
		{relaytest.Data, "451 4.3.0 Queue file error", deferred},
		{relaytest.Data, "550 5.4.5 Daily limit exceeded", ambiguous},
		{relaytest.EndOfData, "251 Will forward", accepted},
		{relaytest.EndOfData, "451 4.3.0 Try later", deferred},
		{relaytest.EndOfData, "454 Throttling failure: Maximum sending rate exceeded", throttled},
		{relaytest.EndOfData, "554 Message rejected: Email address is not verified", ambiguous},
		{relaytest.EndOfData, "550 Your account is disabled", ambiguous},
		{relaytest.EndOfData, "550 5.1.1 No such user", dead},
		{relaytest.EndOfData, "550 Unknown user " + to, rejected},
		{relaytest.EndOfData, "250 Ok 0100-abcdef-000000", Result{Outcome: Accepted, RelayID: "0100-abcdef-000000"}},
		{relaytest.EndOfData, "250 2.0.0 Ok: queued as 4F2A91C0DE", accepted},
	} {
		t.Run(c.reply, func(t *testing.T) {
			server := once(t, c.at, func() relaytest.Action { return relaytest.Action{Reply: c.reply} })
			conn := dial(t, server, Options{})
			got := conn.Send(t.Context(), time.Time{}, from, to, letter)
			if verdict(got) != c.want || fmt.Sprint(got.Code) != c.reply[:3] ||
				(server.Total() == 1) != (c.want.Outcome == Accepted) {
				t.Fatalf("got %+v with %d taken, want %+v", got, server.Total(), c.want)
			}
			if c.want.Outcome != Accepted && !strings.Contains(got.Reason, c.reply[:3]) ||
				strings.Contains(strings.ToLower(got.Reason), "ta..ro") {
				t.Errorf("reason = %q", got.Reason)
			}
			if conn.Usable() != (got.Code != 421) {
				t.Fatalf("usable = %v", conn.Usable())
			}
			if c.want != accepted && conn.Usable() &&
				conn.Send(t.Context(), time.Time{}, from, to, letter).Outcome != Accepted {
				t.Error("the refusal spoiled the next mail")
			}
		})
	}
}

func TestReasonIsOneShortLine(t *testing.T) {
	server := once(t, relaytest.Rcpt, func() relaytest.Action {
		return relaytest.Action{Reply: "550-5.1.1 <" + to + "> is\r\n550 5.1.1 gone " + strings.Repeat("長", 200)}
	})
	got := dial(t, server, Options{}).Send(t.Context(), time.Time{}, from, to, letter).Reason
	if want := "RCPT TO: 550 5.1.1 <[address]> is gone " + strings.Repeat("長", 70); got != want {
		t.Errorf("reason = %q", got)
	}
}

func TestSilenceIsUnknownOnlyAfterTheDot(t *testing.T) {
	for at, want := range map[relaytest.Step]Result{
		relaytest.Mail: deferred, relaytest.Rcpt: deferred, relaytest.Data: deferred, relaytest.EndOfData: unknown,
	} {
		for _, how := range []string{"dropped", "timed out", "cancelled"} {
			t.Run(fmt.Sprint(how, " at step ", at), func(t *testing.T) {
				t.Parallel()
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				server := once(t, at, func() relaytest.Action {
					if how == "cancelled" {
						cancel()
					}
					return relaytest.Action{Take: true, Drop: how == "dropped", Hang: how != "dropped"}
				})
				opts := Options{CommandTimeout: time.Hour, ReplyTimeout: time.Hour}
				if how == "timed out" {
					opts = Options{CommandTimeout: brief, ReplyTimeout: brief}
				}
				conn := dial(t, server, opts)
				got := conn.Send(ctx, time.Time{}, from, to, letter)
				if verdict(got) != want || conn.Usable() || how != "dropped" && !strings.Contains(got.Reason, how) {
					t.Errorf("got %+v, usable %v", got, conn.Usable())
				}
				server.Close()
				if want == deferred && server.Total() != 0 {
					t.Error("a deferred mail was taken")
				}
			})
		}
	}
}

func TestBodyWriteHasADeadline(t *testing.T) {
	t.Parallel()
	server := once(t, relaytest.Data, func() relaytest.Action { return relaytest.Action{Deaf: true} })
	larger := bytes.Repeat([]byte("more than the sockets' buffers hold\r\n"), 1<<20)
	got := dial(t, server, Options{CommandTimeout: brief}).Send(t.Context(), time.Time{}, from, to, larger)
	if verdict(got) != deferred || got.Reason != "DATA: timed out" {
		t.Errorf("got %+v", got)
	}
}

func TestNoFinalDotAfterTheLimit(t *testing.T) {
	for _, security := range []relaytest.Security{relaytest.PlainText, relaytest.StartTLS} {
		t.Run(fmt.Sprint(security), func(t *testing.T) {
			t.Parallel()
			late := make(chan struct{})
			script := func(step relaytest.Step, recipient string) relaytest.Action {
				if step == relaytest.Data && recipient == to {
					return relaytest.Action{Wait: late}
				}
				return relaytest.Action{}
			}
			server := relaytest.Start(t, relaytest.Options{Security: security, Script: script})
			conn := dial(t, server, Options{})
			if got := conn.Send(t.Context(), time.Now().Add(time.Hour), from, from, letter); got.Outcome != Accepted {
				t.Fatalf("in time: %+v", got)
			}
			limit := time.Now().Add(brief / 4)
			time.AfterFunc(brief/2, func() { close(late) })
			got := conn.Send(t.Context(), limit, from, to, letter)
			conn.Close()
			server.Close()
			if verdict(got) != deferred || server.Counts()[to] != 0 {
				t.Errorf("got %+v, and %d were taken", got, server.Counts()[to])
			}
		})
	}
}

func TestBadAddressesNeverReachTheRelay(t *testing.T) {
	server := relaytest.Start(t, relaytest.Options{})
	conn := dial(t, server, Options{})
	badTo := conn.Send(t.Context(), time.Time{}, from, "a@example.com> X", letter)
	badFrom := conn.Send(t.Context(), time.Time{}, "", to, letter)
	if verdict(badTo) != rejected || verdict(badFrom) != ourFault || !conn.Usable() {
		t.Errorf("got %+v and %+v", badTo, badFrom)
	}
}

func TestAnIdleConnectionThatWasDroppedDefersItsMail(t *testing.T) {
	server := relaytest.Start(t, relaytest.Options{})
	conn := dial(t, server, Options{})
	server.DropAll()
	if got := conn.Send(t.Context(), time.Time{}, from, to, letter); verdict(got) != deferred || conn.Usable() {
		t.Errorf("got %+v", got)
	}
}
