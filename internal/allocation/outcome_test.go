package allocation

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func outcomes(plan *Plan, recipient int, offers []scout.ScoredJob) (all []Outcome) {
	for _, offer := range offers {
		all = append(all, plan.Outcome(recipient, offer))
	}
	return all
}

func TestOutcomeNamesTheCause(t *testing.T) {
	in := Input{
		MailSize: mailsOf(2),
		Jobs: []Job{
			{"a", scout.Some(1)}, {Employer: "b"}, {Employer: "c"}, {Employer: "c"}, {Employer: "d"},
			{"e", scout.Some(0)},
		},
		EmployerQuotas: map[string]int{"b": 1},
		Offers:         offersOf([]float64{99, 98}, []float64{90, 89, 88, 87, 86, 85}),
	}
	plan := New(in)
	require.Equal(t, []Outcome{Chosen, Chosen}, outcomes(plan, 0, in.Offers[0]))
	// The last job has no quota either, but it would have lost to better jobs anyway.
	want := []Outcome{JobQuota, EmployerQuota, Chosen, SameEmployer, Chosen, Outranked}
	require.Equal(t, want, outcomes(plan, 1, in.Offers[1]))
}

func TestOutcomeOfATieGoesByTheOrderOfOffers(t *testing.T) {
	in := Input{
		MailSize: mailsOf(1),
		Jobs:     []Job{{"a", scout.Some(0)}, {Employer: "b"}, {"c", scout.Some(0)}},
		Offers:   offersOf([]float64{90, 90, 90}),
	}
	require.Equal(t, []Outcome{JobQuota, Chosen, Outranked}, outcomes(New(in), 0, in.Offers[0]))
}

func TestOutcomeAfterSpreading(t *testing.T) {
	in := Input{
		MailSize: mailsOf(2),
		Jobs:     []Job{{Employer: "a"}, {Employer: "b"}, {Employer: "c"}, {Employer: "d"}},
		Offers:   offersOf([]float64{90, 89, 88, 87}),
	}
	_, plan := spreadPlan(in, 3, 10, []Unseen{{Job: 3}})
	require.Equal(t, []Outcome{Chosen, Displaced, Outranked, Spread}, outcomes(plan, 0, in.Offers[0]))
}

func TestOutcomeBlamesOnlyAQuotaThatIsUsedUp(t *testing.T) {
	for seed := range uint64(2000) {
		in := randomInput(rand.New(rand.NewPCG(seed, 3)))
		plan := New(in)
		_, spent := checkRules(t, seed, in, plan)
		for recipient, offers := range plan.offers {
			mailed := plan.Mail(recipient).Jobs
			for _, offer := range offers {
				outcome := plan.Outcome(recipient, offer)
				require.Equal(t, slices.Contains(mailed, offer), outcome == Chosen, "seed %d", seed)
				if outcome == JobQuota || outcome == EmployerQuota {
					require.True(t, spent(offer.Job), "seed %d", seed)
				}
			}
		}
	}
}
