package allocation

import (
	"slices"

	"scoutmail/internal/scout"
)

// prices are what a mail's use of each job's and each employer's quota costs. They never fall.
type prices struct{ job, employer []scout.Score }

// openingPrices are 0, except that a quota of 0 costs more than any job is worth.
func (m *market) openingPrices() prices {
	open := func(quotas []int32) []scout.Score {
		all := make([]scout.Score, len(quotas))
		for i, quota := range quotas {
			if quota == 0 {
				all[i] = 2 * scout.MaxScore
			}
		}
		return all
	}
	return prices{open(m.jobQuota), open(m.employerQuota)}
}

func (m *market) price(p prices, job scout.JobNum) scout.Score {
	return max(p.job[job], p.employer[m.employer[job]])
}

// ceiling returns a total score that no plan exceeds, whatever the prices: what all the quotas cost, plus
// what each recipient would gain by buying their best mail with no competition.
func (m *market) ceiling(p prices) (total int64) {
	for employer, quota := range m.employerQuota {
		total += int64(quota) * int64(p.employer[employer])
	}
	for job, quota := range m.jobQuota {
		total += int64(quota) * int64(max(p.job[job]-p.employer[m.employer[job]], 0))
	}
	var gains []scout.ScoredJob
	for recipient, offers := range m.offers {
		gains = gains[:0]
		for _, offer := range offers {
			offer.Score -= m.price(p, offer.Job)
			if offer.Score <= 0 || len(gains) == m.sizes[recipient] && offer.Score <= gains[len(gains)-1].Score {
				continue
			}
			if other := m.sameEmployer(gains, offer.Job); other >= 0 {
				offer.Score = max(offer.Score, gains[other].Score)
				gains = slices.Delete(gains, other, other+1)
			}
			gains = insertByScore(gains, offer)
			gains = gains[:min(len(gains), m.sizes[recipient])]
		}
		total += sum(gains)
	}
	return total
}
