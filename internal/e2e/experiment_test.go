package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
)

func TestAHoldOutFromStartToReport(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 2, relaytest.Options{})
	s.worker()
	s.fails(2, "it can change min_fit", "experiment", "start", "quiet", "--set", "send_rate=1")
	s.ok("experiment", "start", "quiet", "--share", "99.99%", "--hold-out")
	s.ok("mail", "--slot", "morning")
	require.Zero(t, server.Total())
	require.Contains(t, s.ok("explain", "c0", "j0"), "Mail: held_out")

	s.importText("outcomes", "candidate_id,job_id,kind,at\nc0,j0,apply,"+time.Now().Format(time.RFC3339)+"\n")
	s.ok("experiment", "stop", "quiet")
	report := s.ok("experiment", "report", "quiet", "--json")
	require.Contains(t, report, `"per_100_people": 50`)
	require.Contains(t, report, `"verdict": "too_early"`)
	require.Contains(t, s.ok("export", "audit"), "stop-experiment")

	s.ok("forget", "c0")
	require.NotContains(t, s.ok("experiment", "report", "quiet", "--json"), `"people": 2`)
	_, _, console := s.serve()
	o := s.signIn(console)
	o.sees("/results", "quiet", "Stopped")
	o.sees("/experiment?name=quiet", "Too early to tell")
}
