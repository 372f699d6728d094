package policy

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func dailyLimit(mails int) scout.EmployerLimit {
	return scout.EmployerLimit{CompanyTerms: scout.CompanyTerms{DailyQuota: scout.Some(mails)}}
}

var april = scout.DateOf(now, time.UTC).Month()

// spend uses all that a job may use on each day of April from firstDay on, and returns the mails by day.
func spend(t *testing.T, job scout.Job, firstDay int) map[int]int {
	w, mails, used := newWorld(t, 0), map[int]int{}, 0
	w.Zone = time.FixedZone("JST", 9*60*60)
	for day := firstDay; day <= 30; day++ {
		w.Date = april.First() + scout.Date(day-1)
		w.Usage.Stored.Jobs = map[scout.JobNum]scout.QuotaUse{0: {Month: used}}
		if left := w.JobAllowance(&scout.JobVersion{Job: job}).Left.V; left > 0 {
			mails[day], used = left, used+left
		}
	}
	return mails
}

func TestAMonthlyQuotaIsSpreadOverTheDaysThatAreLeft(t *testing.T) {
	small := scout.Job{MonthlyQuota: scout.Some(5)}
	require.Equal(t, map[int]int{1: 1, 7: 1, 13: 1, 19: 1, 25: 1}, spend(t, small, 1))

	late := scout.Job{MonthlyQuota: scout.Some(300)}
	require.Equal(t, map[int]int{28: 100, 29: 100, 30: 100}, spend(t, late, 28))

	closing := scout.Job{MonthlyQuota: scout.Some(30), ClosesAt: time.Date(2026, 4, 2, 16, 0, 0, 0, time.UTC)}
	require.Equal(t, map[int]int{1: 10, 2: 10, 3: 10}, spend(t, closing, 1), "it closes on the 3rd in the zone")

	both := scout.Job{MonthlyQuota: scout.Some(300), DailyQuota: scout.Some(7)}
	require.Equal(t, map[int]int{29: 7, 30: 7}, spend(t, both, 29))
	require.Empty(t, spend(t, scout.Job{MonthlyQuota: scout.Some(0)}, 1))
}

func TestAMonthlyQuotaIsUsedExactlyAndNeverAheadOfTheMonth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		quota, firstDay := random.IntN(1<<random.IntN(12)), 1+random.IntN(30)
		mails, used := spend(t, scout.Job{MonthlyQuota: scout.Some(quota)}, firstDay), 0
		for day := 1; day <= 30; day++ {
			used += mails[day]
			require.LessOrEqual(t, used, quota*day/30+1, "quota %d from day %d", quota, firstDay)
			require.LessOrEqual(t, mails[day], quota/(31-firstDay)+2, "quota %d from day %d", quota, firstDay)
		}
		require.Equal(t, quota, used)
	}
}

func TestAMonthlyQuotaSaysWhetherTheMonthOrTheDateIsUsedUp(t *testing.T) {
	w := newWorld(t, 4)
	w.Date, w.Usage.Stored = april.First()+9, scout.NewQuotaUses()
	terms := scout.EmployerLimit{CompanyTerms: scout.CompanyTerms{MonthlyQuota: scout.Some(30)}}
	w.Jobs[1].MonthlyQuota, w.Usage.Stored.Jobs[1] = scout.Some(30), scout.QuotaUse{Month: 30}
	w.Jobs[2].MonthlyQuota, w.Usage.Stored.Jobs[2] = scout.Some(30), scout.QuotaUse{Month: 10}
	w.Rollout.Employers["c3"], w.Usage.Stored.Companies["c3"] = terms, scout.QuotaUse{Month: 30}
	w.Rollout.Employers["c4"], w.Usage.Stored.Companies["c4"] = terms, scout.QuotaUse{Day: 1, Month: 10}
	offers := w.offers()
	require.Equal(t, []JobDecision{
		{1, reason.Reason{Code: reason.JobMonthlyQuota, Limit: 30}},
		{2, reason.Reason{Code: reason.JobMonthlyShare, Limit: 30}},
		{3, reason.Reason{Code: reason.EmployerMonthlyQuota, Limit: 30}},
		{4, reason.Reason{Code: reason.EmployerMonthlyShare, Limit: 30}},
	}, w.DecideMail(w.r, offers).Dropped)

	w.r.Doubted = offers[:2]
	require.Equal(t, offers[1:2], w.DecideMail(w.r, offers).Jobs, "a job that may have arrived has had its share")
}
