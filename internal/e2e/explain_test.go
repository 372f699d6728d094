package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"scoutmail/internal/delivery"
	"scoutmail/internal/explain"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

func TestExplanationsAgreeWithTheOracleAndTheStoredScores(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := matchtest.NewGenerator(6, now()).Market(25, 30)
	s.load(m)
	s.worker()
	s.ok("match", "--shortlist-size", "3")
	run, stored, explainer := s.currentRun(), s.export("shortlists"), explain.New(delivery.Planner{Store: s.store, JobsPerMail: 3})
	oracle, err := matchtest.NewOracle(m, run)
	must(t, err)
	seen := map[explain.Outcome]int{}
	for _, job := range m.Jobs {
		failing, alone := map[string]int{}, map[string]int{}
		for _, c := range m.Candidates {
			p, err := explainer.Pair(t.Context(), run, c.ID, job.ID)
			must(t, err)
			failed := slices.DeleteFunc(slices.Clone(p.Rules), func(v explain.Verdict) bool { return v.Passed })
			for _, v := range failed {
				if failing[string(v.Rule)]++; len(failed) == 1 {
					alone[string(v.Rule)]++
				}
			}
			var sum scout.Score
			for _, part := range p.Parts {
				sum += part.Score
			}
			row := slices.IndexFunc(stored, func(row []string) bool { return row[0] == c.ID && row[2] == job.ID })
			if seen[p.Mail.Outcome]++; p.Eligible != oracle.Eligible(&job, &c) || p.Eligible != (len(failed) == 0) || sum != p.Score ||
				(row >= 0) != (p.Rank > 0) || row >= 0 && (stored[row][3] != sum.String() || stored[row][1] != string(rune('0'+p.Rank))) ||
				p.Mail.Outcome == explain.Cooldown && !oracle.Cooling(&job, &c) {
				t.Fatalf("%+v\nfor %+v\nand %+v", p, job, c)
			}
		}
		funnel, err := explainer.Job(t.Context(), run, job.ID)
		must(t, err)
		if funnel.Audience != len(oracle.Audience(&job)) {
			t.Fatalf("%+v for %+v", funnel, job)
		}
		for _, c := range funnel.Conditions {
			if c.Removes != failing[string(c.Rule)] || funnel.Open && c.RemovesAlone != alone[string(c.Rule)] {
				t.Fatalf("%+v, where the pairs show %v failing and %v alone", c, failing, alone)
			}
		}
	}
	for _, outcome := range []explain.Outcome{explain.Ineligible, explain.OptedOut, explain.Cooldown, explain.Outranked, explain.Waiting} {
		if seen[outcome] == 0 {
			t.Errorf("no pair was %s: %v", outcome, seen)
		}
	}
}

func TestExplainSaysWhatDecidedTheMail(t *testing.T) {
	t.Parallel()
	// Every pair ties, so the mail has the first jobs by id.
	s, _ := mailSite(t, 3, relaytest.Options{})
	s.ok("import", "jobs", s.write("jobs.csv", "id,company_id,title,daily_quota,scout_min_years,scout_keywords\nj0,co0,Engineer,1,,\nj9,co9,Engineer,,3,-Go\n"))
	s.worker()
	s.ok("run", "--slot", "morning")
	s.ok("support", "optout", "--candidate", "c2")
	decides := func(candidate, job string, want explain.Outcome, mention string) {
		t.Helper()
		var p explain.Pair
		must(t, json.Unmarshal([]byte(s.ok("explain", candidate, job, "--json")), &p))
		if p.Mail.Outcome != want || !strings.Contains(p.Mail.Detail.String(), mention) {
			t.Errorf("%s and %s: %+v, want %s and %q", candidate, job, p.Mail, want, mention)
		}
	}
	decides("c0", "j0", "sent", "morning")
	decides("c1", "j0", explain.Quota, "daily_quota of 1")
	decides("c0", "j4", explain.Outranked, "j2")
	decides("c2", "j4", explain.OptedOut, "unsubscribe")
	decides("c0", "j9", explain.Ineligible, "scout_years")
	if text := s.ok("explain", "c0", "j9"); !strings.Contains(strings.Join(strings.Fields(text), " "), "scout_years FAILED from 3 not given") {
		t.Error(text)
	}
	if text := s.ok("explain", "--job", "j9"); !strings.Contains(text, "Relaxing scout_years") {
		t.Error(text)
	}
	s.fails(1, `candidate "c7"`, "explain", "c7", "j0")
	s.fails(2, "2 arg", "explain", "c0")

	// A later date's match shortlists the employer again, but its cooldown is not over today.
	s.ok("import", "jobs", s.write("more.csv", "id,company_id,title\nj8,co1,Engineer\n"))
	s.ok("mail", "--slot", "morning", "--date", (s.currentRun().Date + 8).String())
	decides("c0", "j8", explain.Cooldown, "job j1")
}
