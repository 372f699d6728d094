package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/explain"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

// In these tests every pair ties, so a mail takes jobs in order of id, and a quota goes to the first candidates.

// importRows imports the lines of a CSV file.
func (s *site) importRows(kind string, lines ...string) {
	s.t.Helper()
	s.ok("import", kind, s.write(kind+".csv", strings.Join(lines, "\n")+"\n"))
}

// wantWords checks that a command's output has some words, however they are spaced.
func (s *site) wantWords(words string, args ...string) {
	s.t.Helper()
	if said := s.ok(args...); !strings.Contains(strings.Join(strings.Fields(said), " "), words) {
		s.t.Errorf("%v does not say %q:\n%s", args, words, said)
	}
}

// wantDecision checks what explain says of a pair's mail. args is its arguments, such as "c0 j1".
func (s *site) wantDecision(args string, want explain.Outcome, mention string) {
	s.t.Helper()
	var got struct{ Mail explain.Decision }
	must(s.t, json.Unmarshal([]byte(s.ok(strings.Fields("explain --json "+args)...)), &got))
	if got.Mail.Outcome != want || !strings.Contains(got.Mail.Detail.String(), mention) {
		s.t.Errorf("explain %s gives %+v, want %s and %q", args, got.Mail, want, mention)
	}
}

// wantMissed checks compare's reasons for pairs that only the old batch sent, each written as "j0 c1 quota".
func (s *site) wantMissed(flags string, pairs ...string) {
	s.t.Helper()
	file, want := "job_id,candidate_id\n", []string{}
	for _, pair := range pairs {
		words := strings.Fields(pair)
		file += words[0] + "," + words[1] + "\n"
		want = append(want, fmt.Sprintf("%s %s old %s", words[0], words[1], words[2]))
	}
	s.wantDifferences(strings.Fields("compare sends "+s.write("old.csv", file)+" "+flags), want...)
}

func (s *site) mailOn(date scout.Date, slot string) {
	s.t.Helper()
	s.ok("mail", "--slot", slot, "--date", date.String())
}

func todayAt(utcOffsetHours int) scout.Date {
	return scout.DateOf(time.Now(), time.FixedZone("", utcOffsetHours*3600))
}

func TestASlotIsExplainedByWhatItRecorded(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 4, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=1", "SCOUTMAIL_KEEP_RUNS=1")
	today := todayAt(9)
	onDate := " --date " + today.String()
	// c0 gets j0, c1 gets j1 and c2 gets j2, which uses up all three quotas.
	s.importRows("jobs", "id,company_id,title,daily_quota,scout_min_years",
		"j0,co0,Engineer,1,", "j1,co1,Engineer,1,", "j2,co2,Engineer,,", "j9,co9,Engineer,,3")
	s.ok("employer", "quota", "co2", "1")
	s.ok("employer", "stop", "co4")
	s.ok("rollout", "allowlist", "@d0.example", "@d1.example", "@d2.example")
	s.worker("--spread-exposure=false")
	s.mailOn(today, "morning")
	wantMorning := func(flags string) {
		t.Helper()
		s.wantDecision("c0 j0"+flags, "sent", "morning")
		s.wantDecision("c0 j1"+flags, explain.Outranked, "has j0")
		s.wantDecision("c1 j0"+flags, explain.Quota, "daily_quota of 1")
		s.wantDecision("c1 j2"+flags, explain.Outranked, "has j1")
		s.wantDecision("c1 j4"+flags, explain.EmployerStopped, "morning")
		s.wantDecision("c3 j3"+flags, explain.NotAllowed, "morning")
	}
	missed := []string{
		"j1 c0 outranked", "j0 c1 quota", "j2 c1 outranked", "j4 c1 employer_stopped", "j3 c3 allowlist",
	}

	// Every cause is then lifted, and new ones take their place.
	s.importRows("jobs", "id,company_id,title,daily_quota,scout_min_years",
		"j0,co0,Engineer,,", "j1,co1,Engineer,1,5", "j9,co9,Engineer,,")
	s.importRows("history", "candidate_id,job_id,sent_at", "c1,j2,"+(today-1).String())
	s.ok("employer", "resume", "co4")
	s.ok("employer", "stop", "co3")
	s.ok("rollout", "allowlist", "off")
	s.ok("support", "optout", "--candidate", "c0")
	wantMorning("")
	s.wantMissed("", missed...)

	// A later run and its slot change the latest answer, and not the answer about the date.
	s.mailOn(today+1, "morning")
	s.wantDecision("c1 j0", "sent", (today + 1).String())
	s.wantDecision("c1 j9"+onDate, explain.Ineligible, "scout_years")
	s.wantMissed(onDate, missed...)

	s.ok("import", "jobs", "--replace", "--force", s.write("few.csv", "id,company_id,title\nj3,co3,Engineer\n"))
	s.ok("prune")
	wantMorning(onDate)
	s.wantDecision("c1 j9"+onDate, explain.NotRecorded, "run 1 has been pruned")
	s.fails(1, "pruned", "compare", "sends", "old.csv", "--date", today.String())
	s.fails(1, "no slot of", "explain", "c1", "j0", "--date", (today - 1).String())
	s.fails(1, `no job "j7"`, "explain", "c1", "j7", "--date", today.String())
	s.fails(2, "--date", "explain", "c1", "j0", "--date", "yesterday")
}

func TestExplainListsEachSlotOfADay(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 2, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=1")
	today := todayAt(9)
	s.worker("--spread-exposure=false")
	s.mailOn(today, "morning")
	s.ok("employer", "quota", "co1", "1")
	s.mailOn(today, "evening")
	s.ok("employer", "quota", "co1", "off")

	morning, evening := today.String()+" morning", today.String()+" evening"
	s.wantDecision("c1 j1", explain.EmployerQuota, "quota of 1")
	s.wantWords("AS RECORDED "+morning+" outranked better jobs", "explain", "c1", "j1")
	s.wantWords(evening+" employer_quota", "explain", "c1", "j1", "--date", today.String())
	s.wantMissed("--slot morning", "j1 c1 outranked")
	s.wantMissed("--slot evening", "j1 c1 employer_quota")

	// The released version stored no decisions, so an answer that its mails do not prove is marked as inferred.
	_, err := s.sql().Exec(`DELETE FROM decisions`)
	must(t, err)
	s.wantDecision("c1 j0", "sent", morning)
	s.wantDecision("c1 j1", explain.Outranked, "inferred from today's data")
	s.importRows("jobs", "id,company_id,title,daily_quota", "j4,co4,Engineer,0")
	s.wantDecision("c1 j4", explain.Outranked, "has j2")
}

func TestAJobDroppedAtTheClaimGivesThatReason(t *testing.T) {
	t.Parallel()
	// The first slot through a relay that is no test's is held, so things can change between its plan and its claims.
	s, _ := mailSite(t, 2, relaytest.Options{}, "SCOUTMAIL_TEST_RELAY=smtp://another.example")
	s.worker("--spread-exposure=false")
	s.fails(1, "real people", "mail", "--slot", "morning")
	const header = "id,company_id,title,closes_at,scout_min_years"
	s.importRows("jobs", header, "j0,co0,Engineer,2020-01-01,", "j2,co2,Engineer,,5")
	s.ok("support", "block", "--candidate", "c0", "--company", "co1")
	s.importRows("exclusions", "candidate_id,job_id", "c1,j1", "c1,j3", "c1,j4")
	s.ok("mail", "--slot", "morning", "--yes")

	s.importRows("jobs", header, "j0,co0,Engineer,,", "j2,co2,Engineer,,")
	s.ok("support", "unblock", "--candidate", "c0", "--company", "co1")
	s.wantDecision("c0 j0", explain.Withheld, "closed")
	s.wantDecision("c0 j1", explain.Withheld, "blocked")
	s.wantDecision("c0 j2", explain.Withheld, "scout_years")
	s.wantDecision("c0 j3", "sent", "morning")
	// No job was left for c1, and each has its own reason.
	s.wantDecision("c1 j0", "suppressed", "closed")
	s.wantDecision("c1 j1", "suppressed", "blocked")
	s.wantDecision("c1 j2", "suppressed", "scout_years")
	s.wantMissed("", "j0 c0 withheld", "j1 c0 withheld", "j2 c0 withheld", "j1 c1 suppressed")
}

func TestACooldownFromImportedHistoryEndsOnTheDateGiven(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 3, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=1",
		"SCOUTMAIL_PAIR_COOLDOWN_DAYS=10", "SCOUTMAIL_EMPLOYER_COOLDOWN_DAYS=4")
	today := todayAt(9)
	s.importRows("jobs", "id,company_id,title", "j5,co0,Engineer")
	const header = "candidate_id,job_id,sent_at"
	s.importRows("history", header, "c0,j0,"+(today-10).String(), "c1,j5,"+(today-4).String())
	// c0's other job of the employer would start a cooldown of its own.
	s.importRows("exclusions", "candidate_id,job_id", "c0,j5")
	s.worker("--spread-exposure=false")
	s.mailOn(today-1, "morning")
	// This arrives after the slot, so it is not what kept the pair out.
	s.importRows("history", header, "c2,j4,"+(today-2).String())

	until := "before " + today.String()
	s.wantDecision("c0 j0", explain.Cooldown, "mailed on "+(today-10).String()+", and not again "+until)
	s.wantDecision("c1 j0", explain.Cooldown, "j5 was mailed on "+(today-4).String())
	s.wantDecision("c1 j0", explain.Cooldown, until)
	s.wantDecision("c2 j4", explain.Outranked, "has j0")
	s.wantMissed("--date "+(today-1).String(), "j0 c0 cooldown", "j0 c1 cooldown", "j4 c2 outranked")

	s.mailOn(today, "morning")
	s.wantDecision("c0 j0", "sent", today.String())
	s.wantDecision("c1 j0", "sent", today.String())
	s.wantDecision("c0 j0 --date "+(today-1).String(), explain.Cooldown, until)
}

// Real mail counts from the day on which it really went, so this test starts the next day by moving the site to a
// zone that is 24 hours ahead.
func TestACooldownFromOwnMailEndsOnTheDateGiven(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 2, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=1", "SCOUTMAIL_TIME_ZONE=Etc/GMT+12",
		"SCOUTMAIL_PAIR_COOLDOWN_DAYS=1", "SCOUTMAIL_EMPLOYER_COOLDOWN_DAYS=1", "SCOUTMAIL_SPREAD_EXPOSURE=false")
	day := todayAt(-12)
	s.importRows("jobs", "id,company_id,title", "j0b,co0,Engineer")
	worker := s.worker()
	s.mailOn(day, "morning")
	s.mailOn(day, "evening")
	worker.kill()
	until := "before " + (day + 1).String()
	s.wantWords("evening cooldown", "explain", "c0", "j0")
	s.wantWords("and not again "+until, "explain", "c0", "j0")
	s.wantDecision("c1 j0b", explain.Cooldown, until)

	s.env = append(s.env, "SCOUTMAIL_TIME_ZONE=Etc/GMT-12")
	s.importRows("exclusions", "candidate_id,job_id", "c1,j0")
	s.worker()
	s.mailOn(day+1, "morning")
	s.wantDecision("c0 j0", "sent", (day + 1).String())
	s.wantDecision("c1 j0b", "sent", (day + 1).String())
	s.wantMissed("--slot evening --date "+day.String(), "j0 c0 cooldown", "j0b c1 cooldown")
}

func TestACooldownInATrialEndsOnTheDateGiven(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 1, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=1", "SCOUTMAIL_SPREAD_EXPOSURE=false",
		"SCOUTMAIL_PAIR_COOLDOWN_DAYS=9", "SCOUTMAIL_EMPLOYER_COOLDOWN_DAYS=3")
	day := todayAt(9) - 5
	s.importRows("jobs", "id,company_id,title", "j0b,co0,Engineer")
	s.ok("shadow", "start")
	s.worker()
	s.mailOn(day, "morning")
	for _, cooldown := range []struct {
		pair string
		ends scout.Date
	}{{"c0 j0b", day + 3}, {"c0 j0", day + 9}} {
		s.mailOn(cooldown.ends-1, "morning")
		s.wantDecision(cooldown.pair, explain.Cooldown, "before "+cooldown.ends.String())
		s.mailOn(cooldown.ends, "morning")
		s.wantDecision(cooldown.pair, explain.Outcome(scout.Shadowed), cooldown.ends.String())
	}
	s.wantOutput("(shadow trial)", "explain", "c0", "j0", "--date", day.String())
}
