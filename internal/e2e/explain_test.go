package e2e

import (
	"slices"
	"strconv"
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
	run, stored := s.currentRun(), s.export("shortlists")
	explainer := explain.New(delivery.Planner{Store: s.store, JobsPerMail: 3})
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
			seen[p.Mail.Outcome]++
			rightRules := p.Eligible == oracle.Eligible(&job, &c) && p.Eligible == (len(failed) == 0)
			asStored := p.Rank == 0
			if row >= 0 {
				asStored = stored[row][3] == sum.String() && stored[row][1] == strconv.Itoa(p.Rank)
			}
			rightCooldown := p.Mail.Outcome != explain.Cooldown || oracle.Cooling(&job, &c)
			if !rightRules || sum != p.Score || !asStored || !rightCooldown {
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
	for _, outcome := range []explain.Outcome{
		explain.Ineligible, explain.OptedOut, explain.Cooldown, explain.Outranked, explain.Waiting,
	} {
		if seen[outcome] == 0 {
			t.Errorf("no pair was %s: %v", outcome, seen)
		}
	}
}

func TestExplainSaysWhatDecidedTheMail(t *testing.T) {
	t.Parallel()
	// Every pair ties, so the mail has the first jobs by id.
	s, _ := mailSite(t, 3, relaytest.Options{})
	s.importRows("jobs", "id,company_id,title,daily_quota,scout_min_years,scout_keywords",
		"j0,co0,Engineer,1,,", "j9,co9,Engineer,,3,-Go")
	s.worker()
	s.ok("match")
	s.ok("support", "optout", "--candidate", "c2")
	s.wantDecision("c0 j0", explain.Waiting, "number 1")
	s.wantDecision("c2 j4", explain.OptedOut, "unsubscribe")
	s.ok("mail", "--slot", "morning")
	s.wantDecision("c0 j0", "sent", "morning")
	s.wantDecision("c1 j0", explain.Quota, "daily_quota of 1")
	s.wantDecision("c0 j4", explain.Outranked, "j2")
	s.wantDecision("c2 j4", explain.OptedOut, "unsubscribe")
	s.wantDecision("c0 j9", explain.Ineligible, "scout_years")
	s.wantWords("scout_years FAILED from 3 years not given", "explain", "c0", "j9")
	if text := s.ok("explain", "--job", "j9"); !strings.Contains(text, "Relaxing scout_years") {
		t.Error(text)
	}
	s.fails(1, `candidate "c7"`, "explain", "c7", "j0")
	s.fails(2, "2 arg", "explain", "c0")

	// A later date's match shortlists the employer again, but its cooldown is not over today.
	s.ok("import", "jobs", s.write("more.csv", "id,company_id,title\nj8,co1,Engineer\n"))
	s.ok("mail", "--slot", "morning", "--date", (s.currentRun().Date + 8).String())
	s.wantDecision("c0 j8", explain.Cooldown, "job j1")
}
