package retention_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/storetest"
)

func TestARetiredRecordKeepsOneVersionWithoutItsPrunedFields(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	for version := range int64(2) {
		person := scout.Candidate{
			ID: "retired", Email: "a@mail.example", ConsentedAt: time.Unix(1e9+version, 0), Name: "Name",
			Title: "Title", Resume: "Resume", Skills: []string{"Go"}, Occupations: []string{"A"},
			Industries: []string{"B"},
		}
		other := person
		other.ID = "live"
		require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{person, other}))
	}
	revision, err := db.Revision(ctx)
	require.NoError(t, err)
	ids := db.Records.CandidateIDTable()
	missing, err := ids.Missing(ctx, revision, func(id string) bool { return id == "live" })
	require.NoError(t, err)
	require.NoError(t, ids.Retire(ctx, imports.Write, missing))

	const today = scout.Date(20_000)
	_, err = db.Runs.Freeze(ctx, "workflow", today, scout.MatchSettings{Zone: "UTC"}, "analysis")
	require.NoError(t, err)
	_, err = db.Retention.Prune(ctx, today, retention.Limits{}, func(int) {})
	require.NoError(t, err)

	for _, id := range []string{"retired", "live"} {
		data, err := db.Retention.PersonalData(ctx, id)
		require.NoError(t, err)
		require.Len(t, data.Consents, 2, "consent outlives its version")
		require.Len(t, data.Versions, 1)
		record := &data.Versions[0].Record
		require.Equal(t, "a@mail.example", record.Email)
		for _, field := range scout.CandidateFields {
			if field.Pruned && id == "retired" {
				require.False(t, field.IsSet(record), field.Name)
			}
		}
		require.Equal(t, id == "live", record.Resume == "Resume")
	}
}
