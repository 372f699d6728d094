package optout

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/sqldb"
)

// hold takes a lock from another process, and returns what releases it.
func (w *world) hold(lock func(db *sqldb.DB, held func() error) error) (release func()) {
	config, err := mysql.ParseDSN(w.dsn)
	must(w.t, err)
	config.Params = map[string]string{"wait_timeout": "600"}
	db, err := sqldb.Connect(config.FormatDSN(), nil)
	must(w.t, err)
	taken, done, ended := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- lock(db, func() error {
			close(taken)
			<-done
			return nil
		})
	}()
	select {
	case <-taken:
	case err := <-ended:
		w.t.Fatal(err)
	}
	return func() {
		close(done)
		must(w.t, <-ended)
		must(w.t, db.Pool().Close())
	}
}

func TestAnUnsubscribeWaitsForNoLockAndBindsTheNextClaim(t *testing.T) {
	ctx, w := t.Context(), newWorld(t)
	slot := w.plan(scout.SlotKey{Date: scout.DateOf(time.Now(), time.UTC), Name: "morning"}, 1, "ann", "bo")
	ann, bo, before := w.link("ann"), w.link("bo"), w.revision()
	reserved, err := store.Open(w.dsn)
	must(t, err)
	defer reserved.Close()
	w.Reserved = reserved

	releaseRevision := w.hold(func(db *sqldb.DB, held func() error) error {
		return db.Revise(ctx, func(*sqldb.DB, int64) (bool, error) { return false, held() })
	})
	releaseLedger := w.hold(func(db *sqldb.DB, held func() error) error {
		return db.InLedger(ctx, func(*sqldb.DB) error { return held() })
	})
	// A closed store stands for one whose connections all wait for those locks.
	ordinary, err := store.Open(w.dsn)
	must(t, err)
	must(t, ordinary.Close())
	w.Store = ordinary
	w.post(ann)
	w.request(http.StatusSeeOther, http.MethodPost, bo+"?do="+string(unsubscribe), "")
	w.Store = w.db
	releaseLedger()

	require.False(t, w.send(slot, "ann", scout.Sent), "the claim is refused while the import still has its lock")
	wantText(t, w.get(bo), "do="+string(resubscribe))
	exported := func() (ids []string) {
		must(t, w.db.Consent.EachUnsubscribe(ctx, func(n consent.Notice) error {
			ids = append(ids, n.CandidateID)
			return nil
		}))
		return ids
	}
	require.Equal(t, []string{"ann", "bo"}, exported())
	data, err := w.db.Retention.PersonalData(ctx, "ann")
	must(t, err)
	require.Len(t, data.OptOuts, 1)
	require.Equal(t, before, w.revision())
	releaseRevision()

	w.tap(bo, "?do="+string(resubscribe))
	w.wantBar("bo", "")
	serving, stop := context.WithCancel(ctx)
	defer stop()
	undone := w.revision()
	go w.EmptyQueue(serving)
	require.Eventually(t, func() bool { return w.revision() > undone }, time.Minute, 10*time.Millisecond)
	var inRuns []string
	must(t, w.db.Consent.EachOptOut(ctx, w.revision(), func(o scout.OptOut) { inRuns = append(inRuns, o.CandidateID) }))
	require.Equal(t, []string{"ann"}, inRuns)
	require.Equal(t, []string{"ann"}, exported())
}
