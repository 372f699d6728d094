package retention_test

import (
	"encoding/json"
	"fmt"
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
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// The fixture's two candidates, whose ids are c1 and c2.
const gone, kept scout.CandidateNum = 1, 2

var (
	oldSlot   = scout.SlotKey{Date: 20_000, Name: "morning"}
	newSlot   = scout.SlotKey{Date: 20_005, Name: "morning"}
	trialSlot = scout.SlotKey{Date: 20_001, Name: "morning"}
)

type fixture struct {
	*store.Store
	sql   *sqlx.DB
	trial ledger.Ledger
}

// TestDecisions follows two people's recorded decisions. Each case builds on the one before.
func TestDecisions(t *testing.T) {
	ctx := t.Context()
	var f fixture
	f.Store, f.sql = storetest.OpenWithSQL(t)
	require.NoError(t, f.Records.PutJobs(ctx, []scout.Job{{ID: "j1"}, {ID: "j2"}}))
	people := []scout.Candidate{{ID: "c1", Email: "c1@mail.example"}, {ID: "c2", Email: "c2@mail.example"}}
	require.NoError(t, f.Records.PutCandidates(ctx, people))
	f.addRealSlot(t, oldSlot)
	f.addRealSlot(t, newSlot)
	require.NoError(t, f.Ledger.SetShadow(ctx, audit.Staff{Actor: "tester"}, true))
	number, err := f.Ledger.ShadowTrial(ctx)
	require.NoError(t, err)
	f.trial = f.Ledger.Of(number)
	require.NoError(t, f.trial.SavePlan(ctx, trialSlot, f.plan(t)))

	t.Run("the export has them", f.exportHasDecisions)
	t.Run("forgetting leaves nothing of them", f.forgettingErasesDecisions)
	t.Run("they are pruned with the slot's mails", f.decisionsArePrunedWithMails)
}

// own is a reason that only one candidate has.
func own(num scout.CandidateNum) reason.Reason { return reason.Quote(fmt.Sprint("about number ", num)) }

func (f fixture) plan(t *testing.T) *ledger.Plan {
	revision, err := f.Revision(t.Context())
	require.NoError(t, err)
	plan := &ledger.Plan{Run: &scout.Run{ID: 1}, Revision: revision}
	nums := []scout.CandidateNum{gone, kept}
	var record policy.Record
	for _, num := range nums {
		address := fmt.Sprintf("c%d@mail.example", num)
		mail := &scout.PlannedMail{Candidate: num, Address: address, Jobs: []scout.ScoredJob{{Job: 1}}}
		plan.Mails = append(plan.Mails, mail)
		record.Add(policy.Decisions{Candidate: num, Jobs: []policy.JobDecision{{Job: 2, Reason: own(num)}}})
	}
	plan.Decisions = []ledger.DecisionPage{{Candidates: nums, Packed: record.Pack()}}
	return plan
}

// addRealSlot adds an ended slot, in which a claim has dropped a job from each mail.
func (f fixture) addRealSlot(t *testing.T, key scout.SlotKey) {
	ctx := t.Context()
	slot, err := f.Ledger.OpenSlot(ctx, key, time.Now().Add(time.Hour))
	require.NoError(t, err)
	require.NoError(t, f.Ledger.SavePlan(ctx, key, f.plan(t)))
	mails, err := f.Ledger.LockMails(ctx, slot, []scout.CandidateNum{gone, kept})
	require.NoError(t, err)
	for num, mail := range mails {
		mail.Dropped, err = policy.Amend(nil, num, []policy.JobDecision{{Job: 1, Reason: own(num)}})
		require.NoError(t, err)
		mail.Changed = true
	}
	require.NoError(t, f.Ledger.SaveMails(ctx, slot, mails))
	require.NoError(t, f.Ledger.CancelSlot(ctx, key))
}

func (f fixture) exportHasDecisions(t *testing.T) {
	data, err := f.Retention.PersonalData(t.Context(), "c1")
	require.NoError(t, err)
	encoded, err := json.Marshal(data)
	require.NoError(t, err)
	var export struct {
		Decisions json.RawMessage
		Mails     []struct{ Dropped json.RawMessage }
	}
	require.NoError(t, json.Unmarshal(encoded, &export))
	const rest = `"slot": "morning", "jobs": [{"job_id": "j2", "reason": "about number 1"}]`
	require.JSONEq(t, `[
		{"date": "2024-10-04", "shadow": false, `+rest+`},
		{"date": "2024-10-05", "shadow": true, `+rest+`},
		{"date": "2024-10-09", "shadow": false, `+rest+`}]`, string(export.Decisions))
	require.JSONEq(t, `[{"job_id": "j1", "reason": "about number 1"}]`, string(export.Mails[0].Dropped))
	require.NotContains(t, string(encoded), own(kept).Text)
}

// slotsAbout returns the slots that have decisions about a candidate.
func (f fixture) slotsAbout(t *testing.T, num scout.CandidateNum) (slots []scout.SlotKey) {
	all, err := f.Ledger.DecisionsAbout(t.Context(), num)
	require.NoError(t, err)
	for _, decided := range all {
		require.Equal(t, own(num), decided.About(2))
		slots = append(slots, decided.Slot)
	}
	return slots
}

// rowsAbout counts the stored rows that have the bytes of a candidate's own reason.
func (f fixture) rowsAbout(t *testing.T, num scout.CandidateNum) (rows int) {
	err := f.sql.Get(&rows, `SELECT (SELECT COUNT(*) FROM decisions WHERE INSTR(packed, ?))
		+ (SELECT COUNT(*) FROM deliveries WHERE INSTR(dropped, ?))`, own(num).Text, own(num).Text)
	require.NoError(t, err)
	return rows
}

func (f fixture) forgettingErasesDecisions(t *testing.T) {
	ctx := t.Context()
	require.Equal(t, 5, f.rowsAbout(t, gone))
	_, err := storetest.BeginForgetting(ctx, f.Store, "tester", "c1")
	require.NoError(t, err)
	for range 2 {
		require.NoError(t, f.Retention.EraseRecords(ctx, gone))
	}
	// This plan still has the person, as one does that was made before the request.
	late := scout.SlotKey{Date: trialSlot.Date, Name: "night"}
	require.NoError(t, f.trial.SavePlan(ctx, late, f.plan(t)))

	require.Empty(t, f.slotsAbout(t, gone))
	require.Zero(t, f.rowsAbout(t, gone))
	require.Equal(t, []scout.SlotKey{oldSlot, trialSlot, late, newSlot}, f.slotsAbout(t, kept))
	require.Equal(t, 6, f.rowsAbout(t, kept))
	for _, key := range []scout.SlotKey{trialSlot, late} {
		pairs, err := f.Ledger.ShadowPairs(ctx, key)
		require.NoError(t, err)
		require.Equal(t, scout.PackPairs([]scout.Pair{{Job: 1, Candidate: kept}}), pairs)
	}
}

func (f fixture) decisionsArePrunedWithMails(t *testing.T) {
	prune := func() int {
		pruned, err := f.Retention.Prune(t.Context(), newSlot.Date, retention.Limits{MailDays: 1}, func(int) {})
		require.NoError(t, err)
		return pruned.Slots
	}
	// The new slot was planned before the old one's mail was in the history, so the old one's mails must stay.
	const setFolded = `UPDATE slots SET folded_revision = ? WHERE date = ?`
	f.sql.MustExec(setFolded, 1000, oldSlot.Date.String())
	require.Zero(t, prune())
	require.Len(t, f.slotsAbout(t, kept), 4)

	f.sql.MustExec(setFolded, 0, oldSlot.Date.String())
	require.Equal(t, 1, prune())
	slots := f.slotsAbout(t, kept)
	require.Len(t, slots, 3, "a running trial keeps its slots")
	require.NotContains(t, slots, oldSlot)

	// Stopping the trial was interrupted before it had deleted the decisions.
	f.sql.MustExec(`UPDATE rollout SET shadow = 0`)
	prune()
	require.Equal(t, []scout.SlotKey{newSlot}, f.slotsAbout(t, kept))
	require.Equal(t, 2, f.rowsAbout(t, kept))
}
