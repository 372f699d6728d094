package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/explain"
	"scoutmail/internal/relay/relaytest"
)

func TestAJobImportedAtNoonReachesOnlyWhoIsDue(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 0, relaytest.Options{}, "SCOUTMAIL_PACING=adaptive",
		"SCOUTMAIL_SLOTS=morning=08:00,noon=12:00,evening=18:00,night=20:00")
	s.worker()
	s.importRows("candidates", "id,email,consented_at,title,last_active_at",
		"keen,keen@a.example,2020-01-01,Nurse,"+time.Now().Format(time.RFC3339),
		"idle,idle@a.example,2020-01-01,Nurse,2020-01-01")
	s.ok("mail", "--slot", "morning")
	require.Equal(t, 2, server.Total())

	first := s.currentRun().ID
	s.importRows("outcomes", "candidate_id,job_id,kind,at", "keen,j4,dismiss,2020-01-02")
	s.ok("support", "block", "--candidate", "idle", "--company", "co3")
	require.Contains(t, s.ok("mail", "--slot", "noon"), "Not due: 2.")
	require.Equal(t, first, s.currentRun().ID, "mail, an outcome and a block call for no match")
	s.wantDecision("keen j4", explain.Dismissed, "dismissed")

	s.importRows("jobs", "id,company_id,title", "new,clinic,Nurse")
	s.ok("mail", "--slot", "evening")
	require.Equal(t, map[string]int{"keen@a.example": 2, "idle@a.example": 1}, server.Counts())
	s.wantDecision("keen new", "sent", "evening")
	s.wantDecision("keen j4", explain.Dismissed, "dismissed")
	s.wantDecision("idle new", explain.NotDue, "not been active")
	shortlists := s.ok("export", "shortlists")
	require.Regexp(t, `(?m)^idle,\d,j4,`, shortlists)
	require.NotRegexp(t, `(?m)^keen,\d,j4,`, shortlists)

	late := s.start("run", "--slot", "night", "--rematch-wait", "1ns").exits(0)
	require.Contains(t, late.stderr.String(), "Using run 2")
}
