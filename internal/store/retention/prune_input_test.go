package retention_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/store/storetest"
)

func TestARetiredRecordKeepsOneVersionWithoutItsPrunedFields(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	for version := range int64(2) {
		person := scout.Candidate{
			ID: "retired", Email: "a@mail.example", ConsentedAt: time.Unix(1e9+version, 0), Name: "Name",
			Title: "Title", Resume: "Resume", Skills: []string{"Go"}, Occupations: []string{"A"},
			Industries: []string{"B"},
			Own:        scout.OwnValues{}.With("managed", "5"),
			OwnRules:   scout.OwnValues{}.With("refused_remote", "none"),
		}
		managed := scout.Declaration{Name: "managed", Of: scout.OfCandidate, Type: scout.OwnNumber}
		catalogue, err := scout.NewCatalogue([]scout.Declaration{managed}, nil)
		require.NoError(t, err)
		require.NoError(t, db.Catalogues.Put(ctx, catalogue))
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
		exported, err := json.Marshal(data.Versions[0])
		require.NoError(t, err)
		require.Contains(t, string(exported), `"refused_remote":["none"]`)
		require.Equal(t, id == "live", strings.Contains(string(exported), `"managed":5`))
	}
	first, err := db.Catalogues.At(ctx, 1)
	require.NoError(t, err)
	require.Empty(t, first.Declarations, "a catalogue that no run reads is pruned")
}

func TestHistoryThatIsImportedAgainAfterAPruneCountsOnce(t *testing.T) {
	const today, old = scout.Date(20_000), scout.Date(19_800)
	ctx, db := t.Context(), storetest.Open(t)
	_, err := db.Runs.Freeze(ctx, "workflow", today, scout.MatchSettings{Zone: "UTC"}, "analysis")
	require.NoError(t, err)
	for range 2 {
		_, err = db.Retention.Prune(ctx, today, retention.Limits{}, func(int) {})
		require.NoError(t, err)
		mail := scout.PastMail{JobID: "j1", CandidateID: "c1", Day: old}
		added, _, err := db.History.LoadHistory(imports.Write, 1).Add(ctx, []scout.PastMail{mail})
		require.NoError(t, err)
		require.Equal(t, 1, added)
		uses, err := db.History.JobUses(ctx, sqldb.StillCurrent-1, old)
		require.NoError(t, err)
		require.Equal(t, map[scout.JobNum]scout.QuotaUse{1: {Day: 1, Month: 1}}, uses)
	}
}

func TestHistoryStaysForAnExperimentsPacing(t *testing.T) {
	const today = scout.Date(20_000)
	ctx, db, staff := t.Context(), storetest.Open(t), audit.Staff{Actor: "tester"}
	mail := scout.PastMail{JobID: "j1", CandidateID: "c1", Day: today - 60}
	_, _, err := db.History.LoadHistory(imports.Write, 1).Add(ctx, []scout.PastMail{mail})
	require.NoError(t, err)
	_, err = db.Runs.Freeze(ctx, "workflow", today, scout.MatchSettings{Zone: "UTC"}, "analysis")
	require.NoError(t, err)
	blocksAfterPruning := func() int {
		_, err := db.Retention.Prune(ctx, today, retention.Limits{Pacing: scout.PacingOff}, func(int) {})
		require.NoError(t, err)
		blocks, err := db.History.Blocks(ctx, sqldb.StillCurrent-1, mail.Day)
		require.NoError(t, err)
		return len(blocks)
	}
	split, paced := scout.Split{Name: "paced", Share: scout.Everyone / 2}, scout.Changes{Pacing: scout.PacingAdaptive}
	require.NoError(t, db.Experiments.Start(ctx, staff, scout.Experiment{Split: split, Changes: paced}))
	require.Equal(t, 1, blocksAfterPruning())
	require.NoError(t, db.Experiments.Stop(ctx, staff, split.Name))
	require.Zero(t, blocksAfterPruning())
}
