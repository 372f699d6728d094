package api

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/results"
)

// pagesOf follows a list's pages of two items to the end.
func pagesOf[B, Item any](t *testing.T, s *site, path string, split func(*B) ([]Item, More)) (pages [][]Item) {
	for offset := 0; len(pages) == 0 || offset > 0; {
		reply := s.send(t, http.StatusOK, call{path: fmt.Sprint(path, "limit=2&offset=", offset)})
		items, more := split(decode[B](t, reply))
		pages, offset = append(pages, items), more.NextOffset
	}
	return pages
}

func (s *site) testStatusPaging(t *testing.T) {
	for range 2 {
		s.match(t)
	}
	for _, name := range []string{"noon", "evening", "night"} {
		_, err := s.Store.Ledger.OpenSlot(t.Context(), scout.SlotKey{Date: 20_000, Name: name}, time.Now())
		require.NoError(t, err)
	}
	runs := pagesOf(t, s, "/runs?", func(page *Runs) (ids []scout.RunID, _ More) {
		for _, run := range page.Runs {
			ids = append(ids, run.ID)
		}
		return ids, page.More
	})
	assert.Equal(t, [][]scout.RunID{{3, 2}, {1}}, runs)
	slots := pagesOf(t, s, "/slots?", func(page *Slots) (names []string, _ More) {
		for _, slot := range page.Slots {
			names = append(names, slot.Name)
		}
		return names, page.More
	})
	assert.Equal(t, [][]string{{"night", "evening"}, {"noon", "morning"}}, slots)
	for _, list := range []string{"runs", "slots"} {
		past := s.send(t, http.StatusOK, call{path: "/" + list + "?offset=4"})
		assert.JSONEq(t, fmt.Sprintf(`{%q: []}`, list), past.Body.String())
	}
}

func (s *site) testResultsByArm(t *testing.T) {
	both := []scout.ScoredJob{{Job: 1}, {Job: 2}}
	applied := []results.InventedOutcome{{Kind: scout.Click, Job: 1}, {Kind: scout.Apply, Job: 1}}
	require.NoError(t, s.Store.Results.AddInvented(t.Context(), []results.InventedMail{
		{Day: 20_000, Arm: scout.Control, Jobs: both, Outcomes: applied[:1]},
		{Day: 20_000, Arm: scout.Treatment, Jobs: both, Outcomes: applied},
		{Day: 20_001, Arm: scout.Treatment, Jobs: both[1:]},
	}))
	byArm := func(filter string) *Results {
		return decode[Results](t, s.send(t, http.StatusOK, call{path: "/results?by=arm" + filter}))
	}
	assert.Equal(t, &Results{Invented: true, Total: Outcomes{Scouts: 5, Clicks: 2, Applications: 1}, Rows: []ResultRow{
		{"control", Outcomes{Scouts: 2, Clicks: 1}}, {"treatment", Outcomes{Scouts: 3, Clicks: 1, Applications: 1}},
	}}, byArm(""))
	assert.Equal(t, []ResultRow{{"control", Outcomes{Scouts: 1}}, {"treatment", Outcomes{Scouts: 2}}},
		byArm("&company=initech").Rows)
	assert.Equal(t, []ResultRow{{"treatment", Outcomes{Scouts: 1}}}, byArm("&from="+scout.Date(20_001).String()).Rows)

	first := byArm("&limit=1")
	assert.Equal(t, []int{1, 1, 5}, []int{len(first.Rows), first.NextOffset, first.Total.Scouts})
}

func (s *site) testEveryKind(t *testing.T) {
	records := map[importer.Kind]string{
		importer.Jobs:       `{"id": "j9", "company_id": "acme", "title": "Tester"}`,
		importer.Candidates: `{"id": "c30", "email": "c30@example.com"}`,
		importer.OptOuts:    `{"email": "c30@example.com"}`,
		importer.Exclusions: `{"candidate_id": "c30", "job_id": "j9"}`,
		importer.History:    `{"candidate_id": "c30", "job_id": "j9", "sent_at": "2024-05-01"}`,
		importer.Companies:  `{"company_id": "acme", "name": "Acme"}`,
		importer.Outcomes:   `{"candidate_id": "c30", "job_id": "j9", "kind": "click", "at": "2024-05-02"}`,
		importer.Fields:     `{"name": "licence", "of": "candidate", "type": "label"}`,
		importer.Labels:     `{"field": "licence", "code": "car"}`,
	}
	for _, kind := range importer.Kinds {
		c := call{path: "/records/" + string(kind), body: "[" + records[kind] + ", {}]"}
		result := decode[Imported](t, s.send(t, http.StatusUnprocessableEntity, c))
		assert.Equal(t, 1, result.Added, kind)
		require.Len(t, result.RejectedRows, 1, kind)
		assert.Equal(t, 2, result.RejectedRows[0].Row, kind)
		assert.NotEmpty(t, result.RejectedRows[0].Field, "%s: %s", kind, result.RejectedRows[0].Cause)

		c.body = "[" + records[kind] + "]"
		assert.Equal(t, 1, decode[Imported](t, s.send(t, http.StatusOK, c)).Unchanged, kind)
	}
}
