package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	netmail "net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"scoutmail/internal/explain"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/testbed"
	"scoutmail/workflows"
)

func (s *site) wantOutput(mention string, args ...string) {
	s.t.Helper()
	if said := s.ok(args...); !strings.Contains(said, mention) {
		s.t.Fatalf("%v does not say %q:\n%s", args, mention, said)
	}
}

// wantDifferences checks that a comparison has some rows, each written as "j0 c1 old cooldown".
// It returns how many rows there are.
func (s *site) wantDifferences(args []string, want ...string) int {
	s.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(s.ok(args...))).ReadAll()
	must(s.t, err)
	for _, difference := range want {
		if !slices.ContainsFunc(rows, func(row []string) bool { return strings.Join(row[:4], " ") == difference }) {
			s.t.Fatalf("%v lacks %q: %q", args, difference, rows)
		}
	}
	return len(rows) - 1
}

func japaneseText(t *testing.T, data []byte) string {
	message, err := netmail.ReadMessage(bytes.NewReader(data))
	must(t, err)
	_, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	must(t, err)
	part, err := multipart.NewReader(message.Body, params["boundary"]).NextPart()
	must(t, err)
	text, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, part))
	must(t, err)
	return string(text)
}

// TestTheCutOver imports the past, runs in shadow, mails 10% and then everyone. Each of 40 candidates is eligible
// for each of five jobs, which tie, so mails take them in order.
func TestTheCutOver(t *testing.T) {
	t.Parallel()
	const people = 40
	s, server := mailSite(t, people, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=2", "SCOUTMAIL_SHORTLIST_SIZE=2",
		"SCOUTMAIL_TEST_RELAY=smtp://another.example", "SCOUTMAIL_JOB_LINK=https://jobs.example/s/{{.ScoutID}}")
	db := s.sql()
	count := func(from string) (n int) {
		must(t, db.QueryRow(`SELECT COUNT(*) FROM `+from).Scan(&n))
		return n
	}
	today := scout.DateOf(time.Now(), time.FixedZone("JST", 9*3600))
	mail := func(date scout.Date, slot string, more ...string) []string {
		return append([]string{"mail", "--slot", slot, "--date", date.String()}, more...)
	}

	s.ok("import", "optouts", s.write("optouts.csv", "email,at\nC0@d0.example,2020-01-01\n"))
	s.ok("import", "exclusions", s.write("exclusions.csv", "candidate_id,job_id,reason\nc1,j0,applied\n"))
	s.ok("import", "history", s.write("history.csv", fmt.Sprintf("candidate_id,job_id,sent_at\nc2,j0,%s\n", today-30)))
	mailed := map[string]bool{"c1 j0": true, "c2 j0": true}

	// The shadow needs no relay. A shortlist has two jobs, so the second day shows that matching knows of the first.
	s.wantOutput("Shadow mode is on", "shadow", "start")
	unfit := s.worker("--smtp-url", "", "--sender-email", "")
	s.wantOutput("would have sent 39 mails", mail(today-1, "morning")...)
	oldSends := "Sent by the old batch\n\nCandidate ID;Job ID\nc0;j0\nc1;j0\nc2;j0\nc3;j0\nc3;j4\nc99;j0\nc3;j99\n"
	s.wantDifferences([]string{"compare", "sends", "--date", (today - 1).String(), s.write("sends.csv", oldSends)},
		"j0 c0 old opted_out", "j0 c1 old blocks", "j0 c2 old cooldown", "j4 c3 old outranked",
		"j0 c99 old not_imported", "j99 c3 old not_imported", "j1 c3 new chosen")
	options := client.StartWorkflowOptions{TaskQueue: workflows.ControlQueue}
	scheduled, err := s.temporal().ExecuteWorkflow(t.Context(), options,
		workflows.Slot, workflows.SlotInput{Name: "morning", Date: &today})
	must(t, err)
	must(t, scheduled.Get(t.Context(), nil))
	s.wantOutput(fmt.Sprintf("%[1]s,morning,c3,j2\n%[1]s,morning,c3,j3\n", today), "export", "shadow")
	s.wantDecision("c3 j0", explain.Cooldown, "mailed on "+(today-1).String())
	s.wantOutput("in run 2 of "+today.String()+" (shadow trial)", "explain", "c3", "j0")
	audiences := s.write("audiences.csv", "job_id,candidate_id\nj0,c0\nj0,c1\nj0,c2\n")
	if n := s.wantDifferences([]string{"compare", "audiences", audiences},
		"j0 c0 old opted_out", "j0 c1 old blocks", "j0 c3 new eligible"); n != people-1 {
		t.Fatalf("the audiences have %d differences", n)
	}
	sizes := s.write("sizes.csv", "job_id,matched\nj0,40\nj1,39\n")
	if n := s.wantDifferences([]string{"compare", "audiences", sizes}, "j0  old size"); n != 1 {
		t.Fatalf("the sizes have %d differences", n)
	}
	s.fails(1, "bad.csv:3", "compare", "audiences", s.write("bad.csv", "job_id,candidate_id\nj0,c1\n,c2\n"))
	inViews := count("scout_deliveries") + count("current_shortlists") + count("current_best_candidates")
	if server.Dials()+inViews+len(s.export("deliveries")) != 0 {
		t.Fatal("the shadow left a trace")
	}
	unfit.kill()

	// Ten per cent, on the date and in the slot that the shadow had.
	s.worker()
	s.ok("rollout", "cohort", "10%")
	s.wantOutput("morning (shadow trial) would have sent", "status")
	s.ok("shadow", "stop")
	s.wantOutput("s (shadow trial)\n", "status")
	s.fails(1, "complete run", mail(today, "morning", "--from-last-run")...)
	s.fails(1, "real people", mail(today, "morning")...)
	s.ok(mail(today, "morning", "--yes")...)
	cohort := s.export("cohort")
	inShare := count("candidates WHERE CRC32(address) % 10000 < 1000")
	if len(cohort) == 0 || len(cohort) != inShare || len(cohort) != server.Total() {
		t.Fatalf("the cohort is %q, and %v were mailed", cohort, server.Counts())
	}
	oldBatch := "candidate_id,job_id,sent_at\n"
	for i := 3; i < people; i++ {
		if id := fmt.Sprint("c", i); !slices.ContainsFunc(cohort, func(row []string) bool { return row[0] == id }) {
			oldBatch, mailed[id+" j0"] = oldBatch+fmt.Sprintf("%s,j0,%s\n", id, today), true
		}
	}
	s.wantOutput("Mail: cohort", "explain", strings.Split(strings.Split(oldBatch, "\n")[1], ",")[0], "j1")

	// The old batch's last night comes in, and everyone is mailed from the run before it, as after a failed match.
	s.ok("import", "history", s.write("history.csv", oldBatch))
	s.ok("import", "optouts", s.write("optouts.csv", "candidate_id,at\nc39,"+today.String()+"\n"))
	s.wantOutput("everyone", "rollout", "cohort", "100%")
	s.fails(1, "last_run_max_age", mail(today+1, "morning", "--from-last-run", "--last-run-max-age", "1s")...)
	s.ok(mail(today+1, "morning", "--from-last-run")...)
	if runs := count("runs WHERE shadow = 0"); runs != 1 {
		t.Fatalf("there are %d real runs", runs)
	}
	s.fails(1, "no job or company group", "employer", "stop", "co99")
	s.ok("employer", "stop", "co3", "--by", "an operator")
	s.ok(mail(today+2, "morning")...)
	s.wantOutput("Mail: employer_stopped", "explain", "c5", "j3")
	s.wantOutput("an operator,stop-employer,,,co3", "export", "audit")

	sent, reached := 0, map[string]bool{}
	for _, row := range s.export("deliveries") {
		if pair := row[2] + " " + row[3]; row[4] == "sent" {
			if mailed[pair] || row[3] == "j3" && row[0] == (today+2).String() {
				t.Errorf("%s was sent on %s", pair, row[0])
			}
			sent, mailed[pair], reached[row[2]] = sent+1, true, true
		}
	}
	counts := server.Counts()
	toOptedOut := counts["c0@d0.example"] + counts["c39@d3.example"]
	if len(reached) != people-2 || len(counts) != people-2 || toOptedOut != 0 {
		t.Fatalf("%d were reached: %v", len(reached), counts)
	}

	// The platform and support can both find a mail from its link.
	message := server.Messages()[0]
	_, link, _ := strings.Cut(japaneseText(t, message.Data), "https://jobs.example/s/")
	scoutID := strings.Fields(link)[0]
	const best = "job_id = 'j4' AND `rank` = 1 AND candidate_id LIKE 'c%' AND matched = 38"
	if count("scout_deliveries WHERE state = 'sent'") != sent ||
		count("scout_deliveries WHERE scout_id = '"+scoutID+"'") != 1 ||
		count("current_best_candidates WHERE "+best) != 1 {
		t.Fatalf("the views do not show %d pairs sent, with %s", sent, scoutID)
	}
	s.wantOutput("scout id "+scoutID, "support", "lookup", message.To)
	s.wantIndexedBestCandidates()
}

// wantIndexedBestCandidates checks that looking up a job in the view scans no stored table that grows.
func (s *site) wantIndexedBestCandidates() {
	// MySQL would scan a table that is empty, or that it has not measured.
	db := s.sql()
	db.MustExec(`INSERT INTO company_parents (company_id, revision, parent_id) SELECT id, 1, 'parent' FROM candidates`)
	db.MustExec(`ANALYZE TABLE candidates, candidate_versions, company_parents`)
	for _, access := range testbed.Explain(s.t, s.dsn, `SELECT * FROM current_best_candidates WHERE job_id = 'j4'`) {
		// The view builds these tables for each pair: the job's employer with its parents, and the blocks.
		built := strings.HasPrefix(access.Table, "<") || access.Table == "l" || access.Table == "b"
		if access.Scan && !built && access.Table != "r" {
			s.t.Errorf("a job's best candidates take %+v", access)
		}
	}
}
