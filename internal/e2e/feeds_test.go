package e2e

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/testbed"
	"scoutmail/workflows"
)

func TestImportsExitStatuses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	path, err := binary()
	must(t, err)
	piped := exec.Command(path, "import", "jobs", "-")
	piped.Env, piped.Stdin = s.env, strings.NewReader(`{"id":"j1","company_id":"co","title":"Engineer"}`)
	if said, err := piped.Output(); err != nil || !strings.Contains(string(said), "1 added") {
		t.Fatal(string(said), err)
	}
	s.fails(1, "absent.csv", "import", "jobs", "absent.csv")
	typo := s.write("typo.csv", "id,email,blocked_company\nc1,c1@mail.example,co\n")
	s.fails(1, "blocked_compan", "import", "candidates", typo)
	s.fails(2, "kinds", "import", "people", "typo.csv")
	s.fails(2, "a file", "import", "jobs")
	s.fails(3, "mixed.csv:3: email", "import", "candidates", "--rejects", "fix.csv",
		s.write("mixed.csv", "id,email,name\nc1,c1@mail.example,Sample\nc2,@nobody,=1+1\n"))
	good := s.write("good.csv", "id,email\nc1,c1@mail.example\n")
	if said := s.ok("import", "candidates", good); !strings.Contains(said, "1 unchanged") {
		t.Fatal(said)
	}
	rejects, err := os.ReadFile(filepath.Join(s.dir, "fix.csv"))
	must(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(rejects))).ReadAll()
	if must(t, err); len(rows) != 2 || rows[1][2] != "'@nobody" || rows[1][3] != "'=1+1" {
		t.Fatalf("the rejects are %q", rows)
	}
}

func TestSourcesArePulledAndAStaleOneHoldsTheSlot(t *testing.T) {
	t.Parallel()
	dsn, server := testbed.MySQL(t), relaytest.Start(t, relaytest.Options{})
	platform := openSQL(t, dsn)
	platform.MustExec(`CREATE TABLE zq_posts AS
		SELECT CONCAT('j', n) AS id, CONCAT('co', n) AS company_id, 'Engineer' AS title
		FROM JSON_TABLE('[1,2,3,4,5,6]', '$[*]' COLUMNS (n INT PATH '$')) t`)
	platform.MustExec(`CREATE TABLE zq_members AS
		SELECT id, CONCAT(id, '@mail.example') AS email, '2020-01-01' AS consented_at FROM zq_posts LIMIT 3`)
	platform.MustExec(`CREATE TABLE zq_stops (email TEXT, at DATETIME)`)
	s := newSite(t, append(senderEnv(server.URL()), "SCOUTMAIL_JOBS_PER_MAIL=1",
		"SCOUTMAIL_SLOTS=a=08:00,b=09:00,c=10:00", "SCOUTMAIL_SOURCE_DSN="+dsn,
		"SCOUTMAIL_SOURCE_JOBS=SELECT * FROM zq_posts", "SCOUTMAIL_SOURCE_REPLACE=jobs",
		"SCOUTMAIL_SOURCE_CANDIDATES=SELECT * FROM zq_members", "SCOUTMAIL_SOURCE_OPTOUTS=SELECT * FROM zq_stops")...)
	s.worker()
	options := client.StartWorkflowOptions{TaskQueue: workflows.ControlQueue}
	input := workflows.DailyMatchInput{Zone: "Asia/Tokyo"}
	daily, err := s.temporal().ExecuteWorkflow(t.Context(), options, workflows.DailyMatch, input)
	must(t, err)
	must(t, daily.Get(t.Context(), nil))
	if pairs := len(s.export("matches")); pairs != 18 {
		t.Fatalf("the daily match found %d pairs", pairs)
	}
	platform.MustExec(`INSERT INTO zq_stops VALUES ('j1@mail.example', '2021-01-01')`)
	s.ok("mail", "--slot", "a")
	s.wantSlot("finished", scout.Tally{Planned: 3, Sent: 2, Suppressed: 1})

	platform.MustExec(`DELETE FROM zq_posts WHERE id = 'j6'`)
	platform.MustExec(`DROP TABLE zq_stops`)
	pull := s.start("pull").exits(1)
	if !strings.Contains(pull.stdout.String(), "1 retired") || !strings.Contains(pull.stderr.String(), "zq_stops") {
		t.Fatal(&pull.stdout, &pull.stderr)
	}
	s.ok("mail", "--slot", "b")
	s.sql().MustExec(`UPDATE source_pulls SET pulled_at = ?`, time.Now().UTC().Add(-7*time.Hour))
	s.fails(1, "cannot be read, and source_optouts was last read", "mail", "--slot", "c")
	if server.Total() != 4 {
		t.Fatalf("%d mails went out", server.Total())
	}
	s.ok("slot", "release", "--slot", "c")
	s.ok("mail", "--slot", "c")
	// The retired job called for a new match, which left out whoever had opted out.
	s.wantSlot("finished", scout.Tally{Planned: 2, Sent: 2})

	histories := s.histories("DailyMatch", "Slot", "Dispatch")
	for _, text := range []string{"zq_", "tcp(", dsn[strings.Index(dsn, "test_"):][:17]} {
		if found := holding(histories, text); len(found) > 0 {
			t.Errorf("%s is in %q", text, found)
		}
	}
}
