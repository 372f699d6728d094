package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

var listening = regexp.MustCompile(`"public":"([^"]+)","console":"([^"]+)"`)

// serve starts a server on free ports, and returns the URLs of its two listeners.
func (s *site) serve(flags ...string) (p *process, public, console string) {
	s.t.Helper()
	p = s.start(append([]string{"serve", "--public-addr", "127.0.0.1:0", "--console-addr", "127.0.0.1:0"}, flags...)...)
	eventually(s.t, "serve is ready", func() bool { return p.ended() || listening.MatchString(p.stderr.String()) })
	found := listening.FindStringSubmatch(p.stderr.String())
	if found == nil {
		s.t.Fatal(&p.stderr)
	}
	return p, "http://" + found[1], "http://" + found[2]
}

func wantStatus(t *testing.T, status int, method, url string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	must(t, err)
	reply, err := http.DefaultClient.Do(request)
	must(t, err)
	defer reply.Body.Close()
	if reply.StatusCode != status {
		t.Fatalf("%s %s gave %s, want %d", method, url, reply.Status, status)
	}
}

func TestChoicesMadeAfterTheMorningBindTheEvening(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 6, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=1")
	s.worker()
	s.ok("mail", "--slot", "morning")
	date := s.latestSlot().Date.String()
	headers := map[string]mail.Header{}
	for _, sent := range server.Messages() {
		message, err := mail.ReadMessage(bytes.NewReader(sent.Data))
		must(t, err)
		headers[sent.To[:2]] = message.Header
	}
	link := func(id string) string {
		return strings.TrimPrefix(strings.Trim(headers[id].Get("List-Unsubscribe"), "<>"), "https://jobs.example")
	}
	first, public, console := s.serve()
	_, rotated, _ := s.serve("--secret", "another-secret-that-is-only-for-tests",
		"--old-secrets", "a-secret-that-is-only-for-these-tests")
	for _, url := range []string{
		public + "/healthz", public + "/readyz", console + "/healthz", console + "/readyz", public + link("c5"),
	} {
		wantStatus(t, http.StatusOK, http.MethodGet, url)
	}
	wantStatus(t, http.StatusUnauthorized, http.MethodPost, console+link("c5"))
	wantStatus(t, http.StatusOK, http.MethodPost, public+link("c0"))
	wantStatus(t, http.StatusOK, http.MethodPost, rotated+link("c1")+"?do=one-a-day")
	complaint := "Content-Type: multipart/report; boundary=b\n\n" +
		"--b\nContent-Type: message/feedback-report\n\nFeedback-Type: abuse\n\n" +
		"--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: " + headers["c2"].Get("Message-ID") + "\n\n--b--\n"
	s.ok("bounce", s.write("complaint.eml", complaint))
	s.ok("support", "optout", "--email", "C3@d3.example")
	for i := range 5 {
		s.ok("support", "block", "--candidate", "c4", "--company", fmt.Sprint("co", i))
	}
	first.signal(syscall.SIGTERM)
	if logged := first.exits(0).stderr.String(); strings.Contains(logged, "/u/") || strings.Contains(logged, "@") {
		t.Fatal(logged)
	}

	planned := s.ok("mail", "--slot", "evening", "--date", date, "--dry-run")
	if strings.Contains(planned, ",c1,") || !strings.Contains(planned, "c5,") {
		t.Fatal(planned)
	}
	s.ok("mail", "--slot", "evening", "--date", date)
	s.wantSlot("finished", scout.Tally{Planned: 5, Sent: 1, Suppressed: 4})
	if counts := server.Counts(); server.Total() != 7 || counts["c5@d5.example"] != 2 {
		t.Fatal(counts)
	}
}

func TestSupportIsRecordedAndExportsReadBack(t *testing.T) {
	t.Parallel()
	people := []scout.Candidate{
		{ID: "-a", Email: "+a@a.example", ConsentedAt: time.Unix(1e9, 0)}, {ID: "007", Email: "b@b.example"},
	}
	s, other := newSite(t), newSite(t)
	s.put(nil, people)
	other.put(nil, people)
	s.fails(2, "candidate", "support", "optout")
	s.fails(2, "no @", "support", "optout", "--email", "nobody")
	s.fails(2, "--company", "support", "block", "--candidate", "007")
	s.fails(1, "not found", "support", "optout", "--candidate", "7")
	s.fails(1, "not found", "support", "block", "--email", "c@c.example", "--company", "acme")
	s.fails(1, "no bounce or complaint", "support", "unsuppress", "--candidate", "007")

	s.ok("import", "optouts", s.write("past.csv", "email,at,reason\n"+
		"b@b.example,2020-01-01,bounce\nc@c.example,2020-01-01,complaint\n"))
	s.ok("support", "optout", "--candidate=-a", "--by", "sample-staff", "--note", "by phone")
	s.ok("support", "block", "--email", "+a@a.example", "--company", "=acme", "--by", "sample-staff")
	s.ok("support", "unsuppress", "--candidate", "007", "--by", "sample-staff")
	var audit []string
	for _, row := range s.export("audit", "--raw") {
		audit = append(audit, strings.Join(row[1:], ","))
	}
	if !slices.Equal(audit, []string{
		"sample-staff,optout,-a,+a@a.example,,by phone", "sample-staff,block,,+a@a.example,=acme,",
		"sample-staff,unsuppress,007,b@b.example,,",
	}) {
		t.Fatal(audit)
	}

	for export, as := range map[string]struct {
		kind    string
		columns int
	}{"optouts": {"optouts", 4}, "suppressions": {"optouts", 4}, "blocks": {"exclusions", 3}} {
		text := s.ok("export", export)
		for _, into := range []*site{s, other} {
			into.ok("import", as.kind, into.write("back.csv", text))
		}
		want, got := s.export(export, "--raw"), other.export(export, "--raw")
		if len(want) != 1 || len(got) != 1 || !slices.Equal(want[0][:as.columns], got[0][:as.columns]) {
			t.Fatalf("%s: %v came back as %v", export, want, got)
		}
	}
}

func TestSupportLiftsABlock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put([]scout.Job{
		{ID: "j1", CompanyID: "h", CompanyName: "H社", Title: "Engineer"},
		{ID: "j2", CompanyID: "k", CompanyName: "K社", Title: "Engineer"},
	}, []scout.Candidate{
		{ID: "a", Email: "both@a.example", BlockedCompanies: []string{"listed", "H社"}},
		{ID: "b", Email: "both@a.example"},
	})
	s.ok("import", "companies", s.write("companies.csv", "id,parent_id\nbranch,group\n"))
	unblock := func(company string, who ...string) []string {
		return append([]string{"support", "unblock", "--by", "sample-staff", "--company", company}, who...)
	}
	wantSaid := func(want string, args []string) {
		t.Helper()
		if said := s.ok(args...); !strings.Contains(said, want) {
			t.Fatalf("%v said %q", args, said)
		}
	}
	for _, company := range []string{"acme", "listed", "group", "K社"} {
		s.ok("support", "block", "--email", "both@a.example", "--company", company)
	}
	s.fails(1, "no block", unblock("other", "--candidate", "a")...)
	s.fails(1, "a block of group", unblock("branch", "--candidate", "a")...)
	s.fails(1, "the record of candidate a has H社", unblock("h", "--candidate", "a")...)
	s.fails(1, "a block of K社", unblock("k", "--candidate", "a")...)
	wantSaid("shares the address", unblock("acme", "--candidate", "a"))
	wantSaid("Unblocked acme", unblock("acme", "--email", "both@a.example"))
	wantSaid("the record of candidate a", unblock("listed", "--email", "both@a.example"))
	s.fails(1, "the record of candidate a", unblock("listed", "--candidate", "a")...)

	var lifted []string
	for _, row := range s.export("audit") {
		if row[2] == "unblock" {
			lifted = append(lifted, row[5])
		}
	}
	if blocks := s.export("blocks"); len(blocks) != 4 || !slices.Equal(lifted, []string{"acme", "acme", "listed"}) {
		t.Fatalf("the blocks are %v, and the audit log lifts %v", blocks, lifted)
	}
}
