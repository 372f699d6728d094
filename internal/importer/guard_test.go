package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
)

type member struct{ email, consent, active, place, pay, employer, blocks string }

func mailOf(i int) string { return fmt.Sprintf("m%d@example.com", i) }

// members is a file of the candidates m0 to m(n-1), after an edit. Every fourth has a block.
func members(n int, edit func(i int, m *member)) string {
	var file strings.Builder
	file.WriteString("id,email,consented_at,last_active_at,locations,min_salary,company_id,blocked_companies\n")
	for i := range n {
		m := member{mailOf(i), "2020-01-01", "2024-01-01", "東京都", "6000000", fmt.Sprint("own", i), ""}
		if i%4 == 0 {
			m.blocks = fmt.Sprint("co", i)
		}
		if edit != nil {
			edit(i, &m)
		}
		fmt.Fprintf(&file, "m%d,%s,%s,%s,%s,%s,%s,%s\n",
			i, m.email, m.consent, m.active, m.place, m.pay, m.employer, m.blocks)
	}
	return file.String()
}

func noBlocks(_ int, m *member) { m.blocks = "" }

func shifted(n int) string {
	return members(n, func(i int, m *member) { m.email = mailOf((i + 1) % n) })
}

func (w *world) everyone() (all []scout.Candidate) {
	require.NoError(w.t, w.db.Records.EachCandidate(w.t.Context(), func(c *scout.Candidate) { all = append(all, *c) }))
	return all
}

func (w *world) force(kind importer.Kind, text string) {
	w.t.Helper()
	require.NoError(w.t, w.try(kind, text, importer.Options{Force: true, By: audit.Staff{Actor: "ops"}}).err)
}

func (w *world) setStatus(id string, status scout.Status) {
	c := w.candidate(id).Candidate
	c.Status = status
	require.NoError(w.t, w.db.Records.PutCandidates(w.t.Context(), []scout.Candidate{c}))
}

func TestABrokenFeedOfCandidatesChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(100, nil))
	for i := range 5 {
		require.NoError(t, w.db.Consent.Unsubscribe(t.Context(), scout.Subject{Address: mailOf(i)}, consent.FromPage))
	}
	w.sql.MustExec(`UPDATE optouts SET at = '2021-01-01'`)
	revision := w.revision()
	first := func(n int, edit func(int, *member)) func(int, *member) {
		return func(i int, m *member) {
			if i < n {
				edit(i, m)
			}
		}
	}
	later := func(_ int, m *member) { m.consent = "2022-01-01" }
	for want, edit := range map[string]func(int, *member){
		"25 of the 25 candidates with blocked_companies would lose a block": noBlocks,
		"100 of the 100 candidates with company_id":                         func(_ int, m *member) { m.employer = "" },
		"100 of the 100 candidates with consented_at":                       later,
		"5 of the 5 candidates who unsubscribed":                            first(5, later),

		"have it change its unit":  func(_ int, m *member) { m.pay = "500000" },
		"change its unit":          func(_ int, m *member) { m.pay = "60000000" },
		"min_salary would lose it": func(_ int, m *member) { m.pay = "" },
		"locations would lose it":  func(_ int, m *member) { m.place = "" },
		"would change address":     func(_ int, m *member) { m.email = "x" + m.email },
		"3 of the 100 candidates would take another": first(3, func(i int, m *member) {
			m.email = mailOf((i + 1) % 3)
		}),
	} {
		dry := w.try(importer.Candidates, members(101, edit), importer.Options{DryRun: true})
		r := w.try(importer.Candidates, members(101, edit), importer.Options{})
		require.ErrorIs(t, r.err, importer.ErrMassChange, want)
		require.ErrorContains(t, r.err, want)
		require.ErrorContains(t, r.err, "--force")
		require.Equal(t, dry, r)
		require.Equal(t, 101, r.Withheld+r.Unchanged)
		require.Equal(t, revision, w.revision(), want)
	}
}

func TestChurnPasses(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(200, nil))
	summary := w.load(importer.Candidates, members(500, func(i int, m *member) {
		if m.active = "2024-01-02"; i%20 == 0 {
			m.email, m.consent, m.pay, m.employer = "new"+m.email, "2023-01-01", "5000000", "other"
		}
		if i < 12 {
			m.blocks = ""
		}
	}))
	require.Equal(t, importer.Summary{Rows: 500, Added: 300, Updated: 200, UnmatchedBlocks: 122}, summary)
	require.Len(t, w.everyone(), 500)
	require.Equal(t, "newm0@example.com", w.candidate("m0").Email)
	require.Empty(t, w.candidate("m0").BlockedCompanies)
}

func TestNoBatchWidensBeforeTheVerdict(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(4400, nil))
	revision := w.revision()
	r := w.try(importer.Candidates, members(4400, func(i int, m *member) {
		if i == 0 || i >= 3900 {
			m.blocks = ""
		}
	}), importer.Options{})
	require.ErrorContains(t, r.err, "126 of the 1100")
	require.Equal(t, revision, w.revision())
}

func TestARefusedFeedStillLimitsMail(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(40, nil))
	w.try(importer.Candidates, "id,blocked_companies\nm9,['x']\n", importer.Options{})
	r := w.try(importer.Candidates, members(39, func(i int, m *member) {
		m.employer, m.blocks = fmt.Sprint("own", i+1), ""
		if i == 4 {
			m.consent, m.pay = "", "7000000"
		}
	})+"twin,m7@example.com,2020-01-01,,,,,co\n", importer.Options{Replace: true})
	require.ErrorIs(t, r.err, importer.ErrMassChange)
	m4 := w.candidate("m4")
	require.Equal(t, []string{"own4", "co4", "own5"}, m4.Avoids())
	require.Zero(t, m4.ConsentedAt)
	require.EqualValues(t, 7_000_000, m4.MinSalary.V)
	require.Len(t, w.everyone(), 40)
	const held = `SELECT candidate_id FROM holds ORDER BY candidate_id`
	require.Equal(t, []string{"m39", "m7", "m9"}, w.column(held))

	// The repair takes back a block of everyone's, and is not asked about it.
	w.load(importer.Candidates, members(40, nil))
	require.Equal(t, []string{"own4", "co4"}, w.candidate("m4").Avoids())
	require.Empty(t, w.column(held))
}

func TestARejectedRowCountsAgainstADeferredOne(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(1))
	const twice = "id,email,blocked_companies\nc2,c2@example.com,\nc2,c2@example.com,co\n"
	w.try(importer.Candidates, twice, importer.Options{})
	require.Equal(t, []string{"c2"}, w.column(`SELECT candidate_id FROM holds`))

	const header = "id,company_id,title,status\n"
	w.load(importer.Jobs, header+"j1,co,t,closed\n")
	w.try(importer.Jobs, header+"j1,co,t,open\nj1,co,t,closed\nj2,co,t,open\nj2,co,t,closed\n", importer.Options{})
	require.True(t, w.job("j1").Closed && w.job("j2").Closed)
}

func TestForceIsAudited(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(20, nil))
	w.force(importer.Candidates, members(20, nil))
	w.force(importer.Candidates, members(20, noBlocks))
	require.Empty(t, w.candidate("m0").BlockedCompanies)
	const entry = "ops force-import import 3: 5 of the 5 candidates with blocked_companies would lose a block"
	require.Equal(t, []string{entry}, w.column(`SELECT CONCAT_WS(' ', actor, action, object) FROM audit_log`))
}

func groups(parent string) string {
	file := "company_id,parent_id\n"
	for i := range 12 {
		file += fmt.Sprintf("co%d,%s\n", i, parent)
	}
	return file
}

func (w *world) parents() scout.CompanyTree {
	tree, err := w.db.Companies.Parents(w.t.Context(), w.revision())
	require.NoError(w.t, err)
	return tree
}

func TestEmptiedParentsAreRefused(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Companies, groups("top"))
	r := w.try(importer.Companies, groups("")+"new,top\n", importer.Options{})
	require.ErrorContains(t, r.err, "12 of the 12 companies with parent_id")
	require.Equal(t, []int{1, 0, 12}, []int{r.Added, r.Updated, r.Withheld})
	require.Len(t, w.parents(), 13)

	w.load(importer.Companies, "company_id,parent_id\nco1,\ntop,co1\n")
	require.Equal(t, []string{"co2", "top", "co1"}, w.parents().Lineage("co2"))
}

func TestARefusedSourceSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(20, nil))
	const query = `SELECT id, '' AS blocked_companies FROM candidates`
	feed := importer.Feed{Kind: importer.Candidates, DSN: w.dsn, Query: query}
	sources := importer.Sources{Store: w.db, Feeds: []importer.Feed{feed}, Zone: tokyo}
	_, err := sources.Pull(t.Context(), feed, importer.Options{})
	require.ErrorIs(t, err, importer.ErrMassChange)
	stale, err := sources.Staleness(t.Context())
	require.NoError(t, err)
	require.Contains(t, stale.String(), "source_candidates was refused: 5 of the 5 candidates with blocked_companies")

	_, err = sources.Pull(t.Context(), feed, importer.Options{Force: true})
	require.NoError(t, err)
	refusals, err := sources.Refusals(t.Context())
	require.NoError(t, err)
	require.Empty(t, refusals)
}
