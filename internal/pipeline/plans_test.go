package pipeline

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/testbed"
)

// wholeReads are the statements whose job is to read a whole table, once a run.
var wholeReads = []string{
	"SELECT num, text_revision, text_digest FROM candidate_versions",
	"SELECT num FROM candidate_versions v\n",
	"SELECT num, company_id FROM job_versions",
	"SELECT company_id, parent_id FROM company_parents",
}

// TestARunScansNoTableByAccident explains every statement that a run and an import really make.
func TestARunScansNoTableByAccident(t *testing.T) {
	// More than a page of candidates, so that reading one page is not reading the table.
	w := newWorld(t, 6, 1500, 3*recordsPerPage)
	w.settings.ChunkJobs = 150
	for i := range w.market.Jobs {
		w.market.Jobs[i].Scout.Keywords += " -word" + w.market.Jobs[i].ID
	}
	w.put()
	must(t, w.finish(w.Pipeline, w.begin()))

	var (
		mu         sync.Mutex
		statements []string
	)
	tapped, err := store.Open(testbed.Tap(t, w.dsn, func(statement []byte) (pass, cut bool) {
		mu.Lock()
		defer mu.Unlock()
		verb, _, _ := bytes.Cut(statement, []byte(" "))
		if slices.Contains([]string{"SELECT", "UPDATE", "DELETE"}, string(verb)) {
			statements = append(statements, string(statement))
		}
		return true, false
	}))
	must(t, err)
	defer tapped.Close()
	w.Pipeline = New(tapped, w.solr)
	changed := w.g.Candidate(w.market.Candidates[0].ID)
	must(t, w.store.Records.PutCandidates(t.Context(), []scout.Candidate{changed}))
	must(t, w.finish(w.Pipeline, w.begin()))
	_, err = w.store.Runs.Shortlists(t.Context(), 2, []scout.CandidateNum{1, 2})
	must(t, err)

	db := sqlx.MustOpen("mysql", w.dsn)
	defer db.Close()
	// Ranking has emptied this table.
	db.MustExec(`INSERT INTO partial_shortlists SELECT 9, num, 0, '' FROM jobs`)
	// The view looks up parents, and MySQL would scan an empty table.
	db.MustExec(`INSERT INTO company_parents (company_id, revision, parent_id) SELECT id, 1, 'parent' FROM jobs`)
	db.MustExec(`ANALYZE TABLE candidates, candidate_versions, jobs, job_versions, company_parents,
		keyword_sets, audiences, shortlists, partial_shortlists`)
	if len(statements) < 100 {
		t.Fatalf("only %d statements were seen", len(statements))
	}
	for _, statement := range statements {
		if slices.ContainsFunc(wholeReads, func(start string) bool { return strings.HasPrefix(statement, start) }) {
			continue
		}
		for _, access := range testbed.Explain(t, w.dsn, statement) {
			// MySQL rightly scans a table of a few rows.
			if access.Scan && access.Rows > 200 {
				t.Errorf("%+v for %.400s", access, statement)
			}
		}
	}
	byValue, bySubquery := "'"+w.market.Candidates[1].ID+"'", "(SELECT id FROM candidates WHERE num = 2)"
	for _, candidate := range []string{byValue, bySubquery} {
		lookUp := "SELECT * FROM current_shortlists WHERE candidate_id = " + candidate
		for _, access := range testbed.Explain(t, w.dsn, lookUp) {
			// The view builds these tables for each pair: the job's employer with its parents, and the blocks.
			built := strings.HasPrefix(access.Table, "<") || access.Table == "l" || access.Table == "b"
			if access.Scan && !built || access.Rows > scout.MaxShortlistSize {
				t.Errorf("a look-up of %s in the view reads %+v", candidate, access)
			}
		}
	}
}
