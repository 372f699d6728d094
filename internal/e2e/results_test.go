package e2e

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
)

func TestResultsOfTrackedMail(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 2, relaytest.Options{},
		"SCOUTMAIL_TRACK_CLICKS=true", "SCOUTMAIL_JOB_LINK=https://site.example/s/{{.ScoutID}}")
	s.worker()
	s.ok("mail", "--slot", "morning")
	_, public, console := s.serve()

	link := regexp.MustCompile(`/c/[\w-]+`).FindString(japaneseText(t, server.Messages()[0].Data))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, public+link, nil)
	must(t, err)
	reply, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	must(t, reply.Body.Close())
	scoutID, redirected := strings.CutPrefix(reply.Header.Get("Location"), "https://site.example/s/")
	require.True(t, redirected, reply.Status)

	now := time.Now().Format(time.RFC3339)
	s.importText("outcomes", "scout_id,candidate_id,job_id,kind,at\n"+
		scoutID+",,,apply,"+now+"\n,c0,elsewhere,click,"+now+"\n")
	require.Equal(t, "place,scouts,clicks,replies,applications\n1,2,0,0,1\n2,2,0,0,0\n3,2,0,0,0\n",
		s.ok("export", "results", "--by", "place"))
	s.fails(2, "--by must be one of", "export", "results", "--by", "candidate")

	o := s.signIn(console)
	o.sees("/results", "Applications 1 16.67%", "in no total: 1")
	o.sees("/results?company=nobody", "No scouts were mailed")
	o.sees("/results.csv?by=slot", "morning,6,0,0,1,0,2,0,0,0")
	o.ask(http.StatusBadRequest, http.MethodGet, "/results?from=2026-04-02&to=2026-04-01", nil)
}

// wantResultsOf checks that the results have as many scouts as some rows, and that there are any.
func (s *site) wantResultsOf(rows string) {
	var want, got int
	must(s.t, s.sql().Get(&want, `SELECT COUNT(*) FROM `+rows))
	for _, row := range s.export("results", "--by", "company") {
		scouts, _ := strconv.Atoi(row[1]) // A header counts as 0.
		got += scouts
	}
	require.NotZero(s.t, want)
	require.Equal(s.t, want, got)
}
