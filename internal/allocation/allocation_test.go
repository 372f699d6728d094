package allocation

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"scoutmail/internal/scout"
)

func randomInput(r *rand.Rand) Input {
	in := Input{Jobs: map[scout.JobNum]Job{}, JobsPerMail: 1 + r.IntN(3), Offers: make([][]scout.ScoredJob, r.IntN(20))}
	for job := range scout.JobNum(12) {
		in.Jobs[job] = Job{Employer: fmt.Sprint(r.IntN(8)), Quota: scout.Opt[int]{V: r.IntN(5) - 1, Valid: r.IntN(3) > 0}}
	}
	for i := range in.Offers {
		for _, job := range r.Perm(12)[:r.IntN(8)] {
			in.Offers[i] = append(in.Offers[i], scout.ScoredJob{Job: scout.JobNum(job), Score: scout.Score(r.IntN(30))})
		}
		slices.SortFunc(in.Offers[i], func(a, b scout.ScoredJob) int { return cmp.Compare(b.Score, a.Score) })
	}
	return in
}

func TestEveryOfferIsGrantedOrBeatenByBetterOnes(t *testing.T) {
	for seed := range uint64(500) {
		in := randomInput(rand.New(rand.NewPCG(seed, 0)))
		mails, granted := Plan(in), map[scout.JobNum][]scout.Score{}
		for _, mail := range mails {
			employers := map[string]bool{}
			for _, job := range mail.Jobs {
				employers[in.Jobs[job.Job].Employer], granted[job.Job] = true, append(granted[job.Job], job.Score)
			}
			if len(mail.Jobs) > in.JobsPerMail || len(employers) != len(mail.Jobs) {
				t.Fatalf("seed %d: a mail holds %v", seed, mail.Jobs)
			}
		}
		for i, mail := range mails {
			for _, offer := range in.Offers[i] {
				job, chosen := in.Jobs[offer.Job], slices.Contains(mail.Jobs, offer)
				if job.Quota.Valid && len(granted[offer.Job]) > max(job.Quota.V, 0) {
					t.Fatalf("seed %d: job %d is over its quota", seed, offer.Job)
				}
				spent := job.Quota.Valid && len(granted[offer.Job]) >= job.Quota.V
				outbid := spent && !slices.ContainsFunc(granted[offer.Job], func(s scout.Score) bool { return s < offer.Score })
				full := len(mail.Jobs) == in.JobsPerMail && mail.Jobs[len(mail.Jobs)-1].Score >= offer.Score
				rival := slices.ContainsFunc(mail.Jobs, func(other scout.ScoredJob) bool {
					return in.Jobs[other.Job].Employer == job.Employer && other.Score >= offer.Score
				})
				if !chosen && !outbid && !full && !rival {
					t.Fatalf("seed %d: recipient %d was denied %v for no reason", seed, i, offer)
				}
				if slices.Contains(mail.Spares, offer) != (!chosen && !spent) {
					t.Fatalf("seed %d: recipient %d has spares %v", seed, i, mail.Spares)
				}
			}
		}
	}
}
