package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// Someone who names no minimum still prefers better pay. So a job's pay is also held against what is usual for its
// work: the median of the run's open jobs of the same occupation, or of them all.

const (
	// leastPaidJobs is how many jobs must state their pay for an occupation to have a usual pay of its own.
	leastPaidJobs = 5
	// Pay this far above the usual earns everything, and this far below it nothing.
	payRange = 1.0 / 3
)

// middlePay is 0 if the job states no pay.
func middlePay(job *scout.Job) float32 {
	return float32(job.SalaryMin.Or(job.SalaryMax.V)+job.SalaryMax.Or(job.SalaryMin.V)) / 2
}

// learnUsualPay returns the usual pay of each occupation, with that of all jobs at 0. occupations has the jobs' own.
func learnUsualPay(jobs []record, occupations []uint32, size int) []float32 {
	paid, usual := make([][]float32, size), make([]float32, size)
	for n, r := range jobs {
		if r.job.pay > 0 {
			paid[0] = append(paid[0], r.job.pay)
		}
		if id := occupations[n]; r.job.pay > 0 && id != 0 {
			paid[id] = append(paid[id], r.job.pay)
		}
	}
	for id, amounts := range paid {
		usual[id] = usual[0]
		if len(amounts) >= leastPaidJobs || id == 0 && len(amounts) > 0 {
			slices.Sort(amounts)
			usual[id] = (amounts[(len(amounts)-1)/2] + amounts[len(amounts)/2]) / 2
		}
	}
	return usual
}

// usualPay returns that of the job's work, or 0 if it is not known.
func (t *workScorer) usualPay() float32 {
	switch {
	case t.model == nil:
		return 0
	case len(t.occupations) == 0:
		return t.model.UsualPay[0]
	}
	return t.model.UsualPay[slices.Min(t.occupations)]
}

// payScorer holds how one job's pay compares with the usual.
type payScorer struct {
	known        bool
	againstUsual fraction
}

func (t *payScorer) setJob(job *scout.Job, usual float32) {
	pay := middlePay(job)
	if t.known = pay > 0 && usual > 0; t.known {
		t.againstUsual = fractionOf(0.5 + float64(pay/usual-1)/(2*payRange))
	}
}

// fit takes how the pay compares with the candidate's minimum. That counts for only a quarter, because every eligible
// job reaches the minimum, and the well-paid ones all earn the most from it.
func (t *payScorer) fit(p *profile, againstMinimum fraction) fraction {
	if !t.known {
		return againstMinimum
	}
	return either(p.PerYen == 0, t.againstUsual, (3*t.againstUsual+againstMinimum)/4)
}
