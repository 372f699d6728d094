package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/ledger"
)

// secret is in every text of the person to be forgotten, and in nobody else's.
const secret = "qzxwv"

func (s *site) everyStore(kinds ...string) map[string][]byte {
	places, tables := s.solrFiles(), dumpOf(s.t, s.dsn)
	for table := range tables {
		places["MySQL "+table] = tables.bytes(table)
	}
	maps.Copy(places, s.histories(kinds...))
	return places
}

func TestForgettingLeavesNothingInAnyStore(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), relaytest.Start(t, relaytest.Options{})
	s := newSite(t, append(senderEnv(server.URL()), "SCOUTMAIL_HOLD_FACTOR=0", "SCOUTMAIL_JOBS_PER_MAIL=1")...)
	market := matchtest.NewGenerator(7, time.Now()).Market(30, 80)
	for i := range 4 {
		market.Jobs = append(market.Jobs, scout.Job{
			ID: fmt.Sprint("=job", i), CompanyID: fmt.Sprint("open", i), Title: "機械学習エンジニア Engineer",
			Skills: []string{"Go"}, Locations: []string{"東京都", "大阪府"}[:i%2*2],
			Scout: scout.Conditions{Keywords: "engineer"},
		})
	}
	const id = secret + "-id"
	person := scout.Candidate{
		ID: id, Email: secret + "@old.example", Name: secret, ConsentedAt: time.Unix(1e9, 0),
		Title: "Engineer a" + secret, Resume: "b" + secret, CompanyID: secret,
		Skills: []string{"Go", "c" + secret}, Occupations: []string{secret}, Industries: []string{secret},
		Locations: []string{secret, "東京都"},
		Wanted:    scout.Categories{Industries: []string{"e" + secret}},
		Refused:   scout.Categories{Occupations: []string{"f" + secret}},
		Own:       scout.OwnValues{}.With("licences", "g"+secret).With("note", "h"+secret),
		OwnRules:  scout.OwnValues{}.With("refused_shift", "j"+secret),
	}
	person.Own = person.Own.With("wanted_shift", "i"+secret)
	s.importRows("fields", "name,of,type", "licences,candidate,label", "note,candidate,text", "shift,job,label")
	const num = 9871
	s.skipNumbersBefore(num)
	s.put(market.Jobs, append([]scout.Candidate{person}, market.Candidates...))
	s.worker()
	s.ok("run", "--slot", "morning")
	s.ok("support", "optout", "--candidate", id, "--note", " =1+"+secret)
	isQuoted := func(row []string) bool { return row[6] == "' =1+"+secret }
	if audit := s.export("audit"); !slices.ContainsFunc(audit, isQuoted) {
		t.Errorf("a note acts as a formula: %q", audit)
	}
	s.ok("support", "block", "--candidate", id, "--company", "open3")
	who := scout.Subject{CandidateID: id, Address: person.Email}
	must(t, s.store.Consent.SetFrequency(ctx, who, scout.Daily))
	person.Email, person.Resume, person.ConsentedAt = secret+"@new.example", "d"+secret, time.Now()
	s.put(nil, []scout.Candidate{person})
	s.ok("match")

	var data struct {
		Versions, Consents, OptOuts, Exclusions, Shortlists, Mails, Decisions, History []json.RawMessage

		InCohort bool `json:"in_cohort"`
	}
	// The cohort takes in everyone else, and then the person too.
	cohort := []string{"left", "right"}
	for _, c := range market.Candidates {
		cohort = append(cohort, c.ID)
	}
	for _, ids := range [][]string{cohort, append(cohort, id)} {
		must(t, s.store.Rollout.SetCohortList(ctx, audit.Staff{Actor: "tester"}, ids))
		must(t, json.Unmarshal([]byte(s.ok("export", "candidate", id)), &data))
		if listed := slices.Contains(ids, id); data.InCohort != listed {
			t.Errorf("in_cohort is %t, want %t", data.InCohort, listed)
		}
	}
	got := fmt.Sprint(len(data.Versions), len(data.Consents), len(data.OptOuts), len(data.Exclusions),
		len(data.Shortlists), len(data.Mails), len(data.Decisions), len(data.History))
	if got != "2 2 1 1 2 1 1 1" {
		t.Errorf("the export's parts have %s entries", got)
	}
	for _, own := range slices.Concat(person.Own, person.OwnRules) {
		if !strings.Contains(string(data.Versions[0]), own.Items[0]) {
			t.Errorf("the export lacks %s", own.Column)
		}
	}
	s.plantTraces(num, who)
	traces := s.tracesOf(num)
	for _, column := range []string{
		"audiences.best", "counted_mails.candidates", "decisions.packed", "deliveries.spread", "history_blocks.pairs",
		"history_blocks.recipients", "keyword_sets.members", "link_visits.job", "mail_reports.kind", "outcomes.kind",
		"participants.person", "relay_ids.id", "run_parts.data", "shadow_mails.jobs", "shortlists.entries",
	} {
		if !slices.Contains(traces, column) {
			t.Fatalf("the search does not find the person's number in %s, only in %s", column, traces)
		}
	}
	before := strings.Join(holding(s.everyStore(), secret), " ")
	places := []string{
		"run_parts", "deliveries", "optouts", "queued_unsubscribes", "mail_choices", "kept_messages", "audit_log",
		"cohort_members", "tlog", "/index/",
	}
	for _, place := range places {
		if !strings.Contains(before, place) {
			t.Fatalf("the search does not find the person in %s, only in %s", place, before)
		}
	}
	others := func(export string) string {
		return fmt.Sprint(slices.DeleteFunc(s.export(export), func(row []string) bool {
			if slices.ContainsFunc(row, func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
				t.Errorf("%s has a formula: %q", export, row)
			}
			return slices.Contains(row, id)
		}))
	}
	matches, shortlists, deliveries := others("matches"), others("shortlists"), others("deliveries")
	tally := s.latestSlot().Tally
	// A plan that was made before the request is saved after it.
	run, err := s.store.Runs.CurrentRun(ctx)
	must(t, err)
	late := scout.SlotKey{Date: run.Date, Name: "late"}
	mail := &scout.PlannedMail{Candidate: num, Address: person.Email, Jobs: []scout.ScoredJob{{Job: 1}}}
	var record policy.Record
	record.Add(policy.Decisions{Candidate: num, Person: reason.Quote(secret)})
	plan := &ledger.Plan{
		Run: run, Mails: []*scout.PlannedMail{mail},
		Decisions: []ledger.DecisionPage{{Candidates: []scout.CandidateNum{num}, Packed: record.Pack()}},
	}

	s.fails(1, "not found", "forget", "nobody")
	// The cohort is all that names this one.
	s.ok("export", "candidate", "left")
	s.ok("forget", "--file", s.write("leaving.csv", "candidate_id\n"+id))
	// As after a crash just before the end.
	db := s.sql()
	db.MustExec(`UPDATE erasures SET finished_at = NULL`)
	s.ok("forget", id)
	s.fails(1, "forgotten", "export", "candidate", id)
	s.wantSlot("finished", tally)
	if others("matches") != matches || others("shortlists") != shortlists || others("deliveries") != deliveries {
		t.Error("the others' results have changed")
	}
	matched := 0
	for _, row := range s.export("audiences") {
		var n int
		_, err := fmt.Sscan(row[1], &n)
		must(t, err)
		matched += n
	}
	if pairs := len(s.export("matches")); pairs != matched || pairs < 50 {
		t.Errorf("audiences count %d pairs, and there are %d", matched, pairs)
	}

	for kind, rows := range map[string]string{
		"candidates": "id,email\n" + id + ",\nfresh," + strings.ToUpper(person.Email),
		"optouts":    "candidate_id,email,at\n" + id + ",,2026-01-01\n," + who.Address + ",2026-01-01",
		"exclusions": "candidate_id,job_id\n" + id + ",j1\n" + id + ",j2",
		"history":    "candidate_id,job_id,sent_at\n" + id + ",j1,2026-01-01\n" + id + ",j2,2026-01-01",
	} {
		said := s.ok("import", kind, s.write("again.csv", rows))
		if !strings.Contains(said, "2 skipped as forgotten") {
			t.Error(said)
		}
	}
	// Writers that were under way, and links in old mail, bring nothing back either.
	s.put(nil, []scout.Candidate{person})
	past := []scout.PastMail{{CandidateID: id, JobID: "j1", Day: run.Date}}
	_, _, err = s.store.History.LoadHistory(imports.Write, 1).Add(ctx, past)
	must(t, err)
	bounces := []scout.OptOut{{Subject: who, Reason: scout.Bounce, At: time.Now()}}
	_, err = s.store.Consent.ImportOptOuts(ctx, imports.Write, bounces)
	must(t, err)
	must(t, s.store.Consent.Unsubscribe(ctx, who, consent.FromPage))
	must(t, s.store.Consent.Suppress(ctx, scout.Subject{Address: who.Address}, scout.Bounce, consent.FromRelay))
	_, err = s.store.Ledger.OpenSlot(ctx, late, time.Now().Add(time.Hour))
	must(t, err)
	must(t, s.store.Ledger.SavePlan(ctx, late, plan))

	if found := holding(s.everyStore("Match", "Dispatch", "Forget"), secret); len(found) > 0 {
		t.Errorf("the person is still in %q", found)
	}
	if found := s.tracesOf(num); len(found) > 0 {
		t.Errorf("the person's number is still in %q", found)
	}

	// Whoever shares a forgotten address is not mailed there.
	twin := func(id string) scout.Candidate {
		return scout.Candidate{ID: id, Email: "shared@mail.example", Title: "Engineer", ConsentedAt: time.Unix(1e9, 0)}
	}
	s.put(nil, []scout.Candidate{twin("left"), twin("right")})
	beside := s.start("match")
	if said := s.start("forget", "left").exits(0).stderr.String(); !strings.Contains(said, `"right"`) {
		t.Error(said)
	}
	beside.exits(0)
	sent := server.Total()
	s.ok("mail", "--slot", "evening")
	if counts := server.Counts(); server.Total() == sent || counts["shared@mail.example"]+counts[person.Email] > 0 {
		t.Errorf("the evening's mail went to %v", counts)
	}
}
