package match_test

import (
	"fmt"
	"testing"

	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func TestAFloodingEmployersExcessRunsLast(t *testing.T) {
	run, now := newRun()
	m := matchtest.NewGenerator(1, now).Market(1, 2000)
	m.Jobs = nil
	for n := range 3000 {
		job := scout.Job{ID: fmt.Sprint("flood", n), CompanyID: "flood", Title: "a"}
		if n%30 == 0 {
			job = scout.Job{ID: fmt.Sprint("other", n), CompanyID: fmt.Sprint("other", n), Title: "z"}
		}
		m.Jobs = append(m.Jobs, job)
	}
	_, chunks, err := m.Build(run)
	must(t, err)
	var ahead, listed int
	for _, chunk := range chunks {
		for _, job := range chunk.Jobs {
			if listed++; m.Jobs[job.Num-1].CompanyID != "flood" {
				ahead = listed
			}
		}
	}
	// The flood keeps a chunk's worth of its jobs, which is 500, among the other employers' 100.
	if listed != 3000 || ahead != 600 {
		t.Errorf("%d jobs are listed and the last of another employer is number %d, want 3000 and 600", listed, ahead)
	}
}

func TestFewJobsForManyCandidatesAreStillShared(t *testing.T) {
	run, _ := newRun()
	m := &matchtest.Market{}
	for n := range 50_000 {
		m.Candidates = append(m.Candidates, scout.Candidate{ID: fmt.Sprint(n), Email: fmt.Sprint(n, "@mail.example")})
	}
	for n := range 240 {
		m.Jobs = append(m.Jobs, scout.Job{ID: fmt.Sprint(n), CompanyID: fmt.Sprint(n), Title: "a"})
	}
	_, chunks, err := m.Build(run)
	must(t, err)
	if len(chunks) != 8 {
		t.Errorf("%d chunks, want 8", len(chunks))
	}
}
