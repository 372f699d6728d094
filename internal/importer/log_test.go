package importer_test

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/storetest"
)

// logged returns the latest import of any kind, and its problems.
func (w *world) logged() (imports.Import, []imports.Problem) {
	log, err := w.db.Imports.List(w.t.Context(), imports.Filter{}, math.MaxInt64, 1)
	require.NoError(w.t, err)
	problems, err := w.db.Imports.Problems(w.t.Context(), log[0].ID)
	require.NoError(w.t, err)
	return log[0], problems
}

func TestTheLogKeepsABoundedSampleOfRejectedRows(t *testing.T) {
	ctx, w := t.Context(), newWorld(t)
	w.load(importer.Candidates, people(2))
	file := "id,email,years\nc2,c2@example.com,\n"
	for i := range 30 {
		file += fmt.Sprintf("n%d,no address,\n", i)
	}
	w.try(importer.Candidates, file+"c1,c1@example.com,plenty\n", importer.Options{})
	entry, problems := w.logged()
	require.Equal(t, []int{31, 1, 1, 21}, []int{entry.Rejected, entry.Unchanged, entry.Held, len(problems)})
	require.Equal(t, 33, problems[20].Line)
	require.Equal(t, scout.Subject{CandidateID: "c1"}, problems[20].Subject)
	require.Contains(t, problems[20].Cause, "years")

	w.try(importer.OptOuts, "email,at\nc1@example.com,some day\nc2@example.com,2024-01-01\n", importer.Options{})
	entry, problems = w.logged()
	require.Equal(t, scout.Subject{Address: "c1@example.com"}, problems[0].Subject)
	require.Equal(t, []int{1, 1}, []int{entry.Added, entry.Rejected})
	_, err := w.db.Records.UndoImport(ctx, records.Undo{Import: entry.ID})
	require.ErrorIs(t, err, records.ErrCannotUndo)

	require.Error(t, w.try(importer.Candidates, "id,email,c1 blocked\nc1,c1@example.com,x\n", importer.Options{}).err)
	entry, problems = w.logged()
	require.Equal(t, imports.Failed, entry.State)
	require.Contains(t, problems[0].Cause, `"c1 blocked"`)

	data, err := w.db.Retention.PersonalData(ctx, "c1")
	require.NoError(t, err)
	require.Len(t, data.RejectedRows, 2)
	forgetting, err := storetest.BeginForgetting(ctx, w.db, "test", "c1")
	require.NoError(t, err)
	require.NoError(t, w.db.Retention.EraseRecords(ctx, forgetting.Candidate))
	const all = `SELECT CONCAT(candidate_id, address, cause) FROM import_problems`
	require.Len(t, w.column(all), 20)
	require.NotContains(t, strings.Join(w.column(all), " "), "c1")

	today := scout.DateOf(time.Now(), time.UTC)
	for days, want := range []int{20, 0} {
		_, err = w.db.Retention.Prune(ctx, today+scout.Date(days*7), retention.Limits{MailDays: 5}, func(int) {})
		require.NoError(t, err)
		require.Len(t, w.column(all), want)
	}
}

func TestImportsOfRecordsAndOfFieldsCannotOvertakeEachOther(t *testing.T) {
	ctx, w := t.Context(), newWorld(t)
	const declared = "name,of,type\nreports,candidate,"
	w.load(importer.Fields, declared+"label\n")
	asLabel := w.catalogue()
	asNumber, err := scout.NewCatalogue([]scout.Declaration{{Name: "reports", Of: "candidate", Type: "number"}}, nil)
	require.NoError(t, err)

	check, err := w.db.Records.CheckCatalogue(ctx, asLabel, asNumber)
	require.NoError(t, err)
	require.Empty(t, check.Misfits)
	w.load(importer.Candidates, "id,email,reports\nc1,c1@example.com,several\n")
	require.ErrorIs(t, check.Apply(ctx, imports.Write), imports.ErrOvertaken)

	// A record that fits is no reason to fail.
	w.load(importer.Candidates, "id,reports\nc1,3\n")
	check, err = w.db.Records.CheckCatalogue(ctx, asLabel, asNumber)
	require.NoError(t, err)
	w.load(importer.Candidates, "id,email,reports\nc2,c2@example.com,4\n")
	late := &lateReader{
		Reader: strings.NewReader("id,email,reports\nc3,c3@example.com,several\n"),
		first:  func() error { return check.Apply(ctx, imports.Write) },
	}
	r := w.from(importer.Candidates, importer.Stream("in", late), importer.Options{})
	require.ErrorIs(t, r.err, imports.ErrOvertaken)
	require.Equal(t, asNumber.Declarations, w.catalogue().Declarations)
	require.Equal(t, []string{"c1", "c2"}, w.column(`SELECT id FROM candidates ORDER BY id`))
}

// lateReader lets something happen after an import has begun, and before it has any row.
type lateReader struct {
	io.Reader
	first func() error
}

func (r *lateReader) Read(into []byte) (int, error) {
	if first := r.first; first != nil {
		r.first = nil
		if err := first(); err != nil {
			return 0, err
		}
	}
	return r.Reader.Read(into)
}
