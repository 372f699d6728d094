package delivery

import (
	"context"
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/reputation"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// reportOn records a report about a slot's mail to each candidate from first to last.
func (w *world) reportOn(key scout.SlotKey, kind scout.ReportKind, source consent.Source, first, last int) {
	w.t.Helper()
	slot, err := w.db.Ledger.Slot(w.ctx, key)
	must(w.t, err)
	var reports []ledger.Report
	for i := first; i <= last; i++ {
		mail := ledger.SentMail{SlotID: slot.ID, Date: sqldb.DateColumn(key.Date), Candidate: scout.CandidateNum(i)}
		mail.Address = w.candidates[i-1].Email
		reports = append(reports, ledger.Report{Mail: mail, Kind: kind, Source: string(source)})
	}
	must(w.t, w.db.Ledger.AddReports(w.ctx, reports))
}

func TestHighRatesPauseASlotUntilAnOperatorResumesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 6, 200, nil)
	w.opts.Reputation = scout.ReputationLimits{Bounces: 400, Complaints: 20}
	for i := range 30 {
		w.candidates[i].Email = fmt.Sprintf("c%d@d%d.example", i, i/25)
	}
	run := w.match(w.today)
	morning := w.plan(run, "morning")
	w.wantEnd(morning, allSent(200))

	t.Log("reports are missed until one comes back, and the relay's own refusals are none")
	rates := &reputation.Reader{Store: w.db}
	summary := func() reputation.Summary {
		s, err := rates.Summary(w.ctx, w.today)
		must(t, err)
		return s
	}
	w.exec(`UPDATE slots SET reached = reached + 800`)
	w.reportOn(morning, scout.HardBounce, consent.FromRelay, 101, 150)
	require.True(t, summary().ReportsMissing)
	w.reportOn(morning, scout.Delivered, consent.FromReport, 200, 200)
	require.Equal(t, reputation.Summary{Feedback: scout.Feedback{Mails: 1000}}, summary())
	w.exec(`UPDATE slots SET reached = reached - 800`)

	w.reportOn(morning, scout.HardBounce, consent.FromReport, 17, 26)
	w.reportOn(morning, scout.Complained, consent.FromReport, 31, 31)
	domains, err := rates.Domains(w.ctx, w.today)
	must(t, err)
	require.Equal(t, []reputation.Domain{
		{Name: "mail.example", Feedback: scout.Feedback{Mails: 170, Complaints: 1}},
		{Name: "d0.example", Feedback: scout.Feedback{Mails: 25, HardBounces: 9}},
		{Feedback: scout.Feedback{Mails: 5, HardBounces: 1}},
	}, domains)

	evening := w.plan(run, "evening")
	paused := w.dispatch(evening)
	require.Equal(t, reason.ReputationAtRisk, paused.Reason.Code)
	require.Contains(t, paused.Reason.String(), "10 of 200 recent mails hard-bounced (5.00%)")
	require.Equal(t, 200, w.server.Total())

	t.Log("a resume holds, even against a sender that read the rates before it")
	must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Resume, evening))
	must(t, w.db.Ledger.PauseSlot(w.ctx, evening, paused.Reason))
	require.Equal(t, allSent(200), w.dispatch(evening).Tally)
}

func TestADomainsRateHoldsAcrossWorkersAndHoldsUpNoOtherDomain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 40, nil)
	// The slow domain is the larger, so it has the first choice of lanes. Its second mail is due after 100 seconds.
	for i := range 25 {
		w.candidates[i].Email = fmt.Sprintf("c%d@slow.example", i)
	}
	w.opts.DomainRates = map[string]float64{"slow.example": 0.01, "mail.example": 200}
	key := w.morning()
	ctx, stop := context.WithCancel(w.ctx)
	defer stop()
	first := w.start(ctx, Order{Slot: key, Claim: rand.Text()})
	second := w.start(ctx, Order{Slot: key, Claim: rand.Text()})
	w.eventually("the other domain has its mail", func() bool { return w.server.Total() >= 16 })
	stop()
	require.Equal(t, 16, first().Sent+second().Sent)
	for i := 26; i <= 40; i++ {
		require.Equal(t, 1, w.server.Counts()[address(i)])
	}

	t.Log("the postponed mail goes once the rate allows it")
	w.exec(`UPDATE domain_rates SET spent_to = NOW(6)`)
	w.opts.DomainRates = map[string]float64{"slow.example": 100}
	w.wantEnd(key, allSent(40))
}

func TestAWarmUpGrowsOnlyWithTheMailThatWasSent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 12, 10, nil)
	sentOn := func(day scout.Date) int { return w.dispatch(w.plan(w.match(w.today+day), "morning")).Tally.Sent }
	require.Equal(t, 10, sentOn(0), "mail from before the warm-up earns nothing")
	must(t, w.db.Rollout.StartWarmUp(w.ctx, operator, 2, scout.Everyone/2))
	require.Equal(t, []int{2, 3, 5}, []int{sentOn(1), sentOn(2), sentOn(6)})

	must(t, w.db.Rollout.SetDailyCap(w.ctx, operator, scout.Some(1)))
	require.Equal(t, 1, sentOn(7))
}
