package match_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func TestOwnFieldsAndHierarchiesGiveTheOraclesResults(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			run, now := newRun()
			run.Settings.ChunkJobs = 16
			g := matchtest.NewGenerator(seed, now)
			m := g.Market(70, 150)
			g.Extend(m)
			require.Greater(t, holdAgainstOracle(t, g, m, run), 200, "so few eligible pairs prove little")
		})
	}
}

func TestAFunnelCountsWhatEachRuleAloneRemoves(t *testing.T) {
	run, now := newRun()
	g := matchtest.NewGenerator(3, now)
	m := g.Market(120, 150)
	g.Extend(m)
	pool, _, err := m.Build(run)
	require.NoError(t, err)
	kindsThatRemove := map[scout.ConditionKind]bool{}
	for i := range m.Jobs {
		job := &m.Jobs[i]
		funnel := match.NewScorer(pool, keywordSets(m, pool.Terms(job))).Funnel(job)
		alone := map[match.Rule]int{}
		for num := range uint32(len(m.Candidates)) {
			passes := func(r match.RuleResult) bool { return r.Passes(num + 1) }
			if failed := slices.DeleteFunc(slices.Clone(funnel.Rules), passes); len(failed) == 1 {
				alone[failed[0].Rule]++
			}
		}
		for _, r := range funnel.Rules {
			require.Equal(t, alone[r.Rule], r.Alone, r.Rule)
			if c := m.Catalogue.Condition(string(r.Rule)); c != nil && r.Alone > 0 {
				kindsThatRemove[c.Kind] = true
			}
		}
	}
	require.Len(t, kindsThatRemove, int(scout.AcceptsAtMost))
}

func TestThePlacePartFollowsContainment(t *testing.T) {
	w := newSmallMarket()
	firstMeets := [][]string{{"東京都渋谷区"}, {"13", "大阪府"}, {"関東"}, {"全国"}}
	secondMeets := [][]string{{"大阪府", "東京都"}, {"新宿区", "東京23区"}}
	for _, places := range slices.Concat(firstMeets, secondMeets) {
		w.candidate(scout.Candidate{Locations: places})
	}
	pool, _, err := w.Build(w.run)
	require.NoError(t, err)
	scorer := match.NewScorer(pool, nil)
	part := func(place string, candidate int) scout.Score {
		return scorer.Parts(&scout.Job{Locations: []string{place}}, uint32(candidate+1)).Location
	}
	for i := range w.Candidates {
		require.Equal(t, part("フルリモート", i), part("全国", i))
		if i < len(firstMeets) {
			require.Equal(t, part("全国", i), part("渋谷区道玄坂", i))
		} else {
			require.Less(t, part("渋谷区道玄坂", i), part("全国", i))
		}
	}
}

func TestAliasesReachIntoHierarchies(t *testing.T) {
	w := newSmallMarket()
	w.run.Settings.Aliases = scout.AliasGroups{{"本部", "渋谷区"}, {"bookkeeping", "経理"}}
	var err error
	w.Catalogue, err = scout.NewCatalogue(nil, []scout.Label{
		{Field: "occupations", Code: "1", Name: "管理部門"}, {Field: "occupations", Code: "2", Name: "経理", Parent: "1"},
	})
	require.NoError(t, err)
	w.candidate(scout.Candidate{Locations: []string{"本部"}, Occupations: []string{"Bookkeeping"}})
	pool, _, err := w.Build(w.run)
	require.NoError(t, err)
	job := &scout.Job{Locations: []string{"関東"}, Scout: scout.Conditions{Occupations: []string{"管理部門"}}}
	require.Len(t, match.NewScorer(pool, nil).Funnel(job).Audience(), 1)
}

func TestARunOfAnEarlierFormatKeepsItsRuleOfPlaces(t *testing.T) {
	for _, data := range [][]byte{testdata(t, "pool.1"), encoded(t, decoded(t, testdata(t, "pool.3")))} {
		scorer := match.NewScorer(decoded(t, data), nil)
		audience := func(place string) []scout.CandidateNum {
			return scorer.Funnel(&scout.Job{Locations: []string{place}}).Audience()
		}
		require.Greater(t, len(audience("Tokyo")), len(audience("nowhere")))
		require.Equal(t, audience("nowhere"), audience("関東"))
	}
}

func TestNothingMeetsABoundThatHasLostItsLevel(t *testing.T) {
	w := newSmallMarket()
	var err error
	w.Catalogue, err = scout.NewCatalogue([]scout.Declaration{
		{Name: "english", Of: scout.OfCandidate, Type: scout.OwnLevel},
		{Name: "english", Of: scout.OfJob, Type: scout.OwnLevel},
	}, []scout.Label{{Field: "english", Code: "fluent", Rank: scout.Some(1.0)}})
	require.NoError(t, err)
	fluent := scout.OwnValues{}.With("english", "fluent")
	lost := func(column string) scout.OwnValues { return scout.OwnValues{}.With(column, "native") }
	w.candidate(scout.Candidate{Own: fluent})
	w.candidate(scout.Candidate{Own: fluent, OwnRules: lost("accepted_min_english")})
	w.candidate(scout.Candidate{Own: fluent, OwnRules: lost("accepted_max_english")})
	pool, _, err := w.Build(w.run)
	require.NoError(t, err)
	scorer := match.NewScorer(pool, nil)
	require.Equal(t, []scout.CandidateNum{1}, scorer.Funnel(&scout.Job{Own: fluent}).Audience())
	require.Empty(t, scorer.Funnel(&scout.Job{OwnRules: lost("scout_max_english")}).Audience())
}
