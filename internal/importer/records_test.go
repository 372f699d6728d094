package importer_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/synthetic"
)

func TestPartialRowsKeepAndClear(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, `{"id": 12345678901234567890, "email": "A@Example.com", "title": "SRE", `+
		`"years": 3, "blocked_companies": ["x", 7], "age": 40}
{"id": "007", "email": "b@example.com"}
{"id": "7", "email": "c@example.com"}`)
	const id = "12345678901234567890"
	first := w.candidate(id)
	require.Equal(t, []string{"a@example.com", "b@example.com", "c@example.com"},
		w.column(`SELECT address FROM candidates ORDER BY num`))

	require.Equal(t, 1, w.load(importer.Candidates, "id,years,name\n"+id+",,Sample\n").Updated)
	second := w.candidate(id)
	require.Equal(t, scout.Candidate{
		ID: id, Email: "A@Example.com", Name: "Sample", Title: "SRE", BlockedCompanies: []string{"x", "7"},
	}, second.Candidate)
	require.Equal(t, []any{first.Num, first.TextRevision, first.TextDigest},
		[]any{second.Num, second.TextRevision, second.TextDigest})

	w.load(importer.Candidates, `{"id": "`+id+`", "title": null}`)
	require.Equal(t, w.revision(), w.candidate(id).TextRevision)
	pinned, err := w.db.Records.Candidate(t.Context(), first.Revision, id)
	require.NoError(t, err)
	require.Equal(t, first, pinned)
}

func TestUnchangedRecordsCostNoRevision(t *testing.T) {
	w := newWorld(t)
	market := synthetic.New(synthetic.Options{Seed: 1, Jobs: 1200, Candidates: 1200, Today: time.Now()})
	candidates, jobs := generate(market)
	require.NoError(t, w.db.Records.PutCandidates(t.Context(), candidates))
	require.NoError(t, w.db.Records.PutJobs(t.Context(), jobs))
	revision := w.revision()

	require.NoError(t, w.db.Records.PutCandidates(t.Context(), candidates))
	require.Equal(t, 1200, w.load(importer.Candidates, jsonLines(t, candidates, candidateObject)).Unchanged)
	require.Equal(t, 1200, w.load(importer.Jobs, jsonLines(t, jobs, jobObject)).Unchanged)
	require.Equal(t, revision, w.revision())
}

func TestBadRowsAreReportedAndTheRestLoad(t *testing.T) {
	w := newWorld(t)
	for kind, rows := range map[importer.Kind]map[string]string{
		importer.Candidates: {
			`"name": "No Address"`:           "email: a new record needs a value",
			`"email": "secret.example.com"`:  "email: the address has no @",
			`"consented_at": "2999-01-01"`:   "consented_at: consent is dated in the future",
			`"last_active_at": "01/02/2024"`: "last_active_at: the order of day, month and year is ambiguous",
			`"min_salary": "日給1万円"`:          "min_salary: this is weekly or daily",

			`"blocked_companies": ["a,b"]`: "blocked_companies: item 1: a company id cannot contain a list separator",

			`"blocked_companies": "['a', 'b']"`:  "blocked_companies: write the list as",
			`"blocked_companies": [{"id": "a"}]`: "blocked_companies: expected a list of strings",
			`"blocked_company": "a"`:             `column "blocked_company" is unknown, but close to blocked_companies`,
			`"skills": [], "skills": []`:         "the JSON object has the same key twice",
			`"locale": "fr"`:                     "locale: expected ja or en",
			"\"name\": \"secret\x8d\x82\"":       "the text is not valid in its encoding",

			`"name": "` + strings.Repeat("x", 8001) + `"`: "name: longer than 8000 characters",
			`"resume": "` + strings.Repeat("x", 9<<20):    "the row is longer than 4 MiB",
			`"skills": ` + strings.Repeat("[", 1<<20):     "the JSON is malformed",
		},
		importer.Jobs: {
			`"title": "t"`:                 "company_id: a new record needs a value",
			`"scout_keywords": "(Go OR"`:   "scout_keywords: ",
			`"status": "unheard"`:          "status: expected open or closed",
			`"daily_quota": -1`:            "daily_quota: the number is negative",
			`"url": "javascript:alert(1)"`: "url: expected a link",

			`"company_id": "c", "title": "t", "salary_min": 2e6, "salary_max": 1e6`: "salary_min: it is above " +
				"salary_max",
			`"company_id": "c", "title": "t", "scout_min_years": 5, "scout_max_years": 3`: "scout_min_years: it is " +
				"above scout_max_years",
		},
	} {
		good := `{"id": "good", "email": "g@example.com", "company_id": "c", "title": "t"}`
		for members, cause := range rows {
			r := w.try(kind, "\n"+`{"id": "bad", `+members+"}\n"+good, importer.Options{})
			require.NoError(t, r.err, cause)
			require.Len(t, r.problems, 1, cause)
			require.Contains(t, r.problems[0], "in:2: "+cause)
			require.NotContains(t, r.problems[0], "secret")
			require.Equal(t, []int{1, 1}, []int{r.Rejected, r.Added + r.Unchanged}, cause)
		}
	}
}

func TestRejectedRowHoldsItsCandidate(t *testing.T) {
	w := newWorld(t)
	for name, text := range map[string]string{
		"bad value":          "id,years\nc1,1\nc2,many\nc3,1\n",
		"cleared address":    "id,email\nc2,\nc3,c3@example.com\n",
		"too many cells":     "id,blocked_companies\nc2,a,b\nc3,a\n",
		"unclosed quote":     "id,blocked_companies\nc2,\"a\nc3,\"b\"\n",
		"quote to the end":   "id,blocked_companies\nc2,\"a\nc3,c\n",
		"slipped id":         "name,id,email\nSample, Jr.,c2,c2@example.com\nx,c3,c3@example.com\n",
		"no id":              "id,email\n,C2@example.com\nc3,c3@example.com\n",
		"broken JSON":        `{"years": 1x, "id": "c2"}` + "\n" + `{"id": "c3"}`,
		"JSON with no start": `"id": "c2", "years": 1}` + "\n" + `{"id": "c3"}`,
		"duplicate":          "id,blocked_companies\nc2,a\nc2,b\nc3,d\n",
		"bad, then good":     "id,years\nc2,many\nc2,1\nc3,2\n",
	} {
		w.load(importer.Candidates, people(3))
		w.load(importer.Candidates, "id,email,blocked_companies\nc2,c2@example.com,\n")
		require.Empty(t, w.held(), "after %s", name)
		r := w.try(importer.Candidates, text, importer.Options{})
		require.NoError(t, r.err, name)
		require.Equal(t, []string{"c2"}, w.held(), name)
		require.Equal(t, 1, r.Held, name)
		require.Positive(t, r.Updated+r.Unchanged, name)
	}
}

func TestAHoldOutlastsAGoodRowFurtherDown(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, "id,email\nc4500,c4500@example.com\n")
	r := w.try(importer.Candidates, strings.Replace(people(4500), "c1,c1@", ",c4500@", 1), importer.Options{})
	require.Equal(t, 1, r.Held)
	require.Equal(t, []string{"c4500"}, w.held())
}

func TestRejectedRowStillStopsItsJob(t *testing.T) {
	w := newWorld(t)
	const header = "id,company_id,title,status,closes_at,daily_quota,scout_keywords\n"
	const known = header + "j1,c,t,open,,,\nj2,c,t,open,2030-01-31,9,\nj3,c,t,closed,2030-01-31,9,\nj4,c,t,open,,9,\n"
	w.load(importer.Jobs, known+"retired,c,t,open,,,\n")
	require.Equal(t, 1, w.try(importer.Jobs, known, importer.Options{Replace: true}).Retired)
	j1, j2, j3, j4 := w.job("j1").Job, w.job("j2").Job, w.job("j3").Job, w.job("j4").Job

	r := w.try(importer.Jobs, header+"j1,c,new,closed,,,(\nj2,c,,open,2030-01-01 00:00Z,0,\n"+
		"j3,c,t,open,2031-01-01,10,(\nj4,c,t,open,soon,few,\n"+
		"retired,c,t,open,,1,(\nnew,c,t,closed,,,(\n", importer.Options{})
	require.Equal(t, importer.Summary{Rows: 6, Rejected: 6}, r.Summary)
	for i, problem := range r.problems {
		require.Equal(t, i < 2, strings.HasSuffix(problem, "applies all the same"), problem)
	}
	j1.Closed, j2.ClosesAt, j2.DailyQuota = true, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), scout.Some(0)
	require.Equal(t, []scout.Job{j1, j2, j3, j4},
		[]scout.Job{w.job("j1").Job, w.job("j2").Job, w.job("j3").Job, w.job("j4").Job})
	require.Len(t, w.column(`SELECT id FROM jobs WHERE revision IS NOT NULL`), 4)
}

func TestDuplicates(t *testing.T) {
	w := newWorld(t)
	r := w.try(importer.Candidates, people(4500)+"c1,c1@example.com\nc2,other@example.com\n", importer.Options{})
	require.Equal(t, importer.Summary{Rows: 4502, Added: 4500, Repeated: 1, Rejected: 1, Held: 1}, r.Summary)
	require.Contains(t, r.problems[0], "in:4502: id: duplicate of line 2")
	require.Contains(t, r.problems[1], "in:4503: id: duplicate of line 3")
	require.Equal(t, "c2@example.com", w.candidate("c2").Email)
}

func TestRejectsCanBeFixedAndImported(t *testing.T) {
	w := newWorld(t)
	var rejects bytes.Buffer
	w.try(importer.Jobs, "id;company_id;title;scout_keywords;status\n"+
		"j1;c;=1+1;-Java;unheard\nj2;c;t;;open\nj3;c;\"t;;open\n", importer.Options{Rejects: &rejects})
	require.Contains(t, rejects.String(), ",j1,c,'=1+1,'-Java,unheard\n")

	r := w.try(importer.Jobs, strings.Replace(rejects.String(), "unheard", "closed", 1), importer.Options{})
	require.Equal(t, importer.Summary{Rows: 2, Added: 1, Rejected: 1}, r.Summary)
	require.Equal(t, scout.Job{
		ID: "j1", CompanyID: "c", Title: "=1+1", Closed: true, Scout: scout.Conditions{Keywords: "-Java"},
	}, w.job("j1").Job)

	rejects.Reset()
	w.try(importer.Jobs, "[\n {\n\"id\": \"j4\"}\n]", importer.Options{Rejects: &rejects})
	require.Equal(t, "{ \"id\": \"j4\"}\n", rejects.String())
}

func TestDryRunWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(4))
	revision := w.revision()
	const text = "id,email\nc1,c1@example.com\nc2,new@example.com\nc3,bad\nc9,c9@example.com\n"
	dry := w.try(importer.Candidates, text, importer.Options{DryRun: true, Replace: true})
	require.Equal(t, importer.Summary{
		Rows: 4, Added: 1, Updated: 1, Unchanged: 1, Rejected: 1, Retired: 1, Held: 1,
	}, dry.Summary)
	require.Equal(t, revision, w.revision())
	require.Empty(t, w.held())
	require.Equal(t, dry, w.try(importer.Candidates, text, importer.Options{Replace: true}))
}

func TestReplace(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(10))
	w.load(importer.Candidates, "id,blocked_companies\nc10,x\n")
	before := w.candidate("c10")
	for text, cause := range map[string]string{
		"[]":                                "implausibly large drop",
		people(4):                           "implausibly large drop",
		strings.TrimSuffix(people(9), "\n"): "may be truncated",
		people(8) + "c9\n":                  "cut short",
	} {
		r := w.try(importer.Candidates, text, importer.Options{Replace: true})
		require.ErrorIs(t, r.err, importer.ErrRefused)
		require.ErrorContains(t, r.err, cause)
	}
	cutShort := w.try(importer.Candidates, `[{"id": "c1"},`, importer.Options{Replace: true, Force: true})
	require.ErrorContains(t, cutShort.err, "cut short")
	require.Equal(t, before.Revision, w.revision())

	require.Equal(t, 1, w.try(importer.Candidates, people(9), importer.Options{Replace: true}).Retired)
	_, err := w.db.Records.Candidate(t.Context(), w.revision(), "c10")
	require.ErrorIs(t, err, sqldb.ErrNotFound)
	require.Equal(t, 8, w.try(importer.Candidates, people(1), importer.Options{Replace: true, Force: true}).Retired)

	require.Equal(t, 9, w.load(importer.Candidates, people(10)).Added)
	back := w.candidate("c10")
	require.Equal(t, before.Candidate, back.Candidate)
	require.Equal(t, before.Num, back.Num)
}

func TestTheDSNCannotMoveTheStoresClock(t *testing.T) {
	w := newWorld(t)
	cfg, err := mysql.ParseDSN(w.dsn)
	require.NoError(t, err)
	cfg.Params = map[string]string{"time_zone": "'+09:00'"}
	db, err := store.Open(cfg.FormatDSN())
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Consent.Unsubscribe(t.Context(), scout.Subject{CandidateID: "c1"}, consent.FromPage))
	require.Equal(t, []string{"1"}, w.column(`SELECT at <= UTC_TIMESTAMP(6) FROM optouts`))
}

func TestFromMySQL(t *testing.T) {
	w := newWorld(t)
	w.sql.MustExec(`CREATE TABLE members
		(member_no BIGINT, mail TEXT, agreed DATETIME, seen TIMESTAMP, blocks JSON, title TEXT) CHARSET utf8mb4`)
	w.sql.MustExec(`INSERT INTO members
		VALUES (7, 'a@example.com', '2025-04-01 09:00:00', '2025-05-01 00:00:00+00:00', '["x", 12]', NULL)`)
	query := func(text string) result {
		options := importer.Options{Map: map[string]string{"member_no": "id"}}
		return w.from(importer.Candidates, importer.Query("platform", w.dsn, text), options)
	}
	require.NoError(t, query(`SELECT member_no, mail, agreed AS consented_at, seen AS last_active_at,
		blocks AS blocked_companies, title FROM members`).err)
	require.Equal(t, scout.Candidate{
		ID: "7", Email: "a@example.com", BlockedCompanies: []string{"x", "12"},
		ConsentedAt:  time.Date(2025, 4, 1, 0, 0, 0, 0, time.UTC),
		LastActiveAt: time.Date(2025, 5, 1, 0, 0, 0, 0, time.UTC),
	}, w.candidate("7").Candidate)

	for _, write := range []string{`DELETE FROM members`, `DROP TABLE members`} {
		require.ErrorContains(t, query(write).err, "READ ONLY")
	}
	require.Len(t, w.column(`SELECT mail FROM members`), 1)
}
