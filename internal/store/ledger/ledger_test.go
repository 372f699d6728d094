package ledger_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// people is enough for several pages of mails and of decisions.
const people = sqldb.PageRows + 100

var staff = audit.Staff{Actor: "tester"}

type fixture struct {
	*store.Store
	sql *sqlx.DB
}

// TestLedger shares one database among its cases, since migrating is slow. Each case has a date of its own.
func TestLedger(t *testing.T) {
	var f fixture
	f.Store, f.sql = storetest.OpenWithSQL(t)
	candidates := make([]scout.Candidate, people)
	for i := range candidates {
		candidates[i] = scout.Candidate{ID: fmt.Sprintf("c%04d", i+1), Email: address(scout.CandidateNum(i + 1))}
	}
	require.NoError(t, f.Records.PutCandidates(t.Context(), candidates))

	t.Run("a plan saved twice is saved once", f.planIsSavedOnce)
	t.Run("an interrupted plan is replaced", f.interruptedPlanIsReplaced)
	t.Run("decisions read back as written", f.decisionsReadBack)
	t.Run("a trial and the real ledger are apart", f.trialIsApart)
	t.Run("a long reply is clipped", f.longReplyIsClipped)
	t.Run("stored sentences get codes", f.sentencesGetCodes)
	t.Run("a newer format is refused", f.newerFormatIsRefused)
}

func address(num scout.CandidateNum) string { return fmt.Sprintf("c%d@mail.example", num) }

func decisionsFor(num scout.CandidateNum, job scout.JobNum) *policy.Decisions {
	cooldown := reason.Reason{Code: reason.PairCooldown, From: "2026-01-01", Until: scout.Date(num).String()}
	return &policy.Decisions{Candidate: num, Jobs: []policy.JobDecision{
		{Job: job, Reason: reason.Of(reason.Chosen)},
		{Job: job + 1, Reason: cooldown},
	}}
}

// plan mails one job to the candidates from 1 to last.
func (f fixture) plan(t *testing.T, job scout.JobNum, last scout.CandidateNum) *ledger.Plan {
	revision, err := f.Revision(t.Context())
	require.NoError(t, err)
	plan := &ledger.Plan{Run: &scout.Run{ID: 1}, Revision: revision, JobsPerMail: 1}
	var (
		record policy.Record
		nums   []scout.CandidateNum
	)
	for num := scout.CandidateNum(1); num <= last; num++ {
		mail := &scout.PlannedMail{Candidate: num, Address: address(num), Jobs: []scout.ScoredJob{{Job: job, Score: 7}}}
		plan.Mails = append(plan.Mails, mail)
		record.Add(*decisionsFor(num, job))
		nums = append(nums, num)
		if num == last || ledger.PageOf(num+1) != ledger.PageOf(num) {
			plan.Decisions = append(plan.Decisions, ledger.DecisionPage{Candidates: nums, Packed: record.Pack()})
			record, nums = policy.Record{}, nil
		}
	}
	return plan
}

// open opens a slot, which is cancelled when the test ends.
func (f fixture) open(t *testing.T, date scout.Date) scout.SlotKey {
	key := scout.SlotKey{Date: date, Name: "morning"}
	slot, err := f.Ledger.OpenSlot(t.Context(), key, time.Now().Add(time.Hour))
	require.NoError(t, err)
	t.Cleanup(func() { f.sql.MustExec(`UPDATE slots SET state = 'cancelled', ended_at = NOW() WHERE id = ?`, slot.ID) })
	return key
}

func (f fixture) save(t *testing.T, key scout.SlotKey, plan *ledger.Plan) *scout.Slot {
	require.NoError(t, f.Ledger.SavePlan(t.Context(), key, plan))
	slot, err := f.Ledger.Slot(t.Context(), key)
	require.NoError(t, err)
	return slot
}

// wantPlan checks that a slot has just what plan(job, last) holds.
func (f fixture) wantPlan(t *testing.T, slot *scout.Slot, job scout.JobNum, last scout.CandidateNum) {
	mails, err := f.Ledger.Mails(t.Context(), slot, nil)
	require.NoError(t, err)
	require.Len(t, mails, int(last))
	for _, mail := range mails {
		require.Equal(t, []scout.ScoredJob{{Job: job, Score: 7}}, mail.Jobs)
	}
	decided, err := f.Ledger.Decisions(t.Context(), slot.SlotKey, []scout.CandidateNum{last, people + 1})
	require.NoError(t, err)
	require.Equal(t, ledger.Decided{last: decisionsFor(last, job)}, decided)
}

func (f fixture) planIsSavedOnce(t *testing.T) {
	key := f.open(t, 20_001)
	first := f.save(t, key, f.plan(t, 1, people))
	require.Equal(t, scout.SlotSending, first.State)
	require.Equal(t, first, f.save(t, key, f.plan(t, 5, 3)))
	f.wantPlan(t, first, 1, people)

	none, err := f.Ledger.Mails(t.Context(), first, []scout.CandidateNum{})
	require.NoError(t, err)
	require.Empty(t, none)
}

func (f fixture) interruptedPlanIsReplaced(t *testing.T) {
	key := f.open(t, 20_002)
	// MySQL refuses the last page of decisions, after the mails and the first pages have been committed.
	broken := f.plan(t, 1, people)
	for page := range scout.CandidateNum(600) {
		first := []scout.CandidateNum{(page + 10) * 1024}
		broken.Decisions = append(broken.Decisions, ledger.DecisionPage{Candidates: first, Packed: []byte{}})
	}
	broken.Decisions = append(broken.Decisions, broken.Decisions[0])
	require.Error(t, f.Ledger.SavePlan(t.Context(), key, broken))
	slot, err := f.Ledger.Slot(t.Context(), key)
	require.NoError(t, err)
	require.Equal(t, scout.SlotWaiting, slot.State)

	f.wantPlan(t, f.save(t, key, f.plan(t, 5, 3)), 5, 3)
}

func (f fixture) decisionsReadBack(t *testing.T) {
	key := f.open(t, 20_003)
	f.save(t, key, f.plan(t, 3, people))
	want := ledger.Decided{}
	nums := []scout.CandidateNum{1, 1023, 1024, people}
	for _, num := range nums {
		want[num] = decisionsFor(num, 3)
	}
	decided, err := f.Ledger.Decisions(t.Context(), key, nums)
	require.NoError(t, err)
	require.Equal(t, want, decided)

	decided, err = f.Ledger.Decisions(t.Context(), scout.SlotKey{Date: key.Date, Name: "evening"}, nums)
	require.NoError(t, err)
	require.Nil(t, decided, "a slot without a record")
}

func (f fixture) trialIsApart(t *testing.T) {
	ctx, key, one := t.Context(), scout.SlotKey{Date: 20_004, Name: "morning"}, []scout.CandidateNum{1}
	require.NoError(t, f.Ledger.SetShadow(ctx, staff, true))
	number, err := f.Ledger.ShadowTrial(ctx)
	require.NoError(t, err)
	trial, stale := f.Ledger.Of(number), f.plan(t, 9, 1)
	require.NoError(t, trial.SavePlan(ctx, key, f.plan(t, 7, 2)))
	require.NoError(t, trial.SavePlan(ctx, key, f.plan(t, 8, 3)), "a repeat does nothing")
	require.ErrorIs(t, trial.SavePlan(ctx, scout.SlotKey{Date: key.Date, Name: "evening"}, stale), ledger.ErrStalePlan)
	_, err = f.Ledger.OpenSlot(ctx, key, time.Now())
	require.ErrorIs(t, err, ledger.ErrShadow)

	// seen is what a ledger knows of the date.
	type seen struct {
		mails, blocks int
		decided       ledger.Decided
		mailed        bool
	}
	seenBy := func(l ledger.Ledger) (s seen) {
		s.mails, err = l.MailCount(ctx, key.Date)
		require.NoError(t, err)
		blocks, err := l.History().Blocks(ctx, sqldb.StillCurrent-1, key.Date)
		require.NoError(t, err)
		s.decided, err = l.Decisions(ctx, key, one)
		require.NoError(t, err)
		mailings, err := l.History().Mailings(ctx, sqldb.StillCurrent-1, key.Date, 0)
		require.NoError(t, err)
		s.blocks = len(blocks)
		for mailing := range mailings.To(one) {
			s.mailed = s.mailed || mailing.Day == key.Date
		}
		return s
	}
	require.Equal(t, seen{2, 1, ledger.Decided{1: decisionsFor(1, 7)}, true}, seenBy(trial))
	require.Zero(t, seenBy(f.Ledger))
	slots, err := trial.PlannedSlots(ctx)
	require.NoError(t, err)
	require.Len(t, slots, 1, "the real slots are not the trial's")

	require.NoError(t, f.Ledger.SetShadow(ctx, staff, false))
	require.Zero(t, seenBy(trial))
	require.ErrorIs(t, trial.SavePlan(ctx, key, f.plan(t, 7, 2)), ledger.ErrTrialEnded)
	f.wantPlan(t, f.save(t, f.open(t, key.Date), f.plan(t, 1, 3)), 1, 3)
	require.Nil(t, seenBy(trial).decided)
}

func (f fixture) longReplyIsClipped(t *testing.T) {
	ctx, one := t.Context(), []scout.CandidateNum{1}
	slot := f.save(t, f.open(t, 20_005), f.plan(t, 1, 1))
	mails, err := f.Ledger.LockMails(ctx, slot, one)
	require.NoError(t, err)
	reply := reason.Quote(strings.Repeat("<", 5000))
	mails[1].Reason, mails[1].Changed = reason.Join(reason.Of(reason.WorkerLost).Because(reply), reply), true
	require.NoError(t, f.Ledger.SaveMails(ctx, slot, mails))

	require.NoError(t, f.Ledger.CancelSlot(ctx, slot.SlotKey))
	saved, err := f.Ledger.Mails(ctx, slot, one)
	require.NoError(t, err)
	require.Equal(t, reason.SlotCancelled, saved[0].Reason.Code)
	require.Equal(t, reply.Text[:255], saved[0].Reason.Cause.Cause.Text)
}

func (f fixture) sentencesGetCodes(t *testing.T) {
	ctx := t.Context()
	slot := f.save(t, f.open(t, 20_006), f.plan(t, 1, people))
	f.sql.MustExec(`UPDATE slots SET reason = 'an operator paused it', hold = '{odd} words' WHERE id = ?`, slot.ID)
	f.sql.MustExec(`UPDATE deliveries SET state = 'failed', changed_at = '2026-01-02',
		reason = IF(candidate = 1, 'no consent', CONCAT('refused: 550 ', candidate)) WHERE slot_id = ?`, slot.ID)
	for range 2 {
		require.NoError(t, f.Ledger.CodeReasons(ctx))
	}

	slot, err := f.Ledger.Slot(ctx, slot.SlotKey)
	require.NoError(t, err)
	require.Equal(t, reason.Of(reason.OperatorPaused), slot.Reason)
	require.Equal(t, reason.Quote("{odd} words"), slot.Hold)
	mails, err := f.Ledger.Mails(ctx, slot, nil)
	require.NoError(t, err)
	require.Len(t, mails, people)
	require.Equal(t, reason.Of(reason.NoConsent), mails[0].Reason)
	for _, mail := range mails[1:] {
		require.Equal(t, reason.Reason{Code: reason.Refused, Text: fmt.Sprint("550 ", mail.Candidate)}, mail.Reason)
		require.Equal(t, "2026-01-02", mail.ChangedAt.Format(time.DateOnly))
		require.Len(t, mail.Jobs, 1)
	}
}

func (f fixture) newerFormatIsRefused(t *testing.T) {
	slot := f.save(t, f.open(t, 20_007), f.plan(t, 1, 1))
	f.sql.MustExec(`UPDATE decisions SET packed = x'02' WHERE date = ?`, slot.Date.String())
	_, err := f.Ledger.Decisions(t.Context(), slot.SlotKey, []scout.CandidateNum{1})
	require.ErrorContains(t, err, "format 2")

	f.sql.MustExec(`UPDATE slots SET format = 2 WHERE id = ?`, slot.ID)
	_, err = f.Ledger.Slot(t.Context(), slot.SlotKey)
	require.ErrorIs(t, err, scout.ErrNewerFormat)
}
