package learning_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/learning"
	"scoutmail/internal/scout"
)

func learn(t *testing.T, in *learning.Input) *learning.Result {
	t.Helper()
	result, err := learning.Learn(in)
	require.NoError(t, err)
	return result
}

func when(holds bool, effect float64) float64 {
	if holds {
		return effect
	}
	return 0
}

// planted likes pay, day shifts, a short commute, and jobs that ask nearly all the years that one has. It dislikes
// one employer in four, and is blind to titles and colours.
func planted(job *scout.Job, s *learning.Scout) float64 {
	return float64(s.Earned[salaryPart]) - 0.5 +
		when(catalogue.Jobs.Named("shift").Text(job) == "Night", -0.7) +
		when(catalogue.Jobs.Named("commute").Number(job).V < 36, 0.4) +
		when(s.YearsBeyond.V >= 7, -0.5) +
		when(len(job.CompanyID) == len("co1"), -0.8)
}

func TestAPlantedPreferenceIsRecovered(t *testing.T) {
	in := mailMarket(1, 2500, 8, planted)
	result := learn(t, in)
	require.Equal(t, learning.Better, result.Verdict)
	require.Equal(t, result.Fitted.To+1, result.Judged.From)
	model := result.Model
	effect := func(field, value string) float64 {
		job := &scout.Job{}
		catalogue.Jobs.Named(field).SetList(job, []string{value})
		return model.TraitEffect(catalogue, job)
	}
	require.InDelta(t, -0.7, effect("shift", "night")-effect("shift", "DAY"), 0.12)
	require.InDelta(t, 0.4, effect("commute", "10")-effect("commute", "80"), 0.15)
	require.InDelta(t, 0, effect("colour", "colour1")-effect("colour", "colour2"), 0.1)
	require.InDelta(t, -0.5, model.Seniority.At(scout.Some(8.0))-model.Seniority.At(scout.Some(5.0)), 0.15)
	require.InDelta(t, -0.8, model.Employers["co3"]-model.Employers["co30"], 0.35)

	parts := model.PartEffects(weights)
	require.InDelta(t, 1, parts.Salary, 0.25)
	require.Less(t, parts.Title, 0.4, "titles decided the place in the mail, and nothing else")
	require.Zero(t, parts.Resume, "a part that is turned off stays off")
	require.Zero(t, effect("shift", "never shown"))
}

func TestNoiseOffersNothingOnAnyNight(t *testing.T) {
	for seed := range uint64(8) {
		in := mailMarket(seed, 400, 8, indifferent)
		all := in.Scouts
		for night := scout.Date(20_003); night <= 20_008; night++ {
			in.Scouts = slices.DeleteFunc(slices.Clone(all), func(s learning.Scout) bool { return s.Day >= night })
			result := learn(t, in)
			require.Equal(t, learning.NoBetter, result.Verdict, "seed %d: %+v", seed, result)
			require.Nil(t, result.Model)
		}
	}
}

func TestWeightsThatAreRightAreKept(t *testing.T) {
	likes := func(_ *scout.Job, s *learning.Scout) float64 { return byWeights(s)/2 - 1.5 }
	in := mailMarket(2, 1500, 6, likes)
	require.Equal(t, learning.NoBetter, learn(t, in).Verdict)
}

func TestAModelInForceIsJudgedOnlyOnDaysThatItHasNotSeen(t *testing.T) {
	in := mailMarket(3, 800, 8, planted)
	all := in.Scouts
	in.Scouts = slices.DeleteFunc(slices.Clone(all), func(s learning.Scout) bool { return s.Day == 20_007 })
	in.InForce = learn(t, in).Model
	require.Equal(t, learning.TooLittleData, learn(t, in).Verdict)

	in.Scouts = all
	result := learn(t, in)
	require.Equal(t, learning.NoBetter, result.Verdict)
	require.EqualValues(t, 20_007, result.Judged.From)
}

func TestTheOrderOfTheScoutsChangesNothing(t *testing.T) {
	in := mailMarket(4, 600, 5, planted)
	want := learn(t, in)
	require.NotNil(t, want.Model)
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(in.Scouts), func(i, j int) { in.Scouts[i], in.Scouts[j] = in.Scouts[j], in.Scouts[i] })
	require.Equal(t, want.Model.Employers, learn(t, in).Model.Employers)
}

func TestTooLittleDataIsSaidToBeSo(t *testing.T) {
	silent := func(*scout.Job, *learning.Scout) float64 { return -100 }
	for name, in := range map[string]*learning.Input{
		"no mail":     mailMarket(1, 0, 0, planted),
		"one day":     mailMarket(1, 1000, 1, planted),
		"few people":  mailMarket(1, 40, 20, planted),
		"no response": mailMarket(1, 200, 5, silent),
	} {
		require.Equal(t, learning.TooLittleData, learn(t, in).Verdict, name)
	}
}

func TestASampleKeepsWholePeopleWithinItsLimit(t *testing.T) {
	const people, days, limit = 1000, 10, 2000
	sample := learning.Sample{Limit: limit}
	for day := range scout.Date(days) {
		for person := range scout.CandidateNum(people) {
			s := learning.Scout{Candidate: person, Day: day}
			if day == 3 && person%2 == 0 {
				s.Response = learning.Clicked
			}
			sample.Add(s)
		}
	}
	kept := map[scout.CandidateNum]int{}
	for _, s := range sample.Scouts() {
		kept[s.Candidate]++
	}
	require.InDelta(t, 0.85*limit/days/2, len(kept), 0.2*limit/days/2)
	for person, scouts := range kept {
		require.Equal(t, days, scouts)
		require.Zero(t, person%2, "someone who never responded")
	}
}

// BenchmarkLearn learns from as many scouts as a sample can hold.
func BenchmarkLearn(b *testing.B) {
	const scoutsADay = 4
	in := mailMarket(1, learning.MostScouts/learning.WindowDays/scoutsADay, learning.WindowDays, planted)
	for b.Loop() {
		_, err := learning.Learn(in)
		require.NoError(b, err)
	}
}
