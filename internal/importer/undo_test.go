package importer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/store/storetest"
)

func (w *world) tryUndo(id int64, dropRefusals bool) (records.Undone, error) {
	order := records.Undo{Import: id, By: audit.Staff{Actor: "ops"}, DropRefusals: dropRefusals}
	return w.db.Records.UndoImport(w.t.Context(), order)
}

func (w *world) undo(id int64) records.Undone {
	w.t.Helper()
	done, err := w.tryUndo(id, false)
	require.NoError(w.t, err)
	return done
}

// optedOut lists the candidates whom an opt-out bars.
func (w *world) optedOut() (ids []string) {
	for _, c := range w.everyone() {
		box, err := w.db.Consent.Mailbox(w.t.Context(), c.Email)
		require.NoError(w.t, err)
		for _, o := range box.OptOuts {
			if o.Bars(c.ConsentedAt) {
				ids = append(ids, c.ID)
				break
			}
		}
	}
	return ids
}

func TestUndoRestoresAddsAndRetires(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(2100, nil))
	before := w.everyone()
	broken := members(2090, func(_ int, m *member) { m.blocks, m.consent = "", "2024-01-01" })
	broken += "new,new@example.com,,,,,,\n"
	require.NoError(t, w.try(importer.Candidates, broken, importer.Options{Force: true, Replace: true}).err)
	require.NoError(t, w.db.Consent.Unsubscribe(t.Context(), scout.Subject{CandidateID: "m5"}, consent.FromPage))

	require.Equal(t, records.Undone{Restored: 2100, Retired: 1}, w.undo(2))
	require.Equal(t, before, w.everyone())
	box, err := w.db.Consent.Mailbox(t.Context(), mailOf(5))
	require.NoError(t, err)
	require.True(t, box.OptOuts[0].Bars(before[5].ConsentedAt))

	revision := w.revision()
	require.Zero(t, w.undo(2))
	w.sql.MustExec(`UPDATE imports SET state = 'undoing' WHERE id = 2`) // As a kill leaves it.
	require.Zero(t, w.undo(2))
	require.Equal(t, revision, w.revision())
	require.Contains(t, w.column(`SELECT action FROM audit_log`), "undo-import")
}

func TestUndoKeepsTheRefusalsThatTheImportCarried(t *testing.T) {
	w := newWorld(t)
	const header = "id,company_id,title,status\n"
	w.load(importer.Jobs, header+"j1,co,Old,open\n")
	w.load(importer.Jobs, header+"j1,co,New,closed\n")
	require.Equal(t, records.Undone{Restored: 1, Refusals: 1}, w.undo(2))
	require.Equal(t, scout.Job{ID: "j1", CompanyID: "co", Title: "Old", Closed: true}, w.job("j1").Job)
	_, err := w.tryUndo(2, true)
	require.NoError(t, err)
	require.False(t, w.job("j1").Closed)

	w.load(importer.Candidates, members(1, nil))
	w.load(importer.Candidates, members(1, func(_ int, m *member) { m.employer, m.blocks = "next", "new" }))
	w.setStatus("m0", scout.StatusWithdrawn)
	w.undo(4)
	require.Equal(t, []string{"own0", "co0", "next", "new"}, w.candidate("m0").Avoids())
	require.Equal(t, scout.StatusWithdrawn, w.candidate("m0").Status)
}

func TestUndoGoesNewestFirst(t *testing.T) {
	w := newWorld(t)
	for _, title := range []string{"a", "b", "c", "c"} {
		w.load(importer.Jobs, "id,company_id,title\nj1,co,"+title+"\n")
	}
	_, err := w.tryUndo(2, false)
	require.ErrorContains(t, err, "import 3 has changed jobs since")
	w.undo(3)
	w.undo(2)
	_, err = w.tryUndo(3, true)
	require.ErrorIs(t, err, records.ErrCannotUndo)
	require.Equal(t, "a", w.job("j1").Title)
	_, err = w.tryUndo(9, false)
	require.ErrorIs(t, err, sqldb.ErrNotFound)
}

func TestUndoingShiftedAddressesLeavesEachTheirOwnOptOuts(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(12, nil))
	w.load(importer.OptOuts, "email,at\nm2@example.com,2021-01-01\n")
	before := w.everyone()
	w.force(importer.Candidates, shifted(12))
	w.load(importer.OptOuts, "candidate_id,email,at\nm5,,2022-01-01\n,m9@example.com,2022-01-01\n")
	// Importing the good file again gives people the opt-outs of the addresses that they leave.
	w.force(importer.Candidates, members(12, nil))
	require.Contains(t, w.optedOut(), "m1")

	w.undo(5)
	w.undo(3)
	require.Equal(t, before, w.everyone())
	require.Equal(t, []string{"m2", "m5", "m9"}, w.optedOut())

	forgetting, err := storetest.BeginForgetting(t.Context(), w.db, "ops", "m0")
	require.NoError(t, err)
	require.Empty(t, forgetting.Sharers)
}

func TestUndoKeepsAnOptOutMadeAtANewAddress(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(1, nil))
	w.load(importer.Candidates, "id,email\nm0,new@example.com\n")
	w.load(importer.OptOuts, "email,at\nnew@example.com,2021-01-01\n")
	w.undo(2)
	require.Equal(t, []string{"m0"}, w.optedOut())
}

func TestUndoBringsBackNobodyForgotten(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(12, nil))
	w.force(importer.Candidates, shifted(12))
	_, err := storetest.BeginForgetting(t.Context(), w.db, "ops", "m3")
	require.NoError(t, err)
	// The address of m4 was forgotten with m3, who had it then.
	require.Equal(t, records.Undone{Restored: 10, Retired: 1}, w.undo(2))
	for _, c := range w.everyone() {
		require.Equal(t, c.ID+"@example.com", c.Email)
		require.NotContains(t, []string{"m3", "m4"}, c.ID)
	}
}

func TestUndoOfCompanies(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Companies, groups("top"))
	before := w.parents()
	w.force(importer.Companies, groups("")+"top,co1\nnew,top\n")
	require.Equal(t, records.Undone{Restored: 13, Refusals: 1}, w.undo(2))
	before["new"] = "top"
	require.Equal(t, before, w.parents())
}

func TestAPrunedImportCannotBeUndone(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(2, nil))
	w.load(importer.Candidates, members(2, noBlocks))
	w.sql.MustExec(`INSERT INTO runs (workflow_run_id, date, frozen_at, revision, settings, state, analysis)
		VALUES ('w', CURDATE(), NOW(), ?, '{}', 'published', '')`, w.revision())
	w.load(importer.Candidates, members(3, noBlocks))
	prune := func(days int) {
		today := scout.DateOf(time.Now(), time.UTC) + scout.Date(days)
		_, err := w.db.Retention.Prune(t.Context(), today, retention.Limits{Runs: 1, MailDays: 30}, func(int) {})
		require.NoError(t, err)
	}
	prune(0)
	require.Equal(t, records.Undone{Retired: 1}, w.undo(3))
	_, err := w.tryUndo(2, false)
	require.ErrorContains(t, err, "pruned")
	prune(40)
	require.Equal(t, []string{"3"}, w.column(`SELECT id FROM imports`))
}

func TestUndoTakesAnUndatedOptOutOffABorrowedAddress(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, members(12, nil))
	w.force(importer.Candidates, shifted(12))
	w.load(importer.OptOuts, "candidate_id\nm5\n")
	w.undo(2)
	require.Equal(t, []string{"m5"}, w.optedOut())
}
