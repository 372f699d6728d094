package allocation

import (
	"slices"

	"scoutmail/internal/scout"
)

// Outcome is what the plan did with an offer.
type Outcome int

const (
	// Chosen is in the mail on its merit, and Spread for the job's own exposure.
	Chosen Outcome = iota
	Spread
	// Outranked lost to enough better jobs to fill the mail, and SameEmployer to a better one of its employer's.
	Outranked
	SameEmployer
	// Displaced was chosen, and then made way for a job that needed exposure.
	Displaced
	// JobQuota and EmployerQuota would have been chosen, had the quota not gone to others.
	JobQuota
	EmployerQuota
)

// Outcome says what became of one of a recipient's offers, or of a job that was spread to them.
func (p *Plan) Outcome(recipient int, offer scout.ScoredJob) Outcome {
	mail, spread, displaced := p.mails[recipient], p.spread[recipient], p.displaced[recipient]
	switch {
	case slices.Contains(spread, offer):
		return Spread
	case slices.Contains(mail, offer):
		return Chosen
	case slices.Contains(displaced, offer):
		return Displaced
	}
	// A quota is the cause only if the offer would have won a place on its merit.
	better, sameEmployer := 0, false
	for _, chosen := range [][]scout.ScoredJob{mail, displaced} {
		for _, other := range chosen {
			if !slices.Contains(spread, other) && p.ranksAbove(recipient, other, offer) {
				better++
				sameEmployer = sameEmployer || p.employer[other.Job] == p.employer[offer.Job]
			}
		}
	}
	switch {
	case better >= p.sizes[recipient]:
		return Outranked
	case sameEmployer:
		return SameEmployer
	case p.jobUsed[offer.Job] >= p.jobQuota[offer.Job]:
		return JobQuota
	case p.spent(offer.Job):
		return EmployerQuota
	}
	// Its quota was freed again when another recipient's job made way for exposure.
	return JobQuota
}

// ranksAbove reports whether one of a recipient's offers comes before another. Their order breaks a tie.
func (p *Plan) ranksAbove(recipient int, a, b scout.ScoredJob) bool {
	if a.Score != b.Score {
		return a.Score > b.Score
	}
	return slices.Index(p.offers[recipient], a) < slices.Index(p.offers[recipient], b)
}
