package restore_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/restore"
	"scoutmail/internal/store/sessions"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestAnUnknownCheckpointHoldsMailUntilItIsReconciled(t *testing.T) {
	ctx := t.Context()
	db, sql := storetest.OpenWithSQL(t)
	mark := func(outside *restore.Checkpoint) *restore.Checkpoint {
		next, err := db.Restore.Mark(ctx, outside)
		require.NoError(t, err)
		return next
	}
	first := mark(nil)
	require.Equal(t, first.Token, mark(first).Token, "nothing has changed")

	key, expires := scout.SlotKey{Date: 20_000, Name: "morning"}, time.Now().Add(time.Hour)
	_, err := db.Ledger.OpenSlot(ctx, key, expires)
	require.NoError(t, err)
	mail := &scout.PlannedMail{Candidate: 1, Address: "a@mail.example", Jobs: []scout.ScoredJob{{Job: 1}}}
	plan := &ledger.Plan{Run: &scout.Run{ID: 1}, Mails: []*scout.PlannedMail{mail}}
	require.NoError(t, db.Ledger.SavePlan(ctx, key, plan))
	second := mark(first)
	require.NotEqual(t, first.Token, second.Token)
	require.Equal(t, second.Token, mark(first).Token, "an older checkpoint is no loss")

	// The checkpoint outside comes from a later state, which had one more slot.
	later, missing := *second, scout.SlotKey{Date: key.Date, Name: "evening"}
	later.Token = "LATER"
	later.Slots = append(later.Slots, restore.SlotProgress{SlotKey: missing, OpenedAt: second.At, Ended: true})
	require.Nil(t, mark(&later))
	slot, err := db.Ledger.Slot(ctx, key)
	require.NoError(t, err)
	require.Equal(t, scout.Held, slot.Brake)
	loss, err := db.Restore.Loss(ctx)
	require.NoError(t, err)
	require.Equal(t, []scout.SlotKey{key, missing}, loss.Slots)

	// The slot runs out before anyone reconciles it.
	sql.MustExec(`UPDATE slots SET expires_at = NOW() - INTERVAL 1 MINUTE`)
	survey, err := db.Ledger.SurveySlot(ctx, key, nil)
	require.NoError(t, err)
	require.Equal(t, 1, survey.Tally.Expired)

	staff := scout.Account{Name: "tester", Role: scout.Operator}
	require.NoError(t, db.Sessions.Begin(ctx, "in the backup", staff, sessions.ByPassword, ""))
	for range 2 {
		require.NoError(t, db.Restore.Reconcile(ctx, audit.Staff{Actor: "tester"}, loss, key.Date))
	}
	_, err = db.Sessions.Find(ctx, "in the backup")
	require.ErrorIs(t, err, sqldb.ErrNotFound, "it may have been ended since")
	require.NotNil(t, mark(&later))
	tally, err := db.Ledger.Tally(ctx, slot)
	require.NoError(t, err)
	require.Equal(t, scout.Tally{Planned: 1, Unknown: 1}, tally)
	uses, err := db.Ledger.JobUses(ctx, key.Date, []scout.JobNum{1})
	require.NoError(t, err)
	require.Equal(t, scout.QuotaUse{Day: 1, Month: 1}, uses[1], "mail that may have gone uses its quotas, once")
	for _, lost := range loss.Slots {
		slot, err := db.Ledger.OpenSlot(ctx, lost, expires)
		require.NoError(t, err)
		require.True(t, slot.Ended())
	}
}
