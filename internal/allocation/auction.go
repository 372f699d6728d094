package allocation

import (
	"container/heap"
	"slices"

	"scoutmail/internal/scout"
)

const (
	// A bid must exceed the price by the pair's worth divided by the number of steps. More steps end nearer to the
	// optimum, and take more bids. fineSteps always reaches leastShare. coarseSteps usually does, so a slot of more
	// than fewRecipients tries that first.
	fineSteps     = 160
	coarseSteps   = 10
	fewRecipients = 10_000
	// A pair of the best-first plan is worth 1/keepBonus more than its score. That is more than a fine step, so the
	// auction moves the pair only for a real gain.
	keepBonus = 128
)

// auction finds nearly the greatest total score. Each place in a mail bids for the job whose worth most
// exceeds its price. A full quota drops its lowest bidder for a new one, and its price is its lowest bid.
type auction struct {
	*market
	bestFirst *Plan
	// bidders has room for the largest mail for each recipient.
	bidders         []bidder
	jobs, employers []bidderHeap
	prices          prices
	steps           scout.Score
}

// bidder is a place for one job in a mail. It is empty while its bid is 0.
type bidder struct {
	recipient int32
	offer     scout.ScoredJob
	bid       scout.Score
	// index is the position in the job's heap of bidders, and in the employer's.
	index [2]int32
}

// runAuction returns a plan that is near the optimum, and the prices that it ended at.
func runAuction(bestFirst *Plan, steps scout.Score) (*Plan, prices) {
	m := bestFirst.market
	a := &auction{
		market: m, bestFirst: bestFirst, bidders: make([]bidder, len(m.offers)*m.largest), steps: steps,
		jobs: newHeaps(m.jobQuota, 0), employers: newHeaps(m.employerQuota, 1), prices: m.openingPrices(),
	}
	for recipient := range int32(len(m.offers)) {
		bidders := a.biddersOf(recipient)
		for i := range bidders {
			bidders[i].recipient = recipient
			for empty := &bidders[i]; empty != nil && a.choose(empty); {
				empty = a.take(empty)
			}
		}
	}
	plan := m.emptyPlan()
	for recipient, offers := range m.offers {
		for _, offer := range offers {
			won := func(b bidder) bool { return b.bid > 0 && b.offer == offer }
			if slices.ContainsFunc(a.biddersOf(int32(recipient)), won) {
				plan.grant(recipient, offer)
			}
		}
	}
	// Nobody bids for a pair that scores 0.
	plan.fill()
	return plan, a.prices
}

func (a *auction) biddersOf(recipient int32) []bidder {
	return a.bidders[int(recipient)*a.largest:][:a.sizes[recipient]]
}

func (a *auction) worth(recipient int32, offer scout.ScoredJob) scout.Score {
	if slices.Contains(a.bestFirst.mails[recipient], offer) {
		return offer.Score + offer.Score/keepBonus
	}
	return offer.Score
}

// choose gives an empty bidder its best offer, at a bid that leaves it no better than the next best.
// It reports whether any is worth its price.
func (a *auction) choose(b *bidder) bool {
	var best, second scout.Score
	mail := a.biddersOf(b.recipient)
	for _, offer := range a.offers[b.recipient] {
		maxWorth := offer.Score + offer.Score/keepBonus
		if maxWorth <= second {
			break
		}
		price := a.price(a.prices, offer.Job)
		if maxWorth-price <= second || a.hasEmployer(mail, a.employer[offer.Job]) {
			continue
		}
		gain := a.worth(b.recipient, offer) - price
		if second = max(second, min(gain, best)); gain > best {
			best, b.offer = gain, offer
		}
	}
	if best == 0 {
		return false
	}
	worth := a.worth(b.recipient, b.offer)
	b.bid = min(worth, max(worth-second, worth-best+worth/a.steps+1))
	return true
}

func (a *auction) hasEmployer(mail []bidder, employer int32) bool {
	return slices.ContainsFunc(mail, func(b bidder) bool { return b.bid > 0 && a.employer[b.offer.Job] == employer })
}

// take enters a bidder's bid, and returns the bidder that this empties, if any.
func (a *auction) take(b *bidder) (outbid *bidder) {
	num := b.offer.Job
	job, employer := &a.jobs[num], &a.employers[a.employer[num]]
	if job.full() {
		outbid = job.bidders[0]
	} else if employer.full() {
		outbid = employer.bidders[0]
	}
	if outbid != nil {
		a.jobs[outbid.offer.Job].remove(outbid)
		employer.remove(outbid)
		outbid.bid = 0
	}
	job.add(b, &a.prices.job[num])
	employer.add(b, &a.prices.employer[a.employer[num]])
	return outbid
}

// bidderHeap is a heap of the bidders that hold a quota, with the lowest bid on top. With no quota it stays empty.
type bidderHeap struct {
	bidders []*bidder
	quota   int32
	// kind selects the bidder's index.
	kind int32
}

func newHeaps(quotas []int32, kind int32) []bidderHeap {
	all := make([]bidderHeap, len(quotas))
	for i, quota := range quotas {
		all[i] = bidderHeap{quota: quota, kind: kind}
	}
	return all
}

func (h *bidderHeap) full() bool { return len(h.bidders) == int(h.quota) }

func (h *bidderHeap) add(b *bidder, price *scout.Score) {
	if h.quota != unlimited {
		if heap.Push(h, b); h.full() {
			*price = h.bidders[0].bid
		}
	}
}

func (h *bidderHeap) remove(b *bidder) {
	if h.quota != unlimited {
		heap.Remove(h, int(b.index[h.kind]))
	}
}

func (h *bidderHeap) Len() int { return len(h.bidders) }

func (h *bidderHeap) Less(i, j int) bool {
	x, y := h.bidders[i], h.bidders[j]
	return x.bid < y.bid || x.bid == y.bid && x.recipient > y.recipient
}

func (h *bidderHeap) Swap(i, j int) {
	h.bidders[i], h.bidders[j] = h.bidders[j], h.bidders[i]
	h.bidders[i].index[h.kind], h.bidders[j].index[h.kind] = int32(i), int32(j)
}

func (h *bidderHeap) Push(x any) {
	b := x.(*bidder)
	b.index[h.kind], h.bidders = int32(len(h.bidders)), append(h.bidders, b)
}

func (h *bidderHeap) Pop() any {
	last := h.bidders[len(h.bidders)-1]
	h.bidders = h.bidders[:len(h.bidders)-1]
	return last
}
