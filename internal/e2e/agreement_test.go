package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/store/storetest"
)

func TestAnInstallationHasOneSetOfSettingsAndOneNamespace(t *testing.T) {
	t.Parallel()
	s, relay := mailSite(t, 1, relaytest.Options{})
	plannedJobs := func(flags ...string) int {
		return strings.Count(s.ok(append([]string{"mail", "--slot", "evening", "--dry-run"}, flags...)...), ",c0,")
	}
	first, _ := s.watchedWorker("--jobs-per-mail", "1")
	_, public, _ := s.serve()
	require.Equal(t, 1, plannedJobs())
	require.Equal(t, 4, plannedJobs("--jobs-per-mail", "4"))
	s.fails(1, "cannot change weight_salary", "mail", "--slot", "evening", "--dry-run", "--weight-salary", "0")
	s.fails(1, "cannot change time_zone", "mail", "--slot", "evening", "--dry-run", "--time-zone", "Pacific/Fiji")
	s.fails(1, "cannot change pair_cooldown_days", "mail", "--slot", "evening", "--pair-cooldown-days", "365")
	s.fails(1, "cannot change min_fit", "mail", "--slot", "evening", "--min-fit", "90")
	s.env = append(s.env, "SCOUTMAIL_SHORTLIST_SIZE=4")
	require.Contains(t, s.start("match").exits(0).stderr.String(), "For this command only, shortlist_size is 4")
	require.Contains(t, s.start("status").exits(0).stderr.String(), "Using the installation's shortlist_size, 20")
	s.env = s.env[:len(s.env)-1]

	wrong := s.worker("--secret", "another-secret-that-is-only-for-tests")
	wrong.awaitStderr(t, "the worker refuses", "would refuse this worker's opt-out links")
	require.Contains(t, s.start("doctor").exits(1).stdout.String(), "is not ready: secret")

	// In a rolling deploy the new worker is ready before the old one stops.
	next, pages := s.watchedWorker("--jobs-per-mail", "2", "--sender-name", "Renamed Jobs")
	wantStatus(t, http.StatusOK, http.MethodGet, pages+"/readyz")
	require.Equal(t, 1, plannedJobs())
	first.kill()
	eventually(t, "the worker has started over", func() bool {
		return strings.Count(next.stderr.String(), `"ready"`) == 2
	})
	require.Equal(t, 2, plannedJobs())
	s.ok("mail", "--slot", "morning")
	require.Contains(t, string(relay.Messages()[0].Data), "Renamed Jobs")
	wantStatus(t, http.StatusOK, http.MethodGet, public+"/readyz")
	require.Contains(t, s.ok("export", "audit"), "1 → 2")
	require.NotContains(t, wrong.stderr.String(), `"ready"`)

	next.signal(syscall.SIGTERM)
	next.exits(0)
	s.fails(1, "cannot change weight_salary", "mail", "--slot", "evening", "--dry-run", "--weight-salary", "0")

	other := s.movedTo(storetest.DSN(t), s.namespace)
	for _, command := range [][]string{{"worker"}, {"match"}, {"schedule", "apply"}} {
		other.fails(1, "another installation", command...)
	}
	s.restored(dumpOf(t, s.dsn)).fails(1, "is a copy", "worker")
}
