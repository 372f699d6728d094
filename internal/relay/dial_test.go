package relay

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
)

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"smtp://me:secret@mail.example.com":       "smtp://me@mail.example.com:587",
		"SMTPS://mail.example.com/":               "smtps://mail.example.com:465",
		"smtp://[::1]":                            "smtp://[::1]:25",
		"smtp+insecure://relay:1025":              "smtp+insecure://relay:1025",
		"smtp+insecure://me:secret@relay":         "password in plain text",
		"smtp://me:secret/x@mail.example.com":     "percent-encoded",
		"smtp://me:1#secret@mail.example.com":     "percent-encoded",
		"smtp://secret@mail.example.com":          "both a user and a password",
		"mail.example.com:25":                     "must look like",
		"https://me:secret@mail.example.com":      "must start with",
		"smtp://me:secret@mail.example.com:99999": "port",
	} {
		var got string
		if r, err := New(url, Options{}); err != nil {
			got = err.Error()
		} else {
			got = r.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestOneConnectionCarriesManyMailsIntact(t *testing.T) {
	for name, opts := range map[string]relaytest.Options{
		"plain":              {},
		"STARTTLS and PLAIN": {Security: relaytest.StartTLS, User: "me@example.com", Password: "p/ss#"},
		"TLS and LOGIN":      {Security: relaytest.ImplicitTLS, User: "me", Password: "pass", LoginOnly: true},
	} {
		server := relaytest.Start(t, opts)
		conn := dial(t, server, Options{})
		for range 3 {
			if got := conn.Send(t.Context(), time.Time{}, from, to, letter); got.Outcome != Accepted {
				t.Fatalf("%s: %+v", name, got)
			}
		}
		last := server.Messages()[2]
		if server.Dials() != 1 || server.Peak() != 1 || last.From != from || last.To != to ||
			!bytes.Equal(last.Data, letter) {
			t.Errorf("%s: %d connections, last mail %q", name, server.Dials(), last)
		}
	}
}

func TestDialFailures(t *testing.T) {
	greet := func(action relaytest.Action) relaytest.Options {
		return relaytest.Options{Script: func(relaytest.Step, string) relaytest.Action { return action }}
	}
	secured := relaytest.Options{Security: relaytest.StartTLS, User: "me", Password: "secret"}
	for _, c := range []struct {
		reason string
		server relaytest.Options
		url    string
		trust  bool
		want   Result
	}{
		{"421", greet(relaytest.Action{Reply: "421 Busy"}), "smtp://127.0.0.1", false, throttled},
		{"closed", greet(relaytest.Action{Drop: true}), "smtp://127.0.0.1", false, throttled},
		{"timed out", greet(relaytest.Action{Hang: true}), "smtp://127.0.0.1", false, throttled},
		{"554", greet(relaytest.Action{Reply: "554 Not for you"}), "smtp://127.0.0.1", false, ourFault},
		{"535 5.7.8", secured, "smtp://me:wrong@127.0.0.1", true, ourFault},
		{"unknown authority", secured, "smtp://127.0.0.1", false, ourFault},
		{"unknown authority", relaytest.Options{Security: relaytest.ImplicitTLS}, "smtps://127.0.0.1", false, ourFault},
		{"mail.example.com", secured, "smtp://mail.example.com", true, ourFault},
		{"does not offer STARTTLS", relaytest.Options{}, "smtp://mail.example.com", false, ourFault},
		{"does not speak TLS", relaytest.Options{}, "smtps://127.0.0.1", false, ourFault},
		{"neither AUTH", relaytest.Options{}, "smtp://me:secret@127.0.0.1", false, ourFault},
	} {
		t.Run(c.reason, func(t *testing.T) {
			t.Parallel()
			server := relaytest.Start(t, c.server)
			var opts Options
			if c.trust {
				opts.RootCAs = server.CA()
			}
			if c.reason == "timed out" {
				opts.DialTimeout = brief / 10
			}
			r, err := New(c.url, opts)
			if err != nil {
				t.Fatal(err)
			}
			r.addr = server.Addr() // whatever host the URL names, only the test's server is dialled
			if _, err = r.Dial(t.Context()); err == nil {
				t.Fatal("Dial succeeded")
			}
			if got := DialResult(err); verdict(got) != c.want || !strings.Contains(got.Reason, c.reason) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}
