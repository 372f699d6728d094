package match

import (
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Scorer matches one job at a time, and ignores cooldowns. It serves one goroutine.
type Scorer struct {
	pool       *Pool
	filter     *filter
	pairScorer *pairScorer
}

// NewScorer takes the sets of all the keywords that it will meet.
func NewScorer(pool *Pool, keywords KeywordSets) *Scorer {
	return &Scorer{pool: pool, filter: newFilter(pool, keywords), pairScorer: newPairScorer(pool)}
}

// eligible returns a job's audience, and gets ready to score it.
func (s *Scorer) eligible(job *scout.Job) ([]scout.CandidateNum, error) {
	audience, err := s.filter.audience(job)
	if len(audience) > 0 {
		s.pairScorer.setJob(job)
	}
	return audience, err
}

// Matches returns a job's whole audience, best first.
func (s *Scorer) Matches(job *scout.Job) ([]scout.ScoredCandidate, error) {
	audience, err := s.eligible(job)
	keys := make(topKeys, len(audience))
	for i, num := range audience {
		keys[i] = s.key(num)
	}
	return s.pool.ranked(keys), err
}

// Rank returns the size of a job's audience, and a candidate's place in it from 1. The place is 0 for a candidate
// who is not eligible. It is what Matches would show, without the sorting.
func (s *Scorer) Rank(job *scout.Job, num scout.CandidateNum) (rank, audienceSize int, err error) {
	audience, err := s.eligible(job)
	if _, found := slices.BinarySearch(audience, num); !found {
		return 0, len(audience), err
	}
	own := s.key(num)
	for _, other := range audience {
		rank += bit(s.key(other) >= own)
	}
	return rank, len(audience), nil
}

func (s *Scorer) key(num scout.CandidateNum) key {
	w := s.pairScorer.weighingOf(num)
	fits := s.pairScorer.fits(num, w)
	return keyOf(fits.Weighted(&w.most).Total(), s.pool.IDOrders[num]).withFit(fits.Fit)
}

// ranked returns the candidates whose keys are in b, best first.
func (p *Pool) ranked(b topKeys) []scout.ScoredCandidate {
	keys := b.sorted()
	scored := make([]scout.ScoredCandidate, len(keys))
	for i, k := range keys {
		scored[i] = scout.ScoredCandidate{Candidate: p.CandidatesByID[k.idOrder()], Score: k.score(), Fit: k.fit()}
	}
	return scored
}

// Member is a member of an audience, by their place in Pool.CandidatesByID.
type Member struct {
	IDOrder uint32
	Fits    Fits
}

// Members appends those of a job's audience who are marked in among. A job that a run would leave out
// for its own fault has none. Everyone is taken to be in the control arm, as in Pool.MaxParts.
func (s *Scorer) Members(members []Member, job *scout.Job, among []bool) []Member {
	audience, _ := s.eligible(job)
	for _, num := range audience {
		if order := s.pool.IDOrders[num]; among[order] {
			members = append(members, Member{order, s.pairScorer.fits(num, &s.pairScorer.weighings[0])})
		}
	}
	return members
}

// Breakdown is one pair's score, part by part, and its fit.
type Breakdown struct {
	Parts
	// Most is what each part could have been.
	Most Parts
	Fit  scout.Fit
	// Basis is what gave the fit. It is empty in a run that knew no kinds of work.
	Basis reason.Reason
}

// Parts scores one pair, eligible or not.
func (s *Scorer) Parts(job *scout.Job, num scout.CandidateNum) Breakdown {
	t := s.pairScorer
	t.setJob(job)
	w := t.weighingOf(num)
	fits, most := t.fits(num, w), &w.most
	return Breakdown{fits.Weighted(most), fits.Most(most), fits.Fit, t.work.basis(job, num, fits.Fit)}
}
