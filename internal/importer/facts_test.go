package importer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/storetest"
)

func TestOptOutsAreRepeatable(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(1))
	const file = "candidate_id,email,at,reason\nc1,,2025-04-01,\nc9,,2025-04-01 09:00,bounce\n" +
		",X@example.com,2025-04-01,Complaint\nc1,,2025/4/1,unsubscribe\n"
	require.Equal(t, importer.Summary{Rows: 4, Added: 3, Unchanged: 1}, w.load(importer.OptOuts, file))
	require.ElementsMatch(t, []string{
		"c1 c1@example.com unsubscribe 2025-03-31 15:00", "c9  bounce 2025-04-01 00:00",
		" x@example.com complaint 2025-03-31 15:00",
	}, w.column(`SELECT CONCAT_WS(' ', candidate_id, address, reason, LEFT(at, 16)) FROM optouts`))

	w.load(importer.Candidates, "id,email\nc1,moved@example.com\n")
	revision := w.revision()
	require.Equal(t, 4, w.load(importer.OptOuts, file).Unchanged)
	require.Equal(t, revision, w.revision())
	require.Equal(t, []string{"in:2: candidate_id or email: a value is required"},
		w.try(importer.OptOuts, "candidate_id,at\n,2025-04-01\nc1,\n", importer.Options{}).problems)
}

func TestAnOptOutByAddressOutlastsTheAddress(t *testing.T) {
	w := newWorld(t)
	w.load(importer.OptOuts, "email,at,reason\nc1@example.com,2025-04-01,\nc2@example.com,2025-04-01,bounce\n")
	w.load(importer.Candidates, people(3))
	require.NoError(t, w.db.Consent.Block(t.Context(), scout.Subject{Address: "c3@example.com"}, "rival", "page"))
	for _, domain := range []string{"new.example", "example.com", "new.example"} {
		w.load(importer.Candidates, fmt.Sprintf("id,email\nc1,c1@%s\nc2,c2@%[1]s\nc3,c3@%[1]s\n", domain))
	}
	require.Equal(t, []string{"c1"}, w.column(`SELECT candidate_id FROM optouts WHERE candidate_id <> ''`))
	require.Equal(t, []string{"c3"}, w.column(`SELECT candidate_id FROM exclusions WHERE candidate_id <> ''`))
}

func TestARejectedOptOutOrExclusionHoldsItsSubject(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(8))
	const file = "candidate_id,email,at,reason\nc1,,2025-04-01,delivered\n,c2@example.com,soon,\n"
	require.Len(t, w.try(importer.OptOuts, file, importer.Options{DryRun: true}).problems, 2)
	require.Len(t, w.try(importer.Candidates, "id,years\nc3,many\n", importer.Options{DryRun: true}).problems, 1)
	require.Empty(t, w.held())
	require.Len(t, w.try(importer.OptOuts, file, importer.Options{}).problems, 2)
	require.ElementsMatch(t, []string{"c1", "c2"}, w.held())

	require.Equal(t, 1, w.try(importer.OptOuts, "candidate_id,at\nc3,Apr 1, 2025\n", importer.Options{}).Held)
	require.Equal(t, 1, w.try(importer.OptOuts, `{"candidate_id": "c4", "at": 2025-04-01}`, importer.Options{}).Held)
	r := w.try(importer.Exclusions, "candidate_id,company_id\nc5,a|b\nc6,a,b\nc7,\nc8,a\n", importer.Options{})
	require.Equal(t, importer.Summary{Rows: 4, Added: 1, Rejected: 3, Held: 2, UnmatchedBlocks: 1}, r.Summary)
	require.Equal(t, []string{"c1", "c2", "c3", "c4", "c5", "c6"}, w.held())
}

func TestExclusionsAreRepeatable(t *testing.T) {
	w := newWorld(t)
	const file = "candidate_id,job_id,company_id,reason\nc1,j1,,applied\nc1,,x,\nc2,j2,y,hired\n"
	require.Equal(t, 3, w.load(importer.Exclusions, file).Added)
	require.Equal(t, 3, w.load(importer.Exclusions, file).Unchanged)
	require.EqualValues(t, 1, w.revision())
	require.ElementsMatch(t, []string{"c1/j1//applied", "c1//x/", "c2/j2//hired", "c2//y/hired"},
		w.column(`SELECT CONCAT_WS('/', candidate_id, job_id, company_id, reason) FROM exclusions`))
}

func TestCompanies(t *testing.T) {
	w := newWorld(t)
	const withCycles = "company_id,parent_id\nshop,retail\nretail,group\ngroup,shop\nself,self\n"
	r := w.try(importer.Companies, withCycles, importer.Options{})
	const cycle = "parent_id: the company would be its own ancestor"
	require.Equal(t, []string{"in:4: " + cycle, "in:5: " + cycle}, r.problems)
	detached := w.load(importer.Companies, "company_id,parent_id\nshop,retail\nretail,\n")
	require.Equal(t, importer.Summary{Rows: 2, Updated: 1, Unchanged: 1}, detached)
	lineages := map[int64][]string{0: {"shop"}, 1: {"shop", "retail", "group"}, 2: {"shop", "retail"}}
	for revision, lineage := range lineages {
		tree, err := w.db.Companies.Parents(t.Context(), revision)
		require.NoError(t, err)
		require.Equal(t, lineage, tree.Lineage("shop"))
	}
}

// history returns every mail that a revision knows, as often as it is stored.
func (w *world) history(revision int64) (sent []scout.PastMail) {
	w.t.Helper()
	candidates, jobs := w.column(`SELECT id FROM candidates ORDER BY num`), w.column(`SELECT id FROM jobs ORDER BY num`)
	blocks, err := storetest.History(w.t.Context(), w.db, revision, 0)
	require.NoError(w.t, err)
	for _, block := range blocks {
		for job, packed := range block.Pairs.Jobs() {
			for candidate := range packed.All() {
				mail := scout.PastMail{CandidateID: candidates[candidate-1], JobID: jobs[job-1], Day: block.Day}
				sent = append(sent, mail)
			}
		}
	}
	return sent
}

func TestHistoryComesBeforeItsRecords(t *testing.T) {
	w := newWorld(t)
	const file = "candidate_id,job_id,sent_at\nc2,j1,2025-04-01T15:00:00Z\nc2,j1,2025-04-02\nc1,j1,2025-04-02\n"
	want := importer.Summary{Rows: 3, Added: 2, Unchanged: 1}
	require.Equal(t, want, w.try(importer.History, file, importer.Options{DryRun: true}).Summary)
	require.Empty(t, w.column(`SELECT id FROM candidates`))
	require.Equal(t, want, w.load(importer.History, file))
	require.Equal(t, 3, w.load(importer.History, file).Unchanged)
	require.EqualValues(t, 1, w.revision())

	require.Equal(t, 3, w.load(importer.Candidates, people(3)).Added)
	day, err := scout.ParseDate("2025-04-02")
	require.NoError(t, err)
	require.ElementsMatch(t, []scout.PastMail{
		{CandidateID: "c1", JobID: "j1", Day: day},
		{CandidateID: "c2", JobID: "j1", Day: day},
	}, w.history(w.revision()))
}

func TestHistoryInAnyOrderIsStoredOnce(t *testing.T) {
	const days = 3
	w, random := newWorld(t), rand.New(rand.NewPCG(1, 2))
	loader := w.db.History.LoadHistory(imports.Write, 150)
	distinct, pinned := map[scout.PastMail]bool{}, map[int64][]scout.PastMail{}
	total := 0
	for range 12 {
		batch := make([]scout.PastMail, 100)
		for i := range batch {
			batch[i] = scout.PastMail{
				CandidateID: fmt.Sprint("c", random.IntN(40)),
				JobID:       fmt.Sprint("j", random.IntN(10)),
				Day:         scout.Date(20000 + random.IntN(days)),
			}
			distinct[batch[i]] = true
		}
		added, _, err := loader.Add(t.Context(), batch)
		require.NoError(t, err)
		total += added
		pinned[w.revision()] = w.history(w.revision())
	}
	require.Len(t, distinct, total)
	require.ElementsMatch(t, slices.Collect(maps.Keys(distinct)), w.history(w.revision()))
	blocks, err := storetest.History(t.Context(), w.db, w.revision(), 0)
	require.NoError(t, err)
	require.Len(t, blocks, days)
	for revision, sent := range pinned {
		require.ElementsMatch(t, sent, w.history(revision))
	}
}
