package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/ledger"
)

// BenchmarkResults times the counting of one full day, and then the Results pages with 90 such days.
func BenchmarkResults(b *testing.B) {
	sink := relaytest.Start(b, relaytest.Options{CountOnly: true})
	s, ctx := newSite(b, senderEnv(sink.URL())...), b.Context()
	// One company has a third of the jobs, and the others about five each.
	jobs := make([]scout.Job, *benchJobs)
	for i := range jobs {
		jobs[i] = scout.Job{ID: fmt.Sprint("j", i), CompanyID: fmt.Sprint("co", i/7), Title: "Engineer"}
		if i%3 == 0 {
			jobs[i].CompanyID = "large"
		}
	}
	must(b, s.store.Records.PutJobs(ctx, jobs))
	timeUpdate := func(unit string) {
		began := time.Now()
		must(b, s.store.Results.Update(ctx))
		b.ReportMetric(time.Since(began).Seconds(), unit)
	}
	day := scout.DateOf(time.Now(), time.UTC) - historyDays
	var responses []scout.Response
	for _, name := range []string{"morning", "evening"} {
		responses = append(responses, s.fillSlot(scout.SlotKey{Date: day, Name: name})...)
	}
	timeUpdate("count-mails-s")
	for batch := range slices.Chunk(responses, loadPage) {
		_, err := s.store.Results.Add(ctx, imports.Write, time.UTC, batch)
		must(b, err)
	}
	timeUpdate("count-outcomes-s")

	// Each later day, and each stored period of eight days, gets a copy of the first one's rows.
	db := s.sql()
	db.MustExec(`CREATE TABLE first_totals AS SELECT * FROM result_totals`)
	for later := 1; later < historyDays+8; later++ {
		db.MustExec(`INSERT INTO result_totals (trial, company_id, span, day, format, whole, parts)
			SELECT trial, company_id, span, day + INTERVAL ? DAY, format, whole, parts FROM first_totals
			WHERE IF(span = 1, ? < ?, ? % span = 0)`, later, later, historyDays, later)
	}
	s.timeResultPages(b, day)
	b.ReportMetric(0, "ns/op")
}

// fillSlot records a full slot as sent, and returns responses to it: a click on one scout in twenty, and an
// application to one in a hundred.
func (s *site) fillSlot(key scout.SlotKey) (responses []scout.Response) {
	ctx := s.t.Context()
	slot, err := s.store.Ledger.OpenSlot(ctx, key, time.Now().Add(time.Hour))
	must(s.t, err)
	random := rand.New(rand.NewPCG(1, uint64(slot.ID)))
	plan := &ledger.Plan{Run: &scout.Run{ID: 1}, JobsPerMail: 3}
	for i := range *benchCandidates * 19 / 20 {
		mail := &scout.PlannedMail{Candidate: scout.CandidateNum(i + 1), Address: fmt.Sprintf("c%d@mail.example", i)}
		for range plan.JobsPerMail {
			job := scout.JobNum(1 + random.IntN(*benchJobs))
			score := scout.Score(random.IntN(int(scout.MaxScore)))
			mail.Jobs = append(mail.Jobs, scout.ScoredJob{Job: job, Score: score})
			ref := scout.ScoutRef{Pair: scout.Pair{Candidate: mail.Candidate, Job: job}}
			luck, at := random.IntN(100), key.Date.Start(time.UTC)
			if luck < 5 {
				responses = append(responses, scout.Response{ScoutRef: ref, Kind: scout.Click, At: at})
			}
			if luck < 1 {
				responses = append(responses, scout.Response{ScoutRef: ref, Kind: scout.Apply, At: at})
			}
		}
		plan.Mails = append(plan.Mails, mail)
	}
	must(s.t, s.store.Ledger.SavePlan(ctx, key, plan))
	s.sql().MustExec(`UPDATE deliveries SET state = 'sent', change_id = ? + candidate WHERE slot_id = ?`,
		time.Now().UnixMicro(), slot.ID)
	return responses
}

func (s *site) timeResultPages(b *testing.B, first scout.Date) {
	server, _, console := s.serve()
	defer server.kill()
	all := fmt.Sprintf("/results?from=%s&to=%s", first, first+historyDays-1)
	// This period starts and ends with the most days that no stored period of eight covers.
	start := first - first%8 + 9
	uneven := fmt.Sprintf("/results?from=%s&to=%s", start, start+7+8*8+6)
	s.signIn(console).timePages(b, "/results", all, uneven, all+"&company=large", all+"&company=co1")
}
