package match

import (
	"cmp"
	"slices"

	"scoutmail/internal/scout"
)

// PastPair is what a model can be fitted to, about a pair that was mailed.
type PastPair struct {
	// Earned is the share of each weighted part that it earns, in the order of scout.Weights.All.
	Earned      [scout.WeightCount]float32
	YearsBeyond scout.Opt[float64]
}

// PastPairs compares a job with some of the run's candidates, to whom it was mailed. The job may have closed since.
// The run has then inferred no occupation for it, so the first candidate's stands in: put the best match first.
func (s *Scorer) PastPairs(job *scout.Job, nums []scout.CandidateNum) []PastPair {
	t := s.pairScorer
	t.setJob(job)
	if s.pool.workModel != nil && len(OccupationsOf(job)) == 0 && !job.OpenAt(s.pool.At) {
		t.work.assumeWorkOf(nums[0])
		t.pay.setJob(job, t.work.usualPay())
	}
	pairs := make([]PastPair, len(nums))
	for n, num := range nums {
		f := t.fits(num, t.weighingOf(num))
		for i, earned := range [...]fraction{
			f.title, f.skills, f.resume, f.experience, f.salary, f.location, f.activity, f.preferences,
		} {
			pairs[n].Earned[i] = float32(earned) / float32(whole)
		}
		pairs[n].YearsBeyond = scout.YearsBeyond(yearsOf(s.pool.profiles[num].HalfYears), job.Scout.MinYears)
	}
	return pairs
}

// assumeWorkOf gives the job in hand the occupation that counts most for a candidate.
func (t *workScorer) assumeWorkOf(num scout.CandidateNum) {
	if own := t.model.Kinds.at(t.model.KindOf[num]); len(own) > 0 && own[0].Weight != refusedWorth {
		id := slices.MaxFunc(own, func(a, b item) int { return cmp.Compare(a.Weight, b.Weight) }).ID
		t.occupations, t.inHierarchy = append(t.occupations[:0], id), t.model.Roots[id] != 0
		t.forgetKinds()
	}
}

// BandOfScore returns which kind of work a job was for a person, by the score that they had: 0, 1 or, at best, 2.
func BandOfScore(job *scout.Job, score scout.Score) int {
	score -= job.BoostPoints(scout.MaxFit)
	return bit(score >= bands[1].work) + bit(score >= bands[2].work)
}
