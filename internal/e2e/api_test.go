package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
)

// withToken makes a request with a bearer token, and returns the reply's body. It is a POST if it has a body.
func withToken(t testing.TB, status int, token, url, body string) string {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	reply, err := http.DefaultClient.Do(request)
	must(t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(t, err)
	require.Equal(t, status, reply.StatusCode, "%s: %s", url, text)
	return string(text)
}

// followAPIManual runs the shell examples of the API's page as one script, and returns what they print.
func (s *site) followAPIManual(console string) string {
	const usualAddress = "http://127.0.0.1:8080"
	page := readFromRoot(s.t, "docs/api.md")
	require.Contains(s.t, page, usualAddress)
	return s.follow(strings.ReplaceAll(page, usualAddress, console))
}

func TestASiteUsesTheAPI(t *testing.T) {
	t.Parallel()
	var relayUp atomic.Bool
	s, relay := mailSite(t, 2, relaytest.Options{Script: func(step relaytest.Step, _ string) relaytest.Action {
		if step == relaytest.Connect && !relayUp.Load() {
			return relaytest.Action{Reply: "421 Not now"}
		}
		return relaytest.Action{}
	}})
	s.worker()
	_, _, console := s.serve()
	printed := s.followAPIManual(console)
	require.Contains(t, printed, `"jobs":[{"rank":1,"job_id":"j100"`)
	require.Contains(t, printed, "Revoked dashboard.")
	require.Contains(t, s.ok("export", "audit"), "revoke-token")

	token, api := s.ok("token", "create", "second"), console+"/api/v1"
	require.Regexp(t, `^scoutmail_\w+\n$`, token)
	var stored int
	must(t, s.sql().Get(&stored, `SELECT COUNT(*) FROM api_tokens WHERE hash = UNHEX(SHA2(?, 256))`,
		strings.TrimSpace(token)))
	require.Equal(t, 1, stored)

	// The cookie gives no access to the API, and the token none to the console.
	o := s.signIn(console)
	o.ask(http.StatusUnauthorized, http.MethodGet, "/api/v1/runs", nil)
	withToken(t, http.StatusUnauthorized, token, console+"/audit", "")

	o.sees("/job?id=j100&try=1&try_scout_keywords=SQL", "1 would match")
	o.sees("/job?id=j100&try=1&try_scout_keywords=", "3 would match")
	o.sees("/job?id=j100&try=1&try_scout_min_years=plenty", "”: this is not a length of experience")

	// The slot is planned and waits for its relay, so only the claim can see the opt-out.
	mail := s.start("mail", "--slot", "morning")
	mail.awaitStderr(t, "the slot waits for its relay", "421 Not now")
	withToken(t, http.StatusOK, token, api+"/records/optouts", `[{"candidate_id": "c0"}]`)
	relayUp.Store(true)
	mail.exits(0)
	require.Equal(t, 2, relay.Total())
	require.NotContains(t, fmt.Sprint(relay.Counts()), "c0@")
	require.Contains(t, withToken(t, http.StatusOK, token, api+"/slots", ""), `"sent":2,"suppressed":1`)
	require.Contains(t, withToken(t, http.StatusOK, token, api+"/results?by=job", ""), `{"key":"j100","scouts":1,`)
}
