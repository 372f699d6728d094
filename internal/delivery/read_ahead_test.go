package delivery

import (
	"bytes"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/testbed"
)

// claimFirst claims c1's mail with a claimer that has read ahead about the others, and keeps those facts for ever.
func (w *world) claimFirst(key scout.SlotKey) *Claimer {
	claimer := NewClaimer(w.db, key, "ahead", 0)
	claimer.upcoming = func(int) []scout.CandidateNum { return []scout.CandidateNum{2, 3} }
	_, err := claimer.Exchange(w.ctx, w.today, nil, []scout.CandidateNum{1})
	must(w.t, err)
	require.NotNil(w.t, claimer.likelyClaim(2))
	for num, read := range claimer.ahead.facts {
		read.until = time.Now().Add(time.Hour)
		claimer.ahead.facts[num] = read
	}
	return claimer
}

func TestAChangeAfterReadingAheadBindsTheNextClaim(t *testing.T) {
	t.Parallel()
	db, who := newDatabase(t), scout.Subject{CandidateID: "c2", Address: address(2)}
	for name, c := range map[string]struct {
		change func(w *world) error
		want   string
	}{
		"nothing": {func(*world) error { return nil }, "c2 pending j1 j2"},
		"an unsubscribe": {func(w *world) error {
			return w.db.Consent.Unsubscribe(w.ctx, who, consent.FromPage)
		}, "c2 suppressed j1 j2"},
		"an unsubscribe that waits for the revision lock": {func(w *world) error {
			w.exec(`INSERT INTO queued_unsubscribes (candidate_id, address, at, source) VALUES ('c2', '', NOW(), '')`)
			return nil
		}, "c2 suppressed j1 j2"},
		"a block": {func(w *world) error {
			return w.db.Consent.Block(w.ctx, who, "co1", consent.FromPage)
		}, "c2 pending j2 j3"},
		"a hold, which takes no revision": {func(w *world) error {
			hold := scout.Hold{Subject: who, Kind: scout.HoldOptOut, At: time.Now()}
			_, err := w.db.Consent.PlaceHolds(w.ctx, imports.Write, []scout.Hold{hold})
			return err
		}, "c2 suppressed j1 j2"},
		"a pause": {func(w *world) error {
			return w.db.Consent.SetPause(w.ctx, who, w.today+7)
		}, "c2 suppressed j1 j2"},
		"a withdrawal": {func(w *world) error {
			w.candidates[1].Status = scout.StatusWithdrawn
			return w.db.Records.PutCandidates(w.ctx, w.candidates)
		}, "c2 suppressed j1 j2"},
		"a cached job that closes": {func(w *world) error {
			w.jobs[0].Closed = true
			return w.db.Records.PutJobs(w.ctx, w.jobs)
		}, "c2 pending j2 j3"},
		"a job's new quota, which deferred counts have used": {func(w *world) error {
			w.jobs[0].DailyQuota = scout.Some(1)
			return w.db.Records.PutJobs(w.ctx, w.jobs)
		}, "c2 pending j2 j3"},
		"an employer's new quota, which deferred counts have used": {func(w *world) error {
			return w.db.Rollout.SetEmployerQuota(w.ctx, operator, "co2", scout.Some(1))
		}, "c2 pending j1 j3"},
	} {
		t.Run(name, func(t *testing.T) {
			w := db.world(t, 3, 2, nil)
			for _, table := range []string{"queued_unsubscribes", "holds", "mail_choices", "employer_limits"} {
				w.exec(`DELETE FROM ` + table)
			}
			key := w.morning()
			claimer := w.claimFirst(key)
			early := &rendering{claim: claimer.likelyClaim(2), began: time.Now().Add(time.Hour)}
			must(t, c.change(w))
			result, err := claimer.Exchange(w.ctx, w.today, nil, []scout.CandidateNum{2})
			must(t, err)
			if claim := result.Claims[2]; claim != nil {
				require.Equal(t, name == "nothing", early.serves(claim), "the message that was rendered ahead")
			}
			w.wantLedger(key, "c1 pending j1 j2", c.want)
		})
	}
}

func TestDeferredCountsAreAddedOnceAfterTheirSenderDies(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 3, nil)
	w.jobs[0].DailyQuota = scout.Some(10)
	key := w.morning()
	w.claim(key, "killed", 1, 2)
	counts := func() map[scout.JobNum]int {
		mails, err := w.db.Ledger.JobMails(w.ctx, w.today, w.today, nil)
		must(t, err)
		return mails
	}
	require.Equal(t, map[scout.JobNum]int{1: 2}, counts(), "a job that has a quota is counted at once")
	for range 2 {
		w.survey(key)
		require.Equal(t, map[scout.JobNum]int{1: 2, 2: 2}, counts())
	}
	uses, err := w.db.Ledger.CompanyUses(w.ctx, w.today, []string{"co1", "co2"})
	must(t, err)
	require.Equal(t, map[string]scout.QuotaUse{"co1": {Day: 2, Month: 2}, "co2": {Day: 2, Month: 2}}, uses)
}

func TestOverdueCountsAreAddedWhileTheirSenderWaitsForTheRelay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 1, nil)
	key := w.morning()
	w.claim(key, "stalled", 1)
	countsAfter := func(seconds int) map[scout.JobNum]int {
		w.exec(`UPDATE deferred_counts SET at = NOW(6) - INTERVAL ? SECOND`, seconds)
		w.survey(key, "stalled")
		mails, err := w.db.Ledger.JobMails(w.ctx, w.today, w.today, nil)
		must(t, err)
		return mails
	}
	require.Empty(t, countsAfter(0))
	require.Equal(t, map[scout.JobNum]int{1: 1, 2: 1}, countsAfter(31))
}

func TestACopyOfAMailNeverOverwritesWhatHasHappenedToItSince(t *testing.T) {
	t.Parallel()
	db, second := newDatabase(t), []scout.CandidateNum{2}
	t.Run("another sender claims it", func(t *testing.T) {
		w := db.world(t, 3, 2, nil)
		key := w.morning()
		claimer := w.claimFirst(key)
		w.claim(key, "other", 2)
		result, err := claimer.Exchange(w.ctx, w.today, nil, second)
		must(t, err)
		require.Empty(t, result.Claims)
		require.Equal(t, 1, result.Taken)
	})
	t.Run("the send rate allows more of them at the second try", func(t *testing.T) {
		w := db.world(t, 3, 3, nil)
		key := w.morning()
		claimer := w.claimFirst(key)
		w.claim(key, "other", 2, 3)
		var tries atomic.Int32
		claimer.sendRate = 1 / rateBurst.Seconds()
		claimer.store = w.open(testbed.Tap(t, w.dsn, func(statement []byte) (pass, cut bool) {
			if bytes.HasPrefix(statement, []byte("START TRANSACTION")) {
				// The rate has room for one mail, and then for two.
				w.exec(`UPDATE ledger SET rate_spent_to = NOW(6) - INTERVAL ? SECOND`, tries.Add(1)-1)
			}
			return true, false
		}))
		result, err := claimer.Exchange(w.ctx, w.today, nil, []scout.CandidateNum{2, 3})
		must(t, err)
		require.Equal(t, 2, result.Taken)
	})
	t.Run("another sender claims it and puts it off", func(t *testing.T) {
		w := db.world(t, 3, 2, nil)
		key := w.morning()
		claimer, other := w.claimFirst(key), NewClaimer(w.db, key, "other", 0)
		_, err := other.Exchange(w.ctx, w.today, nil, second)
		must(t, err)
		deferred := Settlement{Candidate: 2, State: scout.Pending, RetryIn: time.Hour}
		_, err = other.Exchange(w.ctx, w.today, []Settlement{deferred}, nil)
		must(t, err)
		result, err := claimer.Exchange(w.ctx, w.today, nil, second)
		must(t, err)
		require.Empty(t, result.Claims)
	})
	t.Run("a survey takes its sender for dead", func(t *testing.T) {
		w := db.world(t, 3, 2, nil)
		key := w.morning()
		claimer := w.claimFirst(key)
		w.survey(key)
		w.wantLedger(key, "c1 unknown j1 j2", "c2 pending j1 j2")
		result, err := claimer.Exchange(w.ctx, w.today, []Settlement{{Candidate: 1, State: scout.Sent}}, second)
		must(t, err)
		require.Len(t, result.Claims, 1)
		w.wantLedger(key, "c1 sent j1 j2", "c2 pending j1 j2")
	})
}
