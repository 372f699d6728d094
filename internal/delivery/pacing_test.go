package delivery

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/imports"
)

func TestPacing(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for name, check := range map[string]func(*testing.T, *world){
		"a plan leaves out whoever is not due":         planLeavesOutWhoIsNotDue,
		"a claim sees mail and choices since its plan": claimSeesWhatFollowedThePlan,
		"a settled pair never returns":                 settledPairNeverReturns,
		"a trial goes by its slots' dates":             trialGoesByItsDates,
	} {
		t.Run(name, func(t *testing.T) {
			w := db.world(t, 40, 3, nil)
			w.exec(`DELETE FROM outcomes`)
			w.exec(`DELETE FROM mail_choices`)
			w.slots.Pacing, w.slots.JobsPerMail = scout.PacingAdaptive, 1
			// Someone seen more lately would be due twice a day, with so many good jobs.
			for i := range w.candidates {
				w.candidates[i].LastActiveAt = time.Now().AddDate(0, 0, -5)
			}
			check(t, w)
			if err := w.db.Ledger.SetShadow(w.ctx, operator, false); !errors.Is(err, scout.ErrUnchanged) {
				must(t, err)
			}
		})
	}
}

func (w *world) respond(candidate scout.CandidateNum, job scout.JobNum, kind scout.ResponseKind, day scout.Date) {
	w.t.Helper()
	response := scout.Response{Kind: kind, At: day.Start(time.UTC)}
	response.Candidate, response.Job = candidate, job
	_, err := w.db.Results.Add(w.ctx, imports.Write, time.UTC, []scout.Response{response})
	must(w.t, err)
}

func planLeavesOutWhoIsNotDue(t *testing.T, w *world) {
	w.candidates[1].LastActiveAt = time.Now().AddDate(-3, 0, 0)
	w.put()
	w.importHistory("c2", "j40", w.today-20)
	// This is how an earlier release left its blocks.
	w.exec(`UPDATE history_blocks SET recipients = NULL`)
	w.candidates[2].Frequency = scout.Daily
	run := w.match(w.today)
	morning := w.plan(run, "morning")
	w.dispatch(morning)
	w.wantLedger(morning, "c1 sent j1", "c3 sent j1")

	noon := w.plan(run, "noon")
	w.dispatch(noon)
	w.wantLedger(noon)
	slot, err := w.db.Ledger.Slot(w.ctx, noon)
	must(t, err)
	require.Equal(t, 3, slot.NotDue)
	decided, err := w.db.Ledger.Decisions(w.ctx, noon, []scout.CandidateNum{1})
	must(t, err)
	require.Equal(t, (w.today + 1).String(), decided[1].Person.Until)
	require.Empty(t, decided[1].Jobs)
	forecast, err := w.slots.Forecast(w.ctx, run, w.today, 1)
	must(t, err)
	require.Equal(t, decided[1].Person, forecast.Mails[1].Barred)

	w.jobs = append(w.jobs, scout.Job{ID: "new", CompanyID: "new", Title: "Role."})
	evening := w.plan(w.matchWith(w.today, func(scout.CandidateNum) []scout.ScoredJob {
		return []scout.ScoredJob{{Job: 41, Score: scout.MaxScore, Fit: scout.GoodFit}}
	}), "evening")
	w.dispatch(evening)
	w.wantLedger(evening, "c1 sent new", "c3 suppressed new")
}

func claimSeesWhatFollowedThePlan(t *testing.T, w *world) {
	run := w.match(w.today)
	first, second := w.plan(run, "morning"), w.plan(run, "evening")
	must(t, w.db.Consent.SetPause(w.ctx, scout.Subject{Address: address(2)}, w.today+1))
	must(t, w.db.Consent.SetFrequency(w.ctx, scout.Subject{CandidateID: "c3"}, scout.Weekly))
	w.importHistory("c3", "j40", w.today-6)
	w.dispatch(first)
	w.wantLedger(first, "c1 sent j1", "c2 suppressed j1", "c3 suppressed j1")
	w.dispatch(second)
	for i, cause := range []reason.Code{reason.RecentlyActive, reason.MailPaused, reason.OneAWeek} {
		require.Equal(t, cause, w.deliveries(second)[i].Reason.Cause.Code)
	}
}

func settledPairNeverReturns(_ *testing.T, w *world) {
	w.candidates[2].Email, w.candidates[2].Status = address(2), scout.StatusWithdrawn
	run := w.match(w.today)
	w.respond(3, 1, scout.Apply, w.today-500)
	w.respond(1, 2, scout.Click, w.today)
	key := w.plan(run, "morning")
	w.wantLedger(key, "c1 pending j1", "c2 pending j2")
	w.respond(1, 1, scout.Dismiss, w.today)
	w.dispatch(key)
	w.wantLedger(key, "c1 sent j2", "c2 sent j2")
}

func trialGoesByItsDates(t *testing.T, w *world) {
	first := w.today - 200
	w.candidates[0].LastActiveAt = first.Start(time.UTC)
	w.candidates[1].LastActiveAt = (first - 1000).Start(time.UTC)
	w.candidates[2].Frequency = scout.Weekly
	must(t, w.db.Ledger.SetShadow(w.ctx, operator, true))
	run := w.match(first)
	// c2 comes back on the sixth day. A trial of earlier days must not know it yet.
	w.respond(2, 1, scout.Click, first+5)
	days := map[scout.CandidateNum]string{}
	for day := range scout.Date(8) {
		for _, name := range []string{"morning", "evening"} {
			key := scout.SlotKey{Date: first + day, Name: name}
			must(t, w.slots.Shadow(w.ctx, run.Shadow, key, run.ID))
			pairs, err := w.db.Ledger.ShadowPairs(w.ctx, key)
			must(t, err)
			for pair := range history.UnpackPairs(pairs) {
				days[pair.Candidate] += fmt.Sprint(int(day))
			}
		}
	}
	require.Equal(t, map[scout.CandidateNum]string{1: "001122334567", 2: "0556677", 3: "07"}, days)
}
