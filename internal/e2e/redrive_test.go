package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/testbed"
)

// cancelHeldSlot leaves today's morning slot cancelled while it was held for a run that looks wrong.
func (s *site) cancelHeldSlot() scout.SlotKey {
	s.ok("match")
	s.sql().MustExec(`UPDATE runs SET pairs = 100 * pairs`)
	s.fails(1, "eligible pairs", "run", "--slot", "morning", "--yes")
	s.ok("slot", "cancel", "--slot", "morning")
	return s.latestSlot().SlotKey
}

func TestRepeatingAnInterruptedRedriveSendsItsMail(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 2, relaytest.Options{})
	s.worker()
	s.ok("mail", "--slot", "morning")
	s.sql().MustExec(`UPDATE deliveries SET state = 'failed' WHERE candidate = 1`)
	failed, staff := []scout.DeliveryState{scout.Failed}, audit.Staff{Actor: "ops"}
	_, err := s.store.Ledger.Redrive(t.Context(), staff, s.latestSlot().SlotKey, failed, "", time.Now().Add(time.Hour))
	must(t, err)
	s.ok("slot", "redrive", "--slot", "morning")
	eventually(t, "the mail goes", func() bool { return server.Total() == 3 })
}

func TestARedriveMeetsTheHoldAndKeepsTheCancellation(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 4, relaytest.Options{})
	s.worker()
	key := s.cancelHeldSlot()
	_, _, console := s.serve()
	o := s.signIn(console)
	if page := o.sees("/problems", "None"); strings.Contains(page, "/do/redrive?") {
		t.Fatalf("cancelled mail is listed as a problem:\n%s", page)
	}
	redrive := "/do/redrive?date=" + key.Date.String() + "&slot=morning&state="
	o.sees(redrive+"cancelled", "undoes the cancellation", "held again", "eligible pairs")
	o.ask(http.StatusConflict, http.MethodPost, redrive+"expired", nil)
	s.fails(1, "--state cancelled", "slot", "redrive", "--slot", "morning", "--state", "expired")

	s.fails(1, "eligible pairs", "slot", "redrive", "--slot", "morning", "--state", "expired", "--candidate", "c1")
	s.fails(1, "eligible pairs", "mail", "--slot", "morning", "--yes", "--from-last-run")
	s.wantSlot("held", scout.Tally{Planned: 4, Pending: 1, Expired: 3})
	s.ok("slot", "release", "--slot", "morning")
	s.fails(1, "cancelled", "mail", "--slot", "morning")
	s.wantSlot("cancelled", scout.Tally{Planned: 4, Sent: 1, Expired: 3})

	o.ask(http.StatusOK, http.MethodPost, redrive+"cancelled", nil)
	s.wantSlot("held", scout.Tally{Planned: 4, Sent: 1, Pending: 3})
	if server.Total() != 1 {
		t.Fatalf("%d mails went out", server.Total())
	}
}

func TestARedriveReadsTheSourcesAndAStaleOneHoldsIt(t *testing.T) {
	t.Parallel()
	dsn := testbed.MySQL(t)
	platform := openSQL(t, dsn)
	platform.MustExec(`CREATE TABLE stops (email TEXT, at DATETIME)`)
	relay, full := fullMailbox()
	s, _ := mailSite(t, 2, relay, "SCOUTMAIL_SOURCE_DSN="+dsn, "SCOUTMAIL_SOURCE_OPTOUTS=SELECT * FROM stops")
	s.worker()
	s.ok("mail", "--slot", "morning")
	full.Store(false)

	platform.MustExec(`DROP TABLE stops`)
	s.sql().MustExec(`UPDATE source_pulls SET pulled_at = ?`, time.Now().UTC().Add(-7*time.Hour))
	s.fails(1, "source_optouts was last read", "slot", "redrive", "--slot", "morning")
	s.ok("slot", "cancel", "--slot", "morning")

	platform.MustExec(`CREATE TABLE stops AS SELECT 'c0@d0.example' AS email, '2021-01-01' AS at`)
	s.ok("slot", "redrive", "--slot", "morning", "--state", "cancelled")
	s.wantSlot("finished", scout.Tally{Planned: 2, Sent: 1, Suppressed: 1})
}

func TestABrokenRelayIsOutwaitedAndSuppressionsAreLifted(t *testing.T) {
	t.Parallel()
	var repaired atomic.Bool
	script := func(step relaytest.Step, recipient string) relaytest.Action {
		if step == relaytest.Rcpt && (!repaired.Load() || recipient == "c1@d1.example") {
			return relaytest.Action{Reply: "550 5.1.1 User unknown"}
		}
		return relaytest.Action{}
	}
	s, server := mailSite(t, 60, relaytest.Options{Script: script})
	worker := s.worker()
	s.fails(1, "routing may be broken", "mail", "--slot", "morning")
	worker.kill()
	repaired.Store(true)
	s.worker()
	s.ok("slot", "resume", "--slot", "morning")
	s.ok("mail", "--slot", "morning")
	s.wantSlot("finished", scout.Tally{Planned: 60, Sent: 59, Failed: 1})
	wantNoSecondCopy(t, server)

	complainer := scout.Subject{Address: "c10@d1.example"}
	must(t, s.store.Consent.Suppress(t.Context(), complainer, scout.Complaint, consent.FromWebhook))
	wantListed := func(want int) {
		t.Helper()
		if got := s.export("suppressions", "--slot", "morning", "--domain", "D1.example"); len(got) != want {
			t.Fatalf("the suppressions are %v, want %d", got, want)
		}
	}
	s.fails(2, "at least one", "unsuppress")
	s.fails(2, "is empty", "unsuppress", "--domain", "")
	s.fails(2, "bounce or complaint", "unsuppress", "--slot", "morning", "--reason", "unsubscribe")
	if said := s.ok("unsuppress", "--slot", "morning", "--dry-run"); !strings.Contains(said, "Would lift 1 ") {
		t.Fatal(said)
	}
	wantListed(2)
	s.ok("unsuppress", "--since", "2020-01-01", "--note", "a routing fault")
	wantListed(1)
	s.ok("unsuppress", "--domain", "d1.example", "--reason", "complaint")
	wantListed(0)
	audit := s.ok("export", "audit")
	if strings.Count(audit, ",unsuppress,") != 2 || !strings.Contains(audit, "a routing fault") {
		t.Fatal(audit)
	}
}
