package experiments_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestAParticipantCountsFromTheirEarliestDay(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	split := scout.Split{Name: "order", Share: scout.Everyone / 2}
	require.NoError(t, db.Experiments.Start(ctx, audit.Staff{Actor: "tester"}, scout.Experiment{Split: split}))
	running, err := db.Experiments.Running(ctx)
	require.NoError(t, err)
	people := []scout.Participant{{Candidate: 1, Person: 1, Arm: scout.Control}}
	for _, day := range []scout.Date{20_007, 20_000, 20_003} {
		require.NoError(t, db.Experiments.Enrol(ctx, &experiments.Part{Experiment: running.ID, Day: day}, people))
	}
	found, err := db.Experiments.OfCandidate(ctx, 1)
	require.NoError(t, err)
	want := experiments.Participation{Experiment: "order", Arm: scout.Control, Since: scout.Date(20_000).String()}
	require.Equal(t, []experiments.Participation{want}, found)
}
