package e2e

import (
	"fmt"
	"strings"
	"testing"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

// movedTo returns the site as it is with another database or namespace.
func (s *site) movedTo(dsn, namespace string) *site {
	moved := &site{
		t: s.t, dsn: dsn, solrURL: s.solrURL, collection: s.collection,
		temporalAddress: s.temporalAddress, namespace: namespace,
	}
	return moved.open(s.ownEnv...)
}

// restored returns the site on a new database that holds a backup.
func (s *site) restored(backup dump) *site {
	moved := s.movedTo(storetest.DSN(s.t), s.namespace)
	backup.restore(s.t, moved.dsn)
	return moved
}

func (s *site) wantIntact() {
	s.t.Helper()
	if said := s.ok("reconcile", "--dry-run"); !strings.Contains(said, "lost nothing") {
		s.t.Fatal(said)
	}
}

func TestARestoredDatabaseMailsNobodyTwice(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 4, relaytest.Options{},
		"SCOUTMAIL_JOBS_PER_MAIL=1", "SCOUTMAIL_SLOTS=a=08:00,b=09:00,c=10:00,d=11:00")
	worker := s.worker("--test-relay", "smtp://another.example")
	// The backup catches slot a planned and held, and knows nothing of b.
	s.fails(1, "real people", "mail", "--slot", "a")
	backup := dumpOf(t, s.dsn)
	s.ok("mail", "--slot", "a", "--yes")
	s.ok("mail", "--slot", "b")
	s.wantIntact()
	worker.kill()

	s = s.restored(backup)
	for i := range 20 {
		s.put([]scout.Job{{ID: "j0", CompanyID: "co0", Title: fmt.Sprint("Engineer ", i)}}, nil)
	}
	s.worker()
	s.ok("slot", "release", "--slot", "a")
	for _, slot := range []string{"a", "c"} {
		s.fails(1, "scoutmail reconcile", "mail", "--slot", slot)
	}
	if said := s.start("doctor").exits(1).stdout.String(); !strings.Contains(said, "restored from a backup") {
		t.Fatal(said)
	}
	said := s.ok("reconcile")
	if !strings.Contains(said, " a has gone out") || !strings.Contains(said, " b has gone out") || server.Total() != 8 {
		t.Fatal(server.Total(), said)
	}
	var cooling int
	const countCooling = `SELECT COUNT(*) FROM deliveries WHERE state = 'unknown' AND mailed_on IS NOT NULL`
	must(t, s.sql().Get(&cooling, countCooling))
	if cooling != 4 {
		t.Fatalf("%d mails cool from the day of reconciling, and not from their slot's date; want 4", cooling)
	}
	s.ok("mail", "--slot", "a")
	s.ok("mail", "--slot", "b")
	s.fails(1, "restored", "slot", "redrive", "--slot", "a", "--state", "unknown")
	if server.Total() != 8 {
		t.Fatalf("%d mails", server.Total())
	}
	s.ok("slot", "release", "--slot", "c")
	s.ok("mail", "--slot", "c")
	// The dispatch does this after the command has returned, and the next backup must not miss it.
	must(t, s.store.Ledger.FoldLedger(t.Context()))
	s.wantIntact()
	if server.Total() != 12 {
		t.Fatalf("%d mails", server.Total())
	}

	// A lost opt-out is enough, and a worker notices it by itself.
	backup = dumpOf(t, s.dsn)
	s.restored(backup).wantIntact()
	must(t, s.store.Consent.Unsubscribe(t.Context(), scout.Subject{CandidateID: "c1"}, consent.FromPage))
	older := s.restored(backup)
	eventually(t, "the loss shows", func() bool {
		return strings.Contains(older.ok("reconcile", "--dry-run"), "was restored")
	})

	// Neither a new installation nor a new Temporal is a loss.
	s.movedTo(storetest.DSN(t), s.namespace).wantIntact()
	_, namespace := testbed.Temporal(t)
	s.movedTo(s.dsn, namespace).wantIntact()
}
