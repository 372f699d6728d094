package match_test

import (
	"slices"
	"testing"

	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func TestEachArmGetsTheShortlistsOfARunWithItsOwnWeights(t *testing.T) {
	for seed := range uint64(3) {
		run, now := newRun()
		run.Settings.ChunkJobs, run.Settings.ShortlistSize = 1+int(seed)*150, 4
		g := matchtest.NewGenerator(seed, now)
		m := g.Market(300, 150)
		other := scout.Scoring{Weights: scout.Weights{Resume: 5, Skills: 1, Activity: 2}}
		split := scout.Split{Name: "weights", Share: scout.Everyone / 3}

		treated := *run
		treated.Settings.Weights = other.Weights
		want := map[scout.Arm]map[scout.CandidateNum][]scout.ScoredJob{}
		_, want[scout.Control] = matchAll(t, g, m, run)
		_, want[scout.Treatment] = matchAll(t, g, m, &treated)

		run.Settings.Treatment = &scout.TreatmentScoring{Split: split, Scoring: other}
		_, got := matchAll(t, g, m, run)
		changed := 0
		for i, c := range m.Candidates {
			num, arm := scout.CandidateNum(i+1), split.ArmOf(scout.Address(c.Email))
			if !slices.Equal(got[num], want[arm][num]) {
				t.Fatalf("seed %d: %s in %s has %v, want %v", seed, c.ID, arm, got[num], want[arm][num])
			}
			if !slices.Equal(got[num], want[scout.Control][num]) {
				changed++
			}
		}
		if changed < 10 {
			t.Errorf("seed %d: only %d shortlists changed, which proves little", seed, changed)
		}
		// The oracle scores by the parts that explain shows, and checks each job's best too.
		holdAgainstOracle(t, g, m, run)
	}
}
