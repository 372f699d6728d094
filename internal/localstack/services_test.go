package localstack

import (
	"database/sql"
	"net/http"
	"net/smtp"
	"os"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql"
)

func wantReply(t *testing.T, method, url, body, want string) {
	t.Helper()
	reply, err := fetch(t.Context(), method, url, body)
	must(t, err)
	if !strings.Contains(string(reply), want) {
		t.Errorf("%s replied %s, want %s in it", url, reply, want)
	}
}

func openMySQL(t *testing.T, s *Stack) *sql.DB {
	t.Helper()
	endpoints, err := s.Endpoints()
	must(t, err)
	db, err := sql.Open("mysql", endpoints.MySQLDSN+"?multiStatements=true")
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// One test covers all that needs the whole stack, because starting it is the cost.
func TestWholeStackKeepsItsDataAcrossAMoveToOtherPorts(t *testing.T) {
	const workflow = "/api/v1/namespaces/default/workflows/kept"
	s := newStack(t)
	st := up(t, s)
	_, err := openMySQL(t, s).Exec("CREATE TABLE notes (note TEXT); INSERT INTO notes VALUES ('𠮷野')")
	must(t, err)
	solr := st.url(solrPort) + "/solr"
	wantReply(t, http.MethodGet, solr+"/admin/collections?action=CREATE&name=notes&numShards=1", "", "success")
	wantReply(t, http.MethodPost, solr+"/notes/update?commit=true", `[{"id": "kept"}]`, `"status":0`)
	wantReply(t, http.MethodPost, st.url(temporalHTTPPort)+workflow,
		`{"workflowType": {"name": "Idle"}, "taskQueue": {"name": "nobody"}}`, "runId")
	must(t, smtp.SendMail(st.addr(smtpPort), nil, "a@example.com", []string{"b@example.com"},
		[]byte("Subject: kept\r\n\r\nHello\r\n")))

	_, err = fetch(t.Context(), http.MethodGet, solr+"/notes/select?q=(confidential", "")
	wantError(t, err, "400")
	_, err = fetch(t.Context(), http.MethodPost, solr+"/notes/update", `[{"id": "bad", "years_i": "confidential"}]`)
	wantError(t, err, "400")

	var processes []process
	for _, name := range defaultServices {
		processes = append(processes, running(t, s, name))
		wantLoopbackOnly(t, name, running(t, s, name).PID)
	}
	must(t, s.Down(t.Context()))
	for _, p := range processes {
		if p.alive() {
			t.Errorf("pid %d outlived Down", p.PID)
		}
	}
	must(t, st.tryBlock())
	solrLog, err := os.ReadFile(s.LogFile(Solr))
	must(t, err)
	if strings.Contains(string(solrLog), "confidential") {
		t.Errorf("Solr logged a user's text:\n%s", solrLog)
	}

	occupy(t, st.addr(solrPort))
	st = up(t, s)
	var note string
	var durable bool
	must(t, openMySQL(t, s).QueryRow(
		"SELECT note, @@log_bin AND @@sync_binlog = 1 AND @@innodb_flush_log_at_trx_commit = 1 FROM notes",
	).Scan(&note, &durable))
	if note != "𠮷野" || !durable {
		t.Errorf("MySQL has note %q and durable = %t", note, durable)
	}
	wantReply(t, http.MethodGet, st.url(solrPort)+"/solr/notes/select?q=*:*", "", "kept")
	wantReply(t, http.MethodPost, st.url(solrPort)+"/solr/notes/update?commit=true", `[{"id": "new"}]`, `"status":0`)
	wantReply(t, http.MethodGet, st.url(temporalUIPort)+workflow, "", "RUNNING")
	wantReply(t, http.MethodGet, st.url(temporalUIPort)+"/api/v1/namespaces/default", "", "2592000s")
	wantReply(t, http.MethodGet, st.url(mailpitUIPort)+"/api/v1/messages", "", "kept")
}
