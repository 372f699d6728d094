package starter

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"scoutmail/internal/config"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/testbed"
	"scoutmail/workflows"
)

func TestLostTemporalDataIsPutBack(t *testing.T) {
	ctx, dsn := t.Context(), testbed.MySQL(t)
	db, err := store.Open(dsn)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Migrate(ctx))
	raw, err := sqldb.Connect(dsn, nil)
	require.NoError(t, err)
	defer raw.Pool().Close()

	s := &Starter{Store: db, Settings: config.New()}
	// A new namespace is what is left after a loss.
	loseData := func() {
		address, namespace := testbed.Temporal(t)
		silent := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
		options := client.Options{HostPort: address, Namespace: namespace, Logger: silent}
		s.Temporal, err = client.DialContext(ctx, options)
		require.NoError(t, err)
		t.Cleanup(s.Temporal.Close)
	}
	recovers := func() bool {
		lost, err := s.Recover(ctx)
		require.NoError(t, err)
		return lost
	}
	schedules := func() []Schedule {
		found, err := s.Schedules(ctx)
		require.NoError(t, err)
		for i := range found {
			found[i].Next, found[i].Since = time.Time{}, time.Time{}
		}
		return found
	}
	open := func(name string, validFor time.Duration) scout.SlotKey {
		key := scout.SlotKey{Date: scout.DateOf(time.Now(), s.Settings.Zone), Name: name}
		_, err := db.Ledger.OpenSlot(ctx, key, time.Now().Add(validFor))
		require.NoError(t, err)
		return key
	}
	slot := func(key scout.SlotKey) *scout.Slot {
		found, err := db.Ledger.Slot(ctx, key)
		require.NoError(t, err)
		return found
	}

	loseData()
	_, err = s.ApplySchedules(ctx)
	require.NoError(t, err)
	_, err = s.PauseSchedules(ctx, []string{"prune"}, "for a test")
	require.NoError(t, err)
	require.False(t, recovers(), "a first sight is no loss")
	require.NoError(t, s.CopySchedules(ctx))
	before, sending, late := schedules(), open("sending", time.Hour), open("late", -time.Minute)
	require.NoError(t, sqldb.ExecIn(ctx, raw, `UPDATE slots SET state = 'sending' WHERE name = 'sending'`))

	loseData()
	// Neither a new checkpoint nor a copy of the empty namespace may hide the loss.
	require.NoError(t, s.Checkpoint(ctx))
	require.NoError(t, s.CopySchedules(ctx))
	require.True(t, recovers())
	require.Equal(t, before, schedules())
	running, err := s.firstRunning(ctx, workflows.SlotID(sending))
	require.NoError(t, err)
	require.NotNil(t, running)
	require.True(t, slot(sending).MaySend())
	require.Equal(t, scout.SlotAbandoned, slot(late).State)
	require.False(t, recovers())
	entries, err := db.Audit.Recent(ctx, 10)
	require.NoError(t, err)
	require.Len(t, entries, 1)

	// A backup that is loaded at the same time has the origin of the database that it was taken from.
	waiting, paused := open("waiting", time.Hour), open("paused", time.Hour)
	require.NoError(t, db.Ledger.PauseSlot(ctx, paused, reason.Of(reason.OperatorPaused)))
	loseData()
	require.NoError(t, sqldb.ExecIn(ctx, raw, `UPDATE temporal_copy SET mysql_origin = 'another server'`))
	require.True(t, recovers())
	// The warning outlasts a slot's being given up, and a plan's own hold.
	require.NoError(t, db.Ledger.AbandonSlot(ctx, waiting, reason.Of(reason.OperatorPaused)))
	plan := &ledger.Plan{Run: &scout.Run{ID: 1}, Hold: reason.Of(reason.Restored)}
	require.NoError(t, db.Ledger.SavePlan(ctx, open("waiting", time.Hour), plan))
	require.Equal(t, reason.Restored, slot(waiting).Reason.Also.Code)
	for _, key := range []scout.SlotKey{sending, waiting, paused} {
		require.Equal(t, scout.Held, slot(key).Brake, key)
		require.Equal(t, reason.LedgerUnverified, slot(key).Reason.Code, key)
		require.Equal(t, slot(key).Reason, slot(key).Hold, key)
	}
}
