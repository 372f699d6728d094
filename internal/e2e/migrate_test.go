package e2e

import (
	"strings"
	"testing"

	"scoutmail/internal/scout"
)

func TestSolrIsRebuiltAndANewerSchemaRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put([]scout.Job{{ID: "j", CompanyID: "co", Title: "Engineer", Scout: scout.Conditions{Keywords: "golang"}}}, nil)
	s.ok("import", "candidates", s.write("c.csv", "id,email,consented_at,resume\n"+
		"c1,c1@mail.example,2020-01-01,golang\nc2,c2@mail.example,2020-01-01,rust\n"))
	s.worker()
	s.ok("index")
	s.askSolr("/admin/collections?action=DELETE&name="+s.collection, &struct{}{})
	s.ok("migrate")
	if said := s.ok("index"); !strings.Contains(said, "2 documents") {
		t.Fatal(said)
	}
	s.ok("match")
	if rows := s.export("matches"); len(rows) != 1 || rows[0][1] != "c1" {
		t.Fatal(rows)
	}

	s.sql().MustExec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	for _, command := range []string{"migrate", "worker", "match", "status"} {
		s.fails(1, "use a newer release", command)
	}
}
