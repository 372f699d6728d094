package allocation

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"scoutmail/internal/scout"
)

// randomInput has quotas from loose to very tight, and scores from nearly equal to far apart.
func randomInput(r *rand.Rand) Input {
	jobs, employers, limited, widest := 1+r.IntN(12), 1+r.IntN(10), r.IntN(5), 1+r.IntN(4)
	in := Input{MailSize: mailsOf(1 + r.IntN(3)), Offers: make([][]scout.ScoredJob, r.IntN(16)),
		EmployerQuotas: map[string]int{}}
	for range jobs {
		employer := fmt.Sprint(r.IntN(employers))
		quota := scout.Opt[int]{V: r.IntN(widest+2) - r.IntN(2), Valid: r.IntN(4) <= limited}
		in.Jobs = append(in.Jobs, Job{Employer: employer, Quota: quota})
	}
	for range r.IntN(2) * employers {
		in.EmployerQuotas[fmt.Sprint(r.IntN(employers))] = r.IntN(7) - 1
	}
	grain := []int{1, 100, 10_000, 33_000}[r.IntN(4)]
	score := func() scout.Score { return scout.MaxScore - scout.Score(r.IntN(31)*grain) }
	for i := range in.Offers {
		for _, job := range r.Perm(jobs)[:r.IntN(jobs+1)] {
			in.Offers[i] = append(in.Offers[i], scout.ScoredJob{Job: scout.JobNum(job), Score: score()})
		}
		slices.SortFunc(in.Offers[i], func(a, b scout.ScoredJob) int { return cmp.Compare(b.Score, a.Score) })
	}
	if r.IntN(3) == 0 {
		sizes := make([]int, len(in.Offers))
		for i := range sizes {
			sizes[i] = 1 + r.IntN(4)
		}
		in.MailSize = func(recipient int) int { return sizes[recipient] }
	}
	return in
}

func mailsOf(jobs int) func(int) int {
	return func(int) int { return jobs }
}

// checkRules checks a plan against every limit. It returns the total score, and a test for a used-up quota.
func checkRules(t *testing.T, seed uint64, in Input, plan *Plan) (total int64, spent func(scout.JobNum) bool) {
	t.Helper()
	byJob, byEmployer := map[scout.JobNum]int{}, map[string]int{}
	room := func(job scout.JobNum) int {
		quota, limited := in.EmployerQuotas[in.Jobs[job].Employer]
		employerRoom := scout.Opt[int]{V: quota, Valid: limited}.Or(1000) - byEmployer[in.Jobs[job].Employer]
		return min(in.Jobs[job].Quota.Or(1000)-byJob[job], employerRoom)
	}
	for i := range in.Offers {
		mail, employers := plan.Mail(i), map[string]bool{}
		for _, job := range mail.Jobs {
			if room(job.Job) <= 0 {
				t.Fatalf("seed %d: job %d is over a quota", seed, job.Job)
			}
			employers[in.Jobs[job.Job].Employer], total = true, total+int64(job.Score)
			byJob[job.Job]++
			byEmployer[in.Jobs[job.Job].Employer]++
		}
		if len(mail.Jobs) > in.MailSize(i) || len(employers) != len(mail.Jobs) ||
			!slices.IsSortedFunc(mail.Jobs, func(a, b scout.ScoredJob) int { return cmp.Compare(b.Score, a.Score) }) {
			t.Fatalf("seed %d: a mail holds %v", seed, mail)
		}
	}
	return total, func(job scout.JobNum) bool { return room(job) <= 0 }
}

func TestEveryPlanIsNearTheOptimum(t *testing.T) {
	worst, worstBestFirst := 1.0, 1.0
	for seed := range uint64(5000) {
		in := randomInput(rand.New(rand.NewPCG(seed, 0)))
		total, _ := checkRules(t, seed, in, New(in))
		best, bestFirst := optimum(in), newMarket(in).emptyPlan()
		bestFirst.fill()
		_, prices := runAuction(bestFirst, []scout.Score{coarseSteps, fineSteps}[seed%2])
		ceiling := bestFirst.ceiling(prices)
		if total > best || float64(total) < 0.97*float64(best) || total < bestFirst.total || ceiling < best {
			t.Fatalf("seed %d: the total is %d, best-first %d, the ceiling %d and the optimum %d",
				seed, total, bestFirst.total, ceiling, best)
		}
		if best > 0 {
			worst = min(worst, float64(total)/float64(best))
			worstBestFirst = min(worstBestFirst, float64(bestFirst.total)/float64(best))
		}
	}
	t.Logf("at worst, a plan has %.2f%% of the optimum, and best-first alone %.2f%%", 100*worst, 100*worstBestFirst)
}

func TestOnlyAUsedUpQuotaKeepsABetterJobFromAMail(t *testing.T) {
	for seed := range uint64(2000) {
		in := randomInput(rand.New(rand.NewPCG(seed, 1)))
		plan := New(in)
		_, spent := checkRules(t, seed, in, plan)
		for i, offers := range in.Offers {
			mail := plan.Mail(i)
			for _, offer := range offers {
				free := !slices.Contains(mail.Jobs, offer) && !spent(offer.Job)
				full := len(mail.Jobs) == in.MailSize(i) && mail.Jobs[len(mail.Jobs)-1].Score >= offer.Score
				rival := slices.ContainsFunc(mail.Jobs, func(other scout.ScoredJob) bool {
					return in.Jobs[other.Job].Employer == in.Jobs[offer.Job].Employer && other.Score >= offer.Score
				})
				if free && !full && !rival || slices.Contains(mail.Spares, offer) != free {
					t.Fatalf("seed %d: recipient %d was offered %v, and has %v", seed, i, offer, mail)
				}
			}
		}
	}
}

// offersOf takes each recipient's scores by job, where 0 is no offer.
func offersOf(scores ...[]float64) (all [][]scout.ScoredJob) {
	for _, byJob := range scores {
		var offers []scout.ScoredJob
		for job, score := range byJob {
			if score > 0 {
				offers = insertByScore(offers,
					scout.ScoredJob{Job: scout.JobNum(job), Score: scout.Score(score * 10_000)})
			}
		}
		all = append(all, offers)
	}
	return all
}

func wantJobs(t *testing.T, plan *Plan, want string) {
	t.Helper()
	got := make([][]scout.JobNum, len(plan.mails))
	for i := range got {
		for _, job := range plan.Mail(i).Jobs {
			got[i] = append(got[i], job.Job)
		}
	}
	if fmt.Sprint(got) != want {
		t.Errorf("the mails hold %v, want %s", got, want)
	}
}

func TestWhoGetsAScarceQuota(t *testing.T) {
	for name, c := range map[string]struct {
		scores [][]float64
		want   string
	}{
		"the best, and the others their next job":  {[][]float64{{70, 60}, {90, 60}, {80, 60}}, "[[1] [0] [1]]"},
		"the earlier of equals":                    {[][]float64{{80}, {80}}, "[[0] []]"},
		"the best, though a trade gains a little":  {[][]float64{{90, 89}, {88, 85}}, "[[0] [1]]"},
		"another, who would otherwise get nothing": {[][]float64{{90, 89}, {80}}, "[[1] [0]]"},
		"the best of those others":                 {[][]float64{{90, 89}, {80}, {80.01}, {79.99}}, "[[1] [] [0] []]"},
		"the best, whatever is traded elsewhere": {
			[][]float64{{90, 89}, {80}, {0, 50, 70}, {0, 50, 70.01}}, "[[1] [0] [1] [2]]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			jobs := []Job{{"a", scout.Some(1)}, {Employer: "b"}, {"c", scout.Some(1)}}
			wantJobs(t, New(Input{Offers: offersOf(c.scores...), Jobs: jobs, MailSize: mailsOf(1)}), c.want)
		})
	}
}

// BenchmarkContestedSlot plans a full-size slot in which every job has a quota, and a few jobs are popular.
func BenchmarkContestedSlot(b *testing.B) {
	for _, quota := range []int{1, 8, 30} {
		b.Run(fmt.Sprint("quota=", quota), func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 0))
			in := Input{Jobs: make([]Job, 70_000), Offers: make([][]scout.ScoredJob, 200_000), MailSize: mailsOf(3)}
			for i := range in.Jobs {
				in.Jobs[i] = Job{fmt.Sprint(r.IntN(10_000)), scout.Some(quota)}
			}
			for i := range in.Offers {
				score := scout.Score(500_000 + r.IntN(300_000))
				for ; len(in.Offers[i]) < 20; score -= scout.Score(r.IntN(10_000)) {
					job := scout.JobNum(float64(len(in.Jobs)) * r.Float64() * r.Float64())
					same := func(offer scout.ScoredJob) bool { return offer.Job == job }
					if !slices.ContainsFunc(in.Offers[i], same) {
						in.Offers[i] = append(in.Offers[i], scout.ScoredJob{Job: job, Score: score})
					}
				}
			}
			b.ReportAllocs()
			for b.Loop() {
				New(in)
			}
		})
	}
}

func TestALargeSlotTradesToo(t *testing.T) {
	// Each pair of recipients shares a job of quota 1, and only the better of them has another.
	in := Input{MailSize: mailsOf(1)}
	for job := scout.JobNum(0); job <= fewRecipients; job += 2 {
		in.Jobs = append(in.Jobs, Job{"a", scout.Some(1)}, Job{Employer: "b"})
		in.Offers = append(in.Offers,
			[]scout.ScoredJob{{Job: job, Score: 900_000}, {Job: job + 1, Score: 890_000}},
			[]scout.ScoredJob{{Job: job, Score: 800_000}})
	}
	if got, want := New(in).total, int64(len(in.Offers)/2)*1_690_000; got != want {
		t.Errorf("the total is %d, want %d", got, want)
	}
}
