package api

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/explain"
	"scoutmail/internal/keyword"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
)

// TestTheAPI shares one site among its cases, which run in order.
func TestTheAPI(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var people []string
	for i := range 12 {
		people = append(people, fmt.Sprintf(`{"id": "c%d", "email": "c%[1]d@example.com", "title": "Engineer",
			"skills": ["Go"], "consented_at": "2020-01-01", "blocked_companies": "globex"}`, i))
	}
	s.put(t, "candidates", people...)
	s.put(t, "jobs", `{"id": "a/1", "company_id": "acme", "title": "Engineer", "skills": "Go"}`,
		`{"id": 12345678901234567890, "company_id": "initech", "title": "Cook"}`)
	s.send(t, http.StatusConflict, call{path: "/candidates/c0/shortlist"})
	s.match(t)
	_, err := s.Store.Ledger.OpenSlot(t.Context(), scout.SlotKey{Date: 20_000, Name: "morning"}, time.Now())
	require.NoError(t, err)

	t.Run("roles", s.testRoles)
	t.Run("reading", s.testReading)
	t.Run("refusals", s.testRefusals)
	t.Run("records", s.testRecords)
	t.Run("every kind", s.testEveryKind)
	t.Run("results by arm", s.testResultsByArm)
	t.Run("paging of runs and slots", s.testStatusPaging)
	t.Run("MySQL is down", s.testMySQLDown)
	t.Run("Solr is down", s.testSolrDown)
	t.Run("too busy", s.testTooBusy)
	t.Run("bad requests", s.testBadRequests)
	t.Run("tokens", s.testTokens)
}

func (s *site) testRoles(t *testing.T) {
	needs := map[call]scout.Access{
		{path: "/openapi.json"}:                    scout.Viewer,
		{path: "/docs"}:                            scout.Viewer,
		{path: "/runs"}:                            scout.Viewer,
		{path: "/slots"}:                           scout.Viewer,
		{path: "/results"}:                         scout.Viewer,
		{path: "/audience", body: `{"id": "a/1"}`}: scout.Viewer,
		{path: "/keywords", body: `{"keywords": "Go", "text": "Go"}`}: scout.Viewer,
		{path: "/candidates/c0/shortlist"}:                            scout.Support,
		{path: "/candidates/c0/jobs/a%2F1"}:                           scout.Support,
		{path: "/jobs/a%2F1/candidates"}:                              scout.Support,
		{path: "/records/optouts", body: "[]"}:                        scout.Support,
		{path: "/records/candidates", body: "[]"}:                     scout.Operator,
	}
	for c, role := range needs {
		for has, token := range s.tokens {
			c.token = token
			s.send(t, map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[has.Allows(role)], c)
		}
		c.token = "wrong"
		assert.Equal(t, "Bearer", s.send(t, http.StatusUnauthorized, c).Header().Get("WWW-Authenticate"))
	}
	s.send(t, http.StatusUnauthorized, call{path: "/nothing", token: "wrong"})
	s.send(t, http.StatusNotFound, call{path: "/nothing"})

	entries, err := s.Store.Audit.Recent(t.Context(), 100)
	require.NoError(t, err)
	var looks []string
	for _, e := range entries {
		if e.Action == "look" && e.Object == "shortlist" {
			looks = append(looks, e.Actor+" "+e.CandidateID)
		}
	}
	assert.ElementsMatch(t, []string{"token support c0", "token operator c0"}, looks)
}

func (s *site) testReading(t *testing.T) {
	get := func(path string) call { return call{path: path} }
	list := decode[Shortlist](t, s.send(t, http.StatusOK, get("/candidates/c0/shortlist")))
	require.Len(t, list.Jobs, 2)
	assert.Equal(t, []string{"a/1", "12345678901234567890"}, []string{list.Jobs[0].JobID, list.Jobs[1].JobID})
	assert.Contains(t, fmt.Sprint(list.Jobs[0].Reasons), "Go")
	japanese := s.send(t, http.StatusOK, call{path: "/candidates/c0/shortlist", language: "ja"})
	assert.Regexp(t, `\p{Katakana}|\p{Hiragana}`, fmt.Sprint(decode[Shortlist](t, japanese).Jobs[0].Reasons))

	pair := decode[explain.Pair](t, s.send(t, http.StatusOK, get("/candidates/c0/jobs/a%2F1")))
	assert.Equal(t, list.Jobs[0].Score, pair.Score)
	assert.Equal(t, 1, pair.Rank)

	whole := decode[BestCandidates](t, s.send(t, http.StatusOK, get("/jobs/a%2F1/candidates")))
	require.Len(t, whole.Candidates, 12)
	var paged []RankedCandidate
	for offset, more := 0, true; more; more = offset > 0 {
		path := fmt.Sprint("/jobs/a%2F1/candidates?limit=4&offset=", offset)
		page := decode[BestCandidates](t, s.send(t, http.StatusOK, get(path)))
		require.Len(t, page.Candidates, 4)
		paged, offset = append(paged, page.Candidates...), page.NextOffset
	}
	assert.Equal(t, whole.Candidates, paged)

	assert.Equal(t, int64(24), decode[Runs](t, s.send(t, http.StatusOK, get("/runs"))).Runs[0].EligiblePairs)
	assert.Equal(t, "waiting", decode[Slots](t, s.send(t, http.StatusOK, get("/slots"))).Slots[0].Status)
	assert.Contains(t, s.send(t, http.StatusOK, get("/results?by=job")).Body.String(), `"rows":[]`)
	trial := call{path: "/keywords", body: `{"keywords": "Java", "text": "JavaScript"}`}
	assert.False(t, decode[keyword.Explanation](t, s.send(t, http.StatusOK, trial)).Finds)

	page := s.send(t, http.StatusOK, get("/docs")).Body.String()
	assert.Contains(t, page, "</html>")
	assert.NotRegexp(t, `src=|href="[^#]|url\(|@import`, page)
	for path := range s.huma.OpenAPI().Paths {
		assert.Contains(t, page, path)
	}
}

func (s *site) testRefusals(t *testing.T) {
	s.put(t, "optouts", `{"candidate_id": "c2"}`)
	s.put(t, "exclusions", `{"candidate_id": "c3", "company_id": "acme"}`)
	s.put(t, "candidates", `{"id": "c4", "status": "paused"}`)
	for id, jobs := range map[string]int{"c2": 0, "c3": 1, "c4": 0, "c5": 2} {
		list := decode[Shortlist](t, s.send(t, http.StatusOK, call{path: "/candidates/" + id + "/shortlist"}))
		assert.Len(t, list.Jobs, jobs, id)
	}
	reply := s.send(t, http.StatusOK, call{path: "/jobs/a%2F1/candidates"})
	assert.Len(t, decode[BestCandidates](t, reply).Candidates, 9)
	assert.NotRegexp(t, `"c[234]"`, reply.Body.String())
}

func (s *site) testRecords(t *testing.T) {
	reply := s.send(t, http.StatusUnprocessableEntity, call{path: "/records/candidates", body: `[
		{"id": "c20", "email": "c20@example.com"},
		{"id": "c20", "email": "c20@example.com"}, {"id": "c1", "email": "private-text"}, 7]`})
	result := decode[Imported](t, reply)
	assert.Equal(t, []int{1, 1, 2, 1}, []int{result.Added, result.Repeated, result.Rejected, result.Held})
	require.Len(t, result.RejectedRows, 2)
	assert.Equal(t, RejectedRow{3, "email", result.RejectedRows[0].Cause}, result.RejectedRows[0])
	assert.Equal(t, 4, result.RejectedRows[1].Row)
	assert.NotContains(t, reply.Body.String(), "private-text")
	assert.Contains(t, s.send(t, http.StatusOK, call{path: "/candidates/c20/shortlist"}).Body.String(), `"jobs":[]`)

	s.send(t, http.StatusOK, call{
		path: "/records/candidates?dry_run=true", body: `[{"id": "c21", "email": "c21@example.com"}]`,
	})
	s.send(t, http.StatusNotFound, call{path: "/candidates/c21/shortlist"})

	var unblocked []string
	for i := range 12 {
		unblocked = append(unblocked, fmt.Sprintf(`{"id": "c%d", "blocked_companies": null}`, i))
	}
	broken := call{path: "/records/candidates", body: "[" + strings.Join(unblocked, ",") + "]"}
	result = decode[Imported](t, s.send(t, http.StatusUnprocessableEntity, broken))
	assert.Equal(t, 12, result.Withheld)
	assert.Contains(t, result.Refusal, "looks broken")
	logged, err := s.Store.Imports.Latest(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, "api:platform", logged[0].Source)
	assert.Equal(t, imports.Refused, logged[0].State)
}

func (s *site) testBadRequests(t *testing.T) {
	for c, location := range map[call]string{
		{path: "/runs?limit=0"}:                                      "query.limit",
		{path: "/runs?limt=1"}:                                       "query.limt",
		{path: "/results?by=candidate"}:                              "query.by",
		{path: "/results?from=yesterday"}:                            "query.from",
		{path: "/results?from=2026-04-02&to=2026-04-01"}:             "query.to",
		{path: "/records/people", body: "[]"}:                        "path.kind",
		{path: "/records/jobs", body: `{"id": "j"}`}:                 "body",
		{path: "/records/jobs", body: `[{"id": "j"},`}:               "body",
		{path: "/records/jobs", body: `[][]`}:                        "body",
		{path: "/keywords", body: `{"keywords": "(Go", "text": ""}`}: "body.keywords",
	} {
		problem := decode[huma.ErrorModel](t, s.send(t, http.StatusUnprocessableEntity, c))
		assert.Equal(t, location, problem.Errors[0].Location, c)
	}
	for path, location := range map[string]string{
		"/candidates/nobody/shortlist": "path.candidate_id",
		"/candidates/%FF/shortlist":    "path.candidate_id",
		"/candidates/c0/jobs/none":     "path.job_id",
		"/jobs/none/candidates":        "path.job_id",
	} {
		problem := decode[huma.ErrorModel](t, s.send(t, http.StatusNotFound, call{path: path}))
		assert.Equal(t, location, problem.Errors[0].Location, path)
	}
	logged, err := s.Store.Imports.List(t.Context(), imports.Filter{Kind: "jobs"}, math.MaxInt64, 1)
	require.NoError(t, err)
	assert.Equal(t, imports.Failed, logged[0].State, "a push that cannot be read is logged too")

	tooMany := "[" + strings.Repeat("{},", maxRecords) + "{}]"
	s.send(t, http.StatusRequestEntityTooLarge, call{path: "/records/jobs", body: tooMany})
	s.send(t, http.StatusRequestEntityTooLarge, call{path: "/audience", body: strings.Repeat(" ", maxDraftBytes+1)})
}

func (s *site) testTokens(t *testing.T) {
	ctx, tokens := t.Context(), s.Store.Tokens
	secret, err := tokens.Create(ctx, tester, "busy", scout.Viewer)
	require.NoError(t, err)
	_, err = tokens.Create(ctx, tester, "busy", scout.Operator)
	require.ErrorContains(t, err, "already")

	// A rate of 0 never lets a request through, however slowly the test runs.
	s.Rate = 0
	limited := s.send(t, http.StatusTooManyRequests, call{path: "/runs", token: secret})
	assert.Equal(t, "1", limited.Header().Get("Retry-After"))
	s.send(t, http.StatusOK, call{path: "/runs"})

	list, err := tokens.List(ctx)
	require.NoError(t, err)
	assert.NotNil(t, list[0].LastUsedAt)
	require.NoError(t, tokens.Revoke(ctx, tester, "busy"))
	require.Error(t, tokens.Revoke(ctx, tester, "busy"))
	s.send(t, http.StatusUnauthorized, call{path: "/runs", token: secret})
}
