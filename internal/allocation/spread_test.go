package allocation

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

// spreadPlan cuts whole rankings down to shortlists, plans them, and spreads the jobs that are unseen.
func spreadPlan(in Input, shortlist, matched int, unseen []Unseen) (before, after *Plan) {
	all, recipients := make([]scout.Audience, len(in.Jobs)), make([]int32, len(in.Offers))
	in.Offers = slices.Clone(in.Offers)
	for i, offers := range in.Offers {
		for _, offer := range offers {
			member := scout.ScoredCandidate{Candidate: scout.CandidateNum(i), Score: offer.Score, Fit: offer.Fit}
			all[offer.Job].Best = append(all[offer.Job].Best, member)
		}
		in.Offers[i], recipients[i] = offers[:min(len(offers), shortlist)], int32(i)
	}
	after, leads := New(in), map[scout.JobNum]Leads{}
	for _, job := range after.Neglected(unseen) {
		slices.SortStableFunc(all[job].Best, func(a, b scout.ScoredCandidate) int {
			return cmp.Compare(b.Score, a.Score)
		})
		leads[job] = LeadsOf(scout.Audience{Job: job, Matched: matched, Best: all[job].Best}, recipients)
	}
	after.Spread(unseen, leads, func(Lead) bool { return true })
	return New(in), after
}

func TestWhatSpreadingDisplaces(t *testing.T) {
	// The last job is unseen. Shortlists hold three jobs, and mails two.
	for name, c := range map[string]struct {
		scores    [][]float64
		employers string
		matched   int
		overdue   bool
		want      string
	}{
		"the place that costs least": {
			[][]float64{{90, 89, 88, 80}, {80, 76, 75, 74}}, "abcd", 10, false, "[[0 1] [0 3]]",
		},
		"nothing for a poor match":           {[][]float64{{90, 89, 88, 60}}, "abcd", 10, true, "[[0 1]]"},
		"nothing yet for a small audience":   {[][]float64{{90, 89, 88, 87}}, "abcd", 9, false, "[[0 1]]"},
		"nothing yet for a job in line":      {[][]float64{{90, 89, 0, 88}}, "abcd", 10, false, "[[0 1]]"},
		"a place once the job is overdue":    {[][]float64{{90, 89, 0, 88}}, "abcd", 1, true, "[[0 3]]"},
		"its employer's job that shadows it": {[][]float64{{90, 89, 0, 88}}, "abcb", 10, false, "[[0 3]]"},
		"never a candidate's best job":       {[][]float64{{90, 89, 0, 88}}, "abca", 10, true, "[[0 1]]"},
		"nothing where a mail has room": {
			[][]float64{{90, 89, 88, 87}, {80, 79, 78, 70}}, "aaad", 10, false, "[[0 3] [0]]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := Input{Offers: offersOf(c.scores...), MailSize: mailsOf(2)}
			for _, employer := range c.employers {
				in.Jobs = append(in.Jobs, Job{Employer: fmt.Sprint(employer)})
			}
			_, plan := spreadPlan(in, 3, c.matched, []Unseen{{3, c.overdue}})
			wantJobs(t, plan, c.want)
		})
	}
}

func TestSpreadingKeepsEveryLimit(t *testing.T) {
	placed := 0
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 2))
		in := randomInput(r)
		var unseen []Unseen
		for _, job := range r.Perm(len(in.Jobs))[:r.IntN(len(in.Jobs)+1)] {
			unseen = append(unseen, Unseen{scout.JobNum(job), r.IntN(2) == 0})
		}
		before, after := spreadPlan(in, 1+r.IntN(5), 10, unseen)
		checkRules(t, seed, in, after)
		for _, u := range unseen {
			if was, is := before.jobUsed[u.Job], after.jobUsed[u.Job]; was > 0 && is == 0 || is > max(was, 1) {
				t.Fatalf("seed %d: unseen job %d went from %d mails to %d", seed, u.Job, was, is)
			}
		}
		for i := range in.Offers {
			was, is := before.Mail(i).Jobs, after.Mail(i)
			added := slices.DeleteFunc(slices.Clone(is.Jobs), func(job scout.ScoredJob) bool {
				return slices.Contains(was, job)
			})
			placed += len(added)
			keepsBest := len(was) == 0 || slices.Contains(is.Jobs, was[0])
			keepsMean := (sum(is.Jobs)+1)*int64(len(was))*10 >= sum(was)*int64(len(is.Jobs))*9
			if !slices.Equal(added, is.Spread) || len(is.Jobs) < len(was) || !keepsBest || !keepsMean {
				t.Fatalf("seed %d: %v became %v", seed, was, is)
			}
		}
	}
	if placed < 100 {
		t.Errorf("only %d jobs were placed", placed)
	}
}

func TestASpreadJobIsTheOfferOfTheShortlist(t *testing.T) {
	in := Input{Offers: offersOf([]float64{90, 89, 0, 88}), MailSize: mailsOf(2)}
	in.Jobs = []Job{{Employer: "a"}, {Employer: "b"}, {Employer: "c"}, {Employer: "d"}}
	offers := in.Offers[0]
	for i := range offers {
		offers[i].Fit = 50
	}
	_, plan := spreadPlan(in, 3, 1, []Unseen{{3, true}})
	require.Equal(t, []scout.ScoredJob{offers[0], offers[2]}, plan.mails[0])
}

func TestTheJobThatFewestMayGetIsSpreadFirst(t *testing.T) {
	in := Input{Offers: offersOf([]float64{90, 89}, []float64{90, 89}, []float64{90, 89}), MailSize: mailsOf(2)}
	in.Jobs = []Job{{Employer: "a"}, {Employer: "b"}, {Employer: "c"}, {Employer: "d"}}
	lead := func(recipient int32, job scout.JobNum) Lead {
		return Lead{recipient, scout.ScoredJob{Job: job, Score: in.Offers[0][1].Score - 1}}
	}
	plan := New(in)
	plan.Spread([]Unseen{{2, true}, {3, true}}, map[scout.JobNum]Leads{
		2: {Best: []Lead{lead(0, 2), lead(1, 2)}},
		3: {Best: []Lead{lead(0, 3), lead(1, 3), lead(2, 3)}},
	}, func(l Lead) bool { return l.Offer.Job == 2 || l.Recipient == 0 })
	wantJobs(t, plan, "[[0 3] [0 2] [0 1]]")
}
