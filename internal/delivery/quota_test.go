package delivery

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/retention"
)

func (w *world) setMonthlyQuota(company string, mails int) {
	must(w.t, w.db.Companies.EditTerms(w.ctx, imports.Write, func(terms map[string]scout.CompanyTerms) {
		terms[company] = scout.CompanyTerms{MonthlyQuota: scout.Some(mails)}
	}))
}

func TestMonthlyQuotasHoldAcrossDatesImportsPruningAndClaims(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 6, nil)
	w.jobs[0].MonthlyQuota, w.slots.JobsPerMail = scout.Some(4), 1
	w.put()
	w.setMonthlyQuota("co2", 3)
	month := w.today.Month().Add(-3)
	w.importHistory("gone", "j1", month.First())
	w.importHistory("gone", "j1", month.First()+1)
	w.importHistory("gone", "j2", month.First())
	w.importHistory("gone", "j1", month.First()-1)
	offer := func(jobs ...scout.JobNum) func(scout.CandidateNum) []scout.ScoredJob {
		return func(candidate scout.CandidateNum) (offers []scout.ScoredJob) {
			// The first two candidates take part in the first slot, and the others in the second.
			if (candidate <= 2) == (len(jobs) == 2) {
				for i, job := range jobs {
					score := scout.Score(1000 * (10 - int(candidate)) * (3 - i))
					offers = append(offers, scout.ScoredJob{Job: job, Score: score})
				}
			}
			return offers
		}
	}
	first := w.plan(w.matchWith(month.Last()-9, offer(1, 3)), "morning")
	w.dispatch(first)
	w.wantLedger(first, "c1 sent j1", "c2 sent j3")

	run := w.matchWith(month.Last(), offer(1, 2, 3))
	limits := retention.Limits{Runs: 1, MailDays: 1}
	_, err := w.db.Retention.Prune(w.ctx, month.Last(), limits, func(int) {})
	must(t, err)
	last := w.plan(run, "morning")
	w.wantLedger(last, "c3 pending j1", "c4 pending j2", "c5 pending j2", "c6 pending j3")

	w.claim(last, "first", 4)
	w.setMonthlyQuota("co2", 2)
	w.importHistory("gone", "j1", month.First()+2)
	w.claim(last, "second", 3, 5)
	w.wantLedger(last, "c3 pending j3", "c4 pending j2", "c5 pending j3", "c6 pending j3")
}

func TestATrialCountsItsOwnMonthUntilItStops(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, 4, nil)
	w.jobs[0].MonthlyQuota = scout.Some(3)
	last := w.today.Month().Add(1).Last()
	mails := func(date scout.Date) int {
		run, key := w.match(date), scout.SlotKey{Date: date, Name: "morning"}
		must(t, w.slots.Shadow(w.ctx, run.Shadow, key, run.ID))
		pairs, err := w.db.Ledger.ShadowPairs(w.ctx, key)
		must(t, err)
		return history.CountByJob(pairs)[1]
	}
	must(t, w.db.Ledger.SetShadow(w.ctx, operator, true))
	require.Equal(t, []int{2, 1, 1}, []int{mails(last - 1), mails(last), mails(last + 1)})
	must(t, w.db.Ledger.SetShadow(w.ctx, operator, false))
	must(t, w.db.Ledger.SetShadow(w.ctx, operator, true))
	require.Equal(t, 3, mails(last))
}
