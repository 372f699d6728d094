package e2e

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/config"
	"scoutmail/internal/delivery"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/results"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/storetest"
)

// calendar simulates days without workflows or a relay.
type calendar struct {
	*site
	steps    *pipeline.Pipeline
	settings scout.MatchSettings
}

func (c *calendar) match(date scout.Date, publish bool) scout.RunID {
	ctx, unwatched := c.t.Context(), func(int, int) {}
	done := func(_ scout.Step, err error) { must(c.t, err) }
	run, err := c.steps.Freeze(ctx, rand.Text(), date, c.settings)
	must(c.t, err)
	done(c.steps.IndexRun(ctx, run.ID, unwatched))
	done(c.steps.Prepare(ctx, run.ID))
	run, err = c.store.Runs.Run(ctx, run.ID)
	must(c.t, err)
	for n := range run.Chunks {
		done(c.steps.Search(ctx, run.ID, n))
		done(c.steps.Score(ctx, run.ID, n, unwatched))
	}
	if publish {
		done(c.steps.Rank(ctx, run.ID, 0))
		must(c.t, c.store.Runs.Publish(ctx, run.ID))
	} else {
		must(c.t, c.store.Runs.Abandon(ctx, run.WorkflowRunID, scout.RunFailed, "a sample failure"))
	}
	return run.ID
}

func (c *calendar) plan(key scout.SlotKey, run scout.RunID) *scout.Slot {
	ctx, slots := c.t.Context(), delivery.Slots{Planner: delivery.Planner{Store: c.store, JobsPerMail: 1}}
	slot, err := c.store.Ledger.OpenSlot(ctx, key, time.Now().Add(time.Hour))
	must(c.t, err)
	must(c.t, slots.Write(ctx, key, run))
	return slot
}

func (c *calendar) send(slot *scout.Slot) map[scout.CandidateNum]*delivery.Claim {
	var (
		due  []scout.CandidateNum
		sent []delivery.Settlement
	)
	ctx, claimer := c.t.Context(), delivery.NewClaimer(c.store, slot.SlotKey, rand.Text(), 0)
	must(c.t, c.store.Ledger.EachDueMail(ctx, slot, func(mail ledger.DueMail) {
		due = append(due, mail.Candidate)
		sent = append(sent, delivery.Settlement{Candidate: mail.Candidate, State: scout.Sent})
	}))
	claimed, err := claimer.Exchange(ctx, slot.Date, nil, due)
	must(c.t, err)
	_, err = claimer.Exchange(ctx, slot.Date, sent, nil)
	must(c.t, err)
	_, err = c.store.Ledger.SurveySlot(ctx, slot.SlotKey, nil)
	must(c.t, err)
	return claimed.Claims
}

func TestStorageLevelsOffOver120Days(t *testing.T) {
	t.Parallel()
	const days = 120
	ctx, s := t.Context(), newSite(t, senderEnv(relaytest.Start(t, relaytest.Options{}).URL())...)
	index, err := solr.New(solr.Config{URLs: []string{s.solrURL}, Collection: s.collection})
	must(t, err)
	defaults := config.New()
	c := &calendar{s, pipeline.New(s.store, index), defaults.MatchSettings()}
	// The ledger is shorter than the cooldown, so only the history can uphold that.
	keep := retention.Limits{Runs: 2, MailDays: 3, Cooldowns: scout.Cooldowns{PairDays: 10, EmployerDays: 2}}
	c.settings.Cooldowns = keep.Cooldowns
	jobs, people := make([]scout.Job, 12), make([]scout.Candidate, 10)
	first, mailed, mails := scout.DateOf(time.Now(), defaults.Zone)-days+1, map[[2]string]scout.Date{}, 0
	var (
		halfway dump
		waiting *scout.Slot
	)
	for day := range days {
		date := first + scout.Date(day)
		for i := range jobs {
			jobs[i] = scout.Job{
				ID: fmt.Sprint("j", i), CompanyID: fmt.Sprint("co", i/2), Title: "Engineer",
				Description: fmt.Sprintf("Day %03d", day), Scout: scout.Conditions{Keywords: "engineer"},
			}
		}
		for i := range people {
			people[i] = scout.Candidate{
				ID: fmt.Sprint("c", i), Email: fmt.Sprintf("c%d@mail.example", i),
				ConsentedAt: time.Unix(1e9+int64(min(day, 1)), 0), LastActiveAt: date.Start(time.UTC),
				Resume: fmt.Sprintf("Engineer %03d", day/10),
			}
		}
		s.put(jobs, people)
		if day%10 == 0 {
			c.match(date, false)
		}
		run := c.match(date, true)
		claims := c.send(c.plan(scout.SlotKey{Date: date, Name: "morning"}, run))
		for _, claim := range claims {
			job := claim.Jobs[0]
			gaps := map[string]int{job.ID: keep.Cooldowns.PairDays, job.CompanyID: keep.Cooldowns.EmployerDays}
			for name, gap := range gaps {
				pair := [2]string{claim.Candidate.ID, name}
				if last, again := mailed[pair]; again && int(date-last) < gap {
					t.Fatalf("%v was mailed on %s and %s", pair, last, date)
				}
				mailed[pair] = date
			}
		}
		mails += len(claims)
		switch day {
		case 20:
			waiting = c.plan(scout.SlotKey{Date: date, Name: "evening"}, run)
		case 30:
			slot, err := s.store.Ledger.Slot(ctx, waiting.SlotKey)
			must(t, err)
			_, err = s.store.Runs.Pool(ctx, slot.Run, 0)
			must(t, err)
			if tally, err := s.store.Ledger.Tally(ctx, slot); err != nil || tally.Pending != len(people) {
				t.Fatalf("the live slot has %s: %v", tally, err)
			}
			must(t, s.store.Ledger.CancelSlot(ctx, slot.SlotKey))
		}
		_, err := s.store.Retention.Prune(ctx, date, keep, func(int) {})
		must(t, err)
		if day == days/2-1 {
			halfway = dumpOf(t, s.dsn)
		}
	}
	if mails < days*len(people)*9/10 {
		t.Fatalf("only %d mails were sent", mails)
	}
	end := dumpOf(t, s.dsn)
	// The totals of results are meant to outlive the ledger.
	delete(end, "result_totals")
	// So are the monthly counts, by 24 months. Each month adds a row for each job, and one for each company.
	months := 1
	for date := first + 1; date < first+days; date++ {
		if date == date.Month().First() {
			months++
		}
	}
	mostRows := map[string]int{
		"job_months": months * len(jobs), "company_mails": (months + keep.MailDays + 1) * len(jobs) / 2,
	}
	for table, most := range mostRows {
		if len(end[table]) > most {
			t.Errorf("%s has %d rows after %d months, want at most %d", table, len(end[table]), months, most)
		}
		delete(end, table)
	}
	report, err := s.store.Results.Report(ctx, results.Query{})
	if err != nil || report.Whole[results.Mails] != mails {
		t.Errorf("the results of %d mails are %+v: %v", mails, report, err)
	}
	for table := range end {
		before, after := len(halfway.bytes(table)), len(end.bytes(table))
		if len(end[table]) > len(halfway[table]) || after > before+before/10+16 {
			t.Errorf("%s grew from %d rows and %d bytes to %d and %d",
				table, len(halfway[table]), before, len(end[table]), after)
		}
	}
	current, err := s.store.Runs.CurrentRun(ctx)
	must(t, err)
	recent, err := s.store.Runs.RunsBefore(ctx, current.ID, scout.RecentRuns)
	if err != nil || len(recent) != scout.RecentRuns {
		t.Errorf("%d runs are left to compare with: %v", len(recent), err)
	}
	data, err := s.store.Retention.PersonalData(ctx, "c0")
	if err != nil || len(data.Consents) != 2 || len(data.Versions) > 5 {
		t.Errorf("the personal data is %+v: %v", data, err)
	}
	if len(data.Decisions) != keep.MailDays+1 {
		t.Errorf("%d slots' decisions are kept", len(data.Decisions))
	}
	_, err = s.store.Ledger.OpenSlot(ctx, waiting.SlotKey, time.Now().Add(time.Hour))
	if !errors.Is(err, ledger.ErrSlotPruned) {
		t.Errorf("opening a pruned slot gives %v", err)
	}

	s.worker("--keep-runs", "1", "--keep-mail-days", "1")
	// A forget whose command was killed at once.
	_, err = storetest.BeginForgetting(ctx, s.store, "tester", "c9")
	must(t, err)
	if said := s.ok("prune"); !strings.Contains(said, "1 runs and 2 slots") {
		t.Error(said)
	}
	s.fails(1, "could mail people twice", "mail", "--slot", "morning", "--date", (current.Date - 2).String())
	if pairs := len(s.export("matches")); pairs != len(jobs)*(len(people)-1) {
		t.Errorf("the current run has %d pairs", pairs)
	}
}
