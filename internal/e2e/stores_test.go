package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scoutmail/internal/testbed"

	"github.com/jmoiron/sqlx"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
)

func openSQL(t testing.TB, dsn string) *sqlx.DB {
	db := sqlx.MustOpen("mysql", dsn)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// sql opens the database as the platform's own site would.
func (s *site) sql() *sqlx.DB { return openSQL(s.t, s.dsn) }

// dump holds every row of every table, so a table that is added later is covered too.
type dump map[string][][]any

func dumpOf(t testing.TB, dsn string) dump {
	t.Helper()
	tx := openSQL(t, dsn).MustBegin()
	defer func() { _ = tx.Rollback() }()
	var tables []string
	must(t, tx.Select(&tables, `SELECT table_name FROM information_schema.tables
		WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'`))
	d := dump{}
	for _, table := range tables {
		d[table] = testbed.Rows(t, tx, "SELECT * FROM `"+table+"`")
	}
	return d
}

// restore makes a migrated database hold exactly the dump's rows.
func (d dump) restore(t testing.TB, dsn string) {
	tx := openSQL(t, dsn).MustBegin()
	for table, rows := range d {
		tx.MustExec("DELETE FROM `" + table + "`")
		for _, row := range rows {
			tx.MustExec("INSERT INTO `"+table+"` VALUES (?"+strings.Repeat(",?", len(row)-1)+")", row...)
		}
	}
	must(t, tx.Commit())
}

func (d dump) bytes(table string) (data []byte) {
	for _, row := range d[table] {
		for _, value := range row {
			if text, ok := value.([]byte); ok {
				data = append(data, text...)
			} else {
				data = fmt.Append(data, value)
			}
		}
	}
	return data
}

// solrFiles returns every file of the site's cores, update logs included. Tests run on Solr's own host.
func (s *site) solrFiles() map[string][]byte {
	var cores struct {
		Status map[string]struct{ InstanceDir string }
	}
	s.askSolr("/admin/cores?action=STATUS&indexInfo=false", &cores)
	files := map[string][]byte{}
	for name, core := range cores.Status {
		if strings.HasPrefix(name, s.collection) {
			// A file that goes meanwhile holds nothing.
			must(s.t, filepath.WalkDir(core.InstanceDir, func(path string, _ fs.DirEntry, _ error) error {
				files["Solr "+strings.TrimPrefix(path, core.InstanceDir)], _ = os.ReadFile(path)
				return nil
			}))
		}
	}
	return files
}

func (s *site) askSolr(path string, reply any) {
	s.t.Helper()
	response, err := http.Get(s.solrURL + path)
	must(s.t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %s", path, response.Status)
	}
	must(s.t, json.NewDecoder(response.Body).Decode(reply))
}

// histories returns the history of every workflow, once Temporal lists those of all the kinds.
func (s *site) histories(kinds ...string) map[string][]byte {
	ctx, temporal, histories := s.t.Context(), s.temporal(), map[string][]byte{}
	var listed *workflowservice.ListWorkflowExecutionsResponse
	eventually(s.t, fmt.Sprint("Temporal lists ", kinds), func() bool {
		var err error
		listed, err = temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000})
		must(s.t, err)
		missing := map[string]bool{}
		for _, kind := range kinds {
			missing[kind] = true
		}
		for _, e := range listed.Executions {
			delete(missing, e.Type.Name)
		}
		return len(missing) == 0
	})
	for _, e := range listed.Executions {
		id, runID := e.Execution.WorkflowId, e.Execution.RunId
		events := temporal.GetWorkflowHistory(ctx, id, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for name := "Temporal " + id; events.HasNext(); {
			event, err := events.Next()
			must(s.t, err)
			histories[name], err = proto.MarshalOptions{}.MarshalAppend(histories[name], event)
			must(s.t, err)
		}
	}
	return histories
}

// holding names the places whose bytes have the text, in any case.
func holding(places map[string][]byte, text string) (names []string) {
	for name, data := range places {
		if bytes.Contains(bytes.ToLower(data), []byte(text)) {
			names = append(names, name)
		}
	}
	return names
}
