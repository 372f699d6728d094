package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
)

func TestLearningInATrialFromOutcomesToGoingBack(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 80, relaytest.Options{})
	s.worker()
	require.Contains(t, s.ok("learn", "--adopt"), "too little data")

	s.importText("fields", "name,of,type\nshift,job,label\n")
	jobs, shifts := "id,company_id,title,shift\n", map[string]string{}
	for n := range 20 {
		id := fmt.Sprint("j", n)
		shifts[id] = []string{"day", "night"}[n%2]
		jobs += fmt.Sprintf("%s,co%d,Engineer,%s\n", id, n, shifts[id])
	}
	s.importText("jobs", jobs)
	s.ok("shadow", "start")
	mail := func(daysAgo int) {
		s.ok("mail", "--slot", "morning", "--date", time.Now().AddDate(0, 0, -daysAgo).Format(time.DateOnly))
	}
	mail(9)
	mail(8)
	mail(7)
	var outcomes strings.Builder
	for _, row := range s.export("shadow") {
		if shifts[row[3]] == "night" {
			fmt.Fprintf(&outcomes, "%s,%s,click,%s 12:00\n", row[2], row[3], row[0])
		}
	}
	s.importText("outcomes", "candidate_id,job_id,kind,at\n"+outcomes.String())

	require.Contains(t, s.ok("learn"), "learn use 1")
	require.NotContains(t, s.ok("learn", "list"), "in force")
	s.fails(1, "model 7", "experiment", "start", "seven", "--set", "model=7")
	s.ok("experiment", "start", "one", "--set", "model=1")
	require.Contains(t, s.ok("learn", "--adopt"), "It is not adopted")
	s.ok("experiment", "stop", "one")
	require.Contains(t, s.ok("learn", "--adopt"), "scores are by model 1")

	mail(6)
	mailed := s.export("shadow")
	require.Len(t, mailed, 4*80*3)
	for _, row := range mailed[3*80*3:] {
		require.Equal(t, "night", shifts[row[3]])
	}
	require.Contains(t, s.ok("status"), "(model 1)")
	require.Contains(t, s.ok("explain", "c0", "j1"), "traits")

	s.ok("shadow", "stop")
	require.NotContains(t, s.ok("learn", "list"), "in force")
	s.ok("learn", "use", "1")
	require.Contains(t, s.ok("learn", "list"), "in force")
	s.ok("learn", "use", "none")
	require.NotContains(t, s.ok("learn", "list"), "in force")
}
