package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"scoutmail/internal/dnscheck/dnstest"
	"scoutmail/internal/relay/relaytest"
)

func TestDoctorNamesEachFaultAndNoSecret(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 1, relaytest.Options{})
	dsn, err := mysql.ParseDSN(s.dsn)
	must(t, err)
	finds := func(status int, want string, flags ...string) {
		t.Helper()
		p := s.start(append([]string{"doctor", "--json"}, flags...)...).exits(status)
		var (
			findings []struct{ Check, Status string }
			got      []string
		)
		must(t, json.Unmarshal([]byte(p.stdout.String()), &findings))
		for _, f := range findings {
			if f.Status != "ok" {
				got = append(got, f.Check+" "+f.Status)
			}
		}
		said := fmt.Sprint(&p.stdout, &p.stderr)
		if strings.Join(got, ", ") != want || strings.Contains(said, dsn.Passwd) {
			t.Errorf("want %q, and no password:\n%s", want, said)
		}
	}
	finds(1, "workers failed, schedules warning")
	s.worker()
	eventually(t, "a worker polls", func() bool { return s.start("doctor").wait() == 0 })
	s.ok("schedule", "apply")
	finds(0, "")
	resolver := dnstest.Start(t, dnstest.Records{"jobs.example": {"v=spf1 mx -all"}})
	finds(1, "dkim warning, dmarc failed", "--dns-resolver", resolver.String())
	finds(1, "settings failed", "--shortlist-size", "0")
	finds(1,
		"mysql failed, solr failed, temporal failed, workers warning, schedules warning, relay failed, sender failed",
		"--mysql-dsn", s.dsn+"_none", "--solr-collection", "none", "--temporal-namespace", "none",
		"--sender-contact", " ",
		"--smtp-url", strings.Replace(server.URL(), "smtp://", "smtps://user:"+dsn.Passwd+"@", 1))
}
