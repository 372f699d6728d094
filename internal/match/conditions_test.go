package match_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

func TestANewConditionNeedsOnlyTheCatalogue(t *testing.T) {
	w := newSmallMarket()
	w.candidate(scout.Candidate{})
	w.candidate(scout.Candidate{BlockedCompanies: []string{"x"}})
	w.candidate(scout.Candidate{BlockedCompanies: []string{"Ｙ"}})
	w.candidate(scout.Candidate{BlockedCompanies: []string{"y"}})
	w.Candidates[3].ConsentedAt = w.run.FrozenAt.AddDate(0, 0, -3)
	job := &scout.Job{Skills: []string{"y"}, DailyQuota: scout.Some(2)}
	olderPool, _, err := w.Build(w.run)
	require.NoError(t, err)

	// These make no sense, but they use fields that no real condition reads.
	original := scout.FieldConditions
	t.Cleanup(func() { scout.FieldConditions = original })
	scout.FieldConditions = slices.Concat(original, []*scout.Condition{{
		Name: "list", Kind: scout.AnyOf, BlankPasses: true,
		Job: scout.JobFields.Named("skills"), Candidate: scout.CandidateFields.Named("blocked_companies"),
	}, {
		Name: "days", Kind: scout.WithinDays,
		Job: scout.JobFields.Named("daily_quota"), Candidate: scout.CandidateFields.Named("consented_at"),
	}})
	pool, _, err := w.Build(w.run)
	require.NoError(t, err)
	funnel := match.NewScorer(decoded(t, encoded(t, pool)), nil).Funnel(job)
	require.Equal(t, []scout.CandidateNum{1, 3}, funnel.Audience())

	recheck, err := match.NewRecheck(w.run)
	require.NoError(t, err)
	_, candidates := w.Versions()
	for i, want := range []match.Rule{"", "list", "", "days"} {
		require.Equal(t, want, recheck.Fails(candidates[i], job, ""))
	}

	// In a pool from before the conditions, everyone's fields are blank.
	older := match.NewScorer(olderPool, nil)
	require.Len(t, older.Funnel(&scout.Job{Skills: job.Skills}).Audience(), 4)
	require.Empty(t, older.Funnel(job).Audience())
}
