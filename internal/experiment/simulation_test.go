package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/experiments"
)

const rounds = 2000

// market is a population in which people differ a lot. Each person's own rate comes from a gamma distribution whose
// shape is 0.15, so a tenth of the people make about three quarters of the outcomes.
type market struct {
	control, treatment int
	// rate is the mean outcomes of a person in the control, and lift multiplies it in the treatment.
	rate, lift float64
}

const shape = 0.15

// draw returns one arm. A Poisson count whose rate is gamma distributed is negative binomial.
func draw(random *rand.Rand, people int, rate float64) sample {
	s := sample{people: people}
	more := rate / (rate + shape)
	none := math.Pow(1-more, shape)
	for range people {
		count := 0
		for left, chance := random.Float64()-none, none; left > 0 && chance > 0; left -= chance {
			chance *= more * (float64(count) + shape) / float64(count+1)
			count++
		}
		s.People, s.Total, s.Squares = s.People+min(count, 1), s.Total+count, s.Squares+count*count
	}
	return s
}

// shares are the shares of simulated experiments in which each thing happened.
type shares struct {
	verdicts map[Verdict]float64
	// covered is where the control's interval held its true rate.
	covered float64
	// byScout is where a test that takes each outcome as independent would have seen a difference.
	byScout float64
}

func (m market) simulate(seed uint64) shares {
	random, got := rand.New(rand.NewPCG(seed, 0)), shares{verdicts: map[Verdict]float64{}}
	for range rounds {
		control, treatment := draw(random, m.control, m.rate), draw(random, m.treatment, m.rate*m.lift)
		_, verdict := compare(control, treatment)
		got.verdicts[verdict] += 1.0 / rounds
		if e := control.estimate(); e.Low <= perPeople*m.rate && perPeople*m.rate <= e.High {
			got.covered += 1.0 / rounds
		}
		naive := math.Sqrt(control.mean()/float64(m.control) + treatment.mean()/float64(m.treatment))
		if math.Abs(treatment.mean()-control.mean()) > distuv.UnitNormal.Quantile(1-tail)*naive {
			got.byScout += 1.0 / rounds
		}
	}
	return got
}

func TestIdenticalArmsAreCalledDifferentAsOftenAsTheLevelSays(t *testing.T) {
	for seed, m := range []market{
		{2000, 2000, 0.5, 1}, {2000, 2000, 0.02, 1}, {150, 150, 0.5, 1}, {3600, 400, 0.5, 1}, {1900, 100, 2, 1},
	} {
		got := m.simulate(uint64(seed))
		different := got.verdicts[Higher] + got.verdicts[Lower]
		t.Logf("%+v: different %.1f%%, too early %.1f%%, covered %.1f%%; different by scout %.1f%%",
			m, 100*different, 100*got.verdicts[TooEarly], 100*got.covered, 100*got.byScout)
		// Chance alone moves a rate of 5% by half a point in so many rounds.
		require.Less(t, different, 1-Level+0.015, "%+v", m)
		// With arms of unlike size, compare leans toward seeing no difference.
		if m.control == m.treatment {
			require.Greater(t, different, 1-Level-0.015, "%+v", m)
		}
		require.InDelta(t, Level, got.covered, 0.025, "%+v", m)
	}
}

func TestAPlantedEffectIsFound(t *testing.T) {
	for seed, c := range []struct {
		market
		want Verdict
	}{{market{5000, 5000, 0.5, 1.2}, Higher}, {market{1900, 100, 0.5, 0}, Lower}} {
		got := c.simulate(uint64(seed))
		t.Logf("%+v: found %.1f%%", c, 100*got.verdicts[c.want])
		require.Greater(t, got.verdicts[c.want], 0.8, "%+v", c)
	}
}

func TestTheReportSaysWhatIsMissing(t *testing.T) {
	arm := func(people, responders int) experiments.ArmSums {
		sum := experiments.Sum{People: responders, Total: responders, Squares: responders}
		return experiments.ArmSums{People: people, Outcomes: map[scout.ResponseKind]experiments.Sum{scout.Reply: sum}}
	}
	for _, c := range []struct {
		slots              int
		control, treatment experiments.ArmSums
		want               reason.Reason
	}{
		{0, arm(0, 0), arm(0, 0), reason.Of(reason.NoSlotYet)},
		{1, arm(500, 400), arm(29, 0), reason.Reason{Code: reason.TooFewPeople, Count: 29, Limit: 30}},
		{1, arm(900, 99), arm(100, 0), reason.Reason{Code: reason.TooFewOutcomes, Count: 99, Limit: 100}},
		{1, arm(100, 20), arm(100, 0), reason.Of(reason.TreatmentWorse)},
		{1, arm(100, 0), arm(100, 100), reason.Of(reason.TreatmentBetter)},
		{1, arm(100, 100), arm(100, 100), reason.Of(reason.NoClearWinner)},
	} {
		sums := &experiments.Sums{Slots: c.slots, Control: c.control, Treatment: c.treatment}
		r := newReport(&scout.Experiment{Measure: scout.Reply}, sums)
		require.Equal(t, c.want, r.Conclusion)
		require.Equal(t, "replies", r.Measures[0].Measure)
		for _, f := range []Figure{r.Measures[0].Control, r.Measures[0].Treatment} {
			require.True(t, f.Low <= f.Rate && f.Rate <= f.High && (f.Low < f.High || c.slots == 0), "%+v", f)
		}
	}
}

func TestArmsAreIndependentOfTheCohortAndOfOtherExperiments(t *testing.T) {
	const people = 40_000
	first, second := scout.Split{Name: "a", Share: 3000}, scout.Split{Name: "b", Share: 5000}
	var treated, inCohortToo, inSecondToo float64
	for i := range people {
		address := fmt.Sprintf("c%05d@mail.example", i)
		if first.ArmOf(address) != scout.Treatment {
			continue
		}
		treated++
		if scout.Share(3000).Holds(address) {
			inCohortToo++
		}
		if second.ArmOf(address) == scout.Treatment {
			inSecondToo++
		}
	}
	require.InDelta(t, 0.3, treated/people, 0.01)
	require.InDelta(t, 0.3, inCohortToo/treated, 0.02)
	require.InDelta(t, 0.5, inSecondToo/treated, 0.02)
}
