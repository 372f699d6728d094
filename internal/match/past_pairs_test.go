package match_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func TestAPastPairDoesNotDependOnTheJobBeforeIt(t *testing.T) {
	run, now := newRun()
	m := matchtest.NewGenerator(1, now).Market(20, 40)
	pool, _, err := m.Build(run)
	must(t, err)
	open, closed := &scout.Job{ID: "open", Title: "Clerk"}, &scout.Job{ID: "closed", Title: "Clerk", Closed: true}
	reused := match.NewScorer(pool, nil)
	for _, num := range pool.CandidatesByID {
		nums := []scout.CandidateNum{num}
		reused.PastPairs(open, nums)
		require.Equal(t, match.NewScorer(pool, nil).PastPairs(closed, nums), reused.PastPairs(closed, nums))
	}
}
