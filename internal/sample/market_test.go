package sample

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/scout"
)

var today = time.Date(2026, 4, 1, 9, 0, 0, 0, time.UTC)

func shares(wanted, held []string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(s string) bool { return slices.Contains(held, s) })
}

// surelyEligible counts no job that has keywords, since those need a search engine.
func surelyEligible(j *scout.Job, c *scout.Candidate) bool {
	s := j.Scout
	return j.OpenAt(today) && s.Keywords == "" && !c.ConsentedAt.IsZero() &&
		!slices.Contains(c.Avoids(), j.CompanyID) &&
		(len(c.Locations) == 0 || shares(j.Locations, c.Locations)) && j.SalaryMax.V >= c.MinSalary.V &&
		shares(s.Occupations, c.Occupations) && shares(s.Industries, c.Industries) && shares(s.Skills, c.Skills) &&
		c.Years.V >= s.MinYears.V && c.Years.V <= s.MaxYears.Or(c.Years.V) &&
		(!s.ActiveDays.Valid || !c.LastActiveAt.Before(today.AddDate(0, 0, -s.ActiveDays.V)))
}

func TestMostCandidatesFindJobs(t *testing.T) {
	for _, size := range []struct{ jobs, candidates, each int }{{1, 1, 1}, {5, 20, 1}, {40, 100, 1}, {300, 1000, 3}} {
		m, served := New(size.jobs, size.candidates, today), 0
		jobs := make([]scout.Job, m.Jobs)
		for i := range jobs {
			jobs[i] = m.Job(i)
		}
		for i := range m.Candidates {
			c, found := m.Candidate(i), 0
			for k := range jobs {
				if surelyEligible(&jobs[k], &c) {
					found++
				}
			}
			if found >= size.each {
				served++
			}
		}
		t.Logf("%+v: %d served", size, served)
		if served*3 < m.Candidates*2 {
			t.Errorf("%+v: only %d candidates find enough jobs", size, served)
		}
	}
}

func TestRecordsAreRepeatableAndComplete(t *testing.T) {
	m, again, names := New(2000, 2000, today), New(2000, 2000, today), map[string]string{}
	for i := range m.Jobs {
		j, c := m.Job(i), m.Candidate(i)
		if !reflect.DeepEqual(c, again.Candidate(i)) || !reflect.DeepEqual(j, again.Job(i)) {
			t.Fatalf("record %d differs between equal markets", i)
		}
		if text := j.CompanyName + j.Description + c.Name + c.Resume; strings.ContainsAny(text, "{}") {
			t.Fatalf("a placeholder is left in %q", text)
		}
		if j.SalaryMin.V >= j.SalaryMax.V || c.ConsentedAt.After(today) || c.LastActiveAt.After(today) {
			t.Fatalf("implausible: %+v, %+v", j, c)
		}
		if id, seen := names[j.CompanyName]; seen && id != j.CompanyID {
			t.Fatalf("%s and %s are both called %s", id, j.CompanyID, j.CompanyName)
		}
		names[j.CompanyName] = j.CompanyID
	}
}
