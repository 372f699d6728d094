package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

// lacks checks that a page says none of the texts.
func (o *operator) lacks(path string, texts ...string) {
	o.t.Helper()
	said := html.UnescapeString(markup.ReplaceAllString(o.get(path), " "))
	for _, text := range texts {
		if strings.Contains(said, text) {
			o.t.Errorf("%s says %q:\n%s", path, text, said)
		}
	}
}

// mailThenChangeFeed sends j0 to five candidates in a morning slot, and j1 in an evening slot. Then the feed renames
// j0, retires j1, removes c1, moves c2 twice and has a row of c4 rejected. It returns the morning slot.
func mailThenChangeFeed(t *testing.T) (*site, *scout.Slot) {
	s, _ := mailSite(t, 5, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=1", "SCOUTMAIL_SPREAD_EXPOSURE=false")
	s.worker()
	s.ok("mail", "--slot", "morning")
	morning, err := s.store.Ledger.Slot(t.Context(), s.latestSlot().SlotKey)
	must(t, err)
	s.ok("mail", "--slot", "evening")

	s.ok("import", "jobs", "--replace", "--force", s.write("jobs.csv",
		"id,company_id,title,description\nj0,co0,Renamed since,Builds the platform\n"+
			"j2,co2,Engineer,\nj3,co3,Engineer,\nj4,co4,Engineer,\n"))
	s.ok("import", "candidates", s.write("moved.csv", "id,email,consented_at\nc2,unmailed@d2.example,2001-09-09\n"))
	s.ok("import", "candidates", "--replace", "--force", s.write("candidates.csv",
		"id,email,consented_at,industries\nc0,c0@d0.example,2001-09-09,Banking\nc2,moved@d2.example,2001-09-09,\n"+
			"c3,c3@d3.example,2001-09-09,\nc4,c4@d4.example,2001-09-09,\n"))
	s.fails(3, "consented_at", "import", "candidates", s.write("rejected.csv",
		"id,email,consented_at\nc4,c4@d4.example,some day\nc3,c3@d3.example,2001-09-09\n"))
	s.ok("match")
	return s, morning
}

func TestTheConsoleAfterTheFeedChanges(t *testing.T) {
	t.Parallel()
	s, morning := mailThenChangeFeed(t)
	_, _, console := s.serve()
	signedIn, day := s.signIn(console), morning.Date.String()
	search := func(text string) string { return "/search?q=" + url.QueryEscape(text) }
	messageTo := func(id string) string {
		candidate, err := s.store.Records.LastCandidate(t.Context(), id)
		must(t, err)
		return morning.MessageID(candidate.Num, "jobs.example")
	}
	toC0, toC3 := messageTo("c0"), messageTo("c3")
	// The steps share the site, so their order matters.
	step := func(name string, check func(o *operator)) {
		t.Run(name, func(stepT *testing.T) {
			s.t = stepT
			defer func() { s.t = t }()
			check(&operator{stepT, signedIn.base, signedIn.client})
		})
	}

	step("lists show the titles that were sent", func(o *operator) {
		o.sees("/candidate?id=c0", "morning Sent Engineer co0", "evening Sent Engineer co1")
		o.lacks("/candidate?id=c0", "Renamed since")
		o.sees("/job?id=j0", "Renamed since", "c0 "+day+" morning · Engineer Sent")
		o.lacks("/job?id=j0", day+" evening")
	})
	step("pages show the catalogue's fields", func(o *operator) {
		o.sees("/candidate?id=c0", "Industries Banking")
		o.sees("/job?id=j0", "Description Builds the platform")
	})
	step("removed records open with their mail", func(o *operator) {
		o.sees("/candidate?id=c1", "was removed", "Gets no mail", "morning Sent Engineer", "Message-ID")
		o.sees("/preview?id=c1", "Engineer")
		o.sees("/job?id=j1", "was removed", "c1 "+day+" evening · Engineer Sent")
		o.sees("/pair?candidate=c1&job=j1&date="+day, "does not have this pair", "evening Mailed")
	})
	step("an earlier address finds its member", func(o *operator) {
		o.sees(search("C2@d2.example"), "c2 · moved@d2.example Had this address earlier")
		o.sees(search("unmailed@d2.example"), "c2 · moved@d2.example Had this address earlier")
		o.sees("/candidate?id=c2", "To c2@d2.example")
	})
	step("a Message-ID opens its own mail", func(o *operator) {
		o.sees(search("<"+toC0+">"), "The mail of "+day+" morning", toC0)
	})
	step("the pair's page has each slot's record", func(o *operator) {
		o.sees("/pair?candidate=c0&job=j0", "morning Mailed")
		o.sees("/pair?candidate=c0&job=j2&date="+day,
			"morning Not mailed: other jobs came first", "evening Not mailed: other jobs came first")
		o.sees("/pair?candidate=c0&job=j2&date=2020-01-01", "No slot has a record")
		o.ask(http.StatusBadRequest, http.MethodGet, "/pair?candidate=c0&job=j2&date=soon", nil)
	})
	step("a hold is listed, and bars the preview", func(o *operator) {
		o.sees("/problems", "c4 Rejected record", "consented_at")
		o.sees("/candidate?id=c4", "Gets no mail", "would not be sent: an import rejected a row")
	})
	step("the allowlist bars mail and the preview", func(o *operator) {
		o.sees("/candidate?id=c0", "Gets mail", "What a slot would plan now")
		o.lacks("/candidate?id=c0", "would not be sent")
		s.ok("rollout", "allowlist", "@d3.example")
		o.sees("/candidate?id=c0", "Gets no mail", "This mail would not be sent: not on the allowlist")
		o.sees("/candidate?id=c3", "Gets mail")
		s.ok("rollout", "allowlist", "off")
	})
	step("a forgotten person shows nowhere", func(o *operator) {
		showsNothing := func() {
			for _, path := range []string{"/candidate?id=c3", "/preview?id=c3", "/pair?candidate=c3&job=j0"} {
				o.ask(http.StatusNotFound, http.MethodGet, path, nil)
			}
			for _, text := range []string{"c3", "c3@d3.example", toC3} {
				o.sees(search(text), "Candidates Nothing found")
			}
			o.sees("/slots/"+day+"/morning", "Forgotten")
			for _, path := range []string{
				"/job?id=j0", "/job?id=j2", "/slots/" + day + "/morning", "/problems", "/audit",
			} {
				o.lacks(path, "c3")
			}
		}
		s.ok("support", "pause", "--candidate", "c3", "--days", "7")
		s.fails(someRejected, "", "import", "optouts", s.write("bad.csv", "candidate_id,at\nc3,not a time\n"))
		o.sees("/problems", "c3")
		o.sees("/audit", "c3")
		s.withoutTemporal().fails(1, "mail and imports are stopped", "forget", "c3")
		showsNothing()
		s.ok("forget", "c3")
		showsNothing()
	})
	step("a trial is marked", func(o *operator) {
		s.ok("shadow", "start")
		s.ok("mail", "--slot", "morning")
		title := "Shadow run " + s.currentRunID()
		o.sees("/history", title, "Shadow slots "+day+" morning Shadow")
		o.sees("/", title, "Eligible pairs in shadow runs")
		o.sees("/runs/"+s.currentRunID(), title, "morning Shadow", "Shortlisted")
		o.lacks("/runs/"+s.currentRunID(), "Mails sent", "Job exposure in mail")
		o.lacks("/runs/1", "Shadow")
		o.sees("/job?id=j2", title)
		o.sees("/candidate?id=c0", title, "would not be sent: shadow mode is on")
		o.sees("/pair?candidate=c0&job=j2", title, "What each slot recorded Shadow")
	})
	step("every link opens, and errors are translated", func(o *operator) {
		o.follows("ja")
		if page := o.ask(http.StatusNotFound, http.MethodGet, "/job?id=none", nil); strings.Contains(page, "found") {
			o.t.Errorf("a Japanese page is partly English:\n%s", page)
		}
	})
}

func (s *site) currentRunID() string { return fmt.Sprint(s.currentRun().ID) }
