package allocation

import (
	"container/heap"
	"slices"

	"scoutmail/internal/scout"
)

const (
	// A bid beats the price by at least a step, a fraction of the pair's worth, which bounds both the number of
	// bids and the distance from the optimum. Fine steps always suffice. Coarse ones usually do, and are quicker,
	// so a slot of more than fewRecipients tries them first.
	fineSteps     = 160
	coarseSteps   = 10
	fewRecipients = 10_000
	// A pair of the best-first plan is worth 1/loyalty more. That is more than a fine step, so it moves only for a real gain.
	loyalty = 128
)

// auction finds nearly the greatest total score. Each place in a mail bids for the job that is worth most
// over its price, and a used-up quota drops its lowest bidder, whose bid sets the price.
type auction struct {
	*market
	bestFirst *Plan
	// seats holds jobsPerMail for each recipient.
	seats           []seat
	jobs, employers []bidders
	prices          prices
	steps           scout.Score
}

// seat is a place in a mail. It is empty while its bid is 0.
type seat struct {
	recipient int32
	offer     scout.ScoredJob
	bid       scout.Score
	// index is where it stands among the job's bidders and the employer's.
	index [2]int32
}

// auctionOff returns a plan that is near the optimum, and the prices that it ended at.
func auctionOff(bestFirst *Plan, steps scout.Score) (*Plan, prices) {
	m := bestFirst.market
	a := &auction{
		market: m, bestFirst: bestFirst, seats: make([]seat, len(m.offers)*m.jobsPerMail), steps: steps,
		jobs: newBidders(m.jobQuota, 0), employers: newBidders(m.employerQuota, 1), prices: m.openingPrices(),
	}
	for i := range a.seats {
		a.seats[i].recipient = int32(i / m.jobsPerMail)
		for empty := &a.seats[i]; empty != nil && a.choose(empty); {
			empty = a.take(empty)
		}
	}
	plan := m.emptyPlan()
	for recipient, offers := range m.offers {
		for _, offer := range offers {
			if slices.ContainsFunc(a.seatsOf(int32(recipient)), func(s seat) bool { return s.bid > 0 && s.offer == offer }) {
				plan.grant(recipient, offer)
			}
		}
	}
	// Nobody bids for a pair that scores 0.
	plan.fill()
	return plan, a.prices
}

func (a *auction) seatsOf(recipient int32) []seat {
	return a.seats[int(recipient)*a.jobsPerMail:][:a.jobsPerMail]
}

func (a *auction) worth(recipient int32, offer scout.ScoredJob) scout.Score {
	if slices.Contains(a.bestFirst.mails[recipient], offer) {
		return offer.Score + offer.Score/loyalty
	}
	return offer.Score
}

// choose gives an empty seat its best offer, at a bid that leaves it no better than the next best.
// It reports whether any is worth its price.
func (a *auction) choose(s *seat) bool {
	var best, second scout.Score
	mail := a.seatsOf(s.recipient)
	for _, offer := range a.offers[s.recipient] {
		utmost := offer.Score + offer.Score/loyalty
		if utmost <= second {
			break
		}
		price := a.price(a.prices, offer.Job)
		if utmost-price <= second ||
			slices.ContainsFunc(mail, func(held seat) bool { return held.bid > 0 && a.employer[held.offer.Job] == a.employer[offer.Job] }) {
			continue
		}
		gain := a.worth(s.recipient, offer) - price
		if second = max(second, min(gain, best)); gain > best {
			best, s.offer = gain, offer
		}
	}
	if best == 0 {
		return false
	}
	worth := a.worth(s.recipient, s.offer)
	s.bid = min(worth, max(worth-second, worth-best+worth/a.steps+1))
	return true
}

// take enters a seat's bid, and returns the seat that this empties, if any.
func (a *auction) take(s *seat) (outbid *seat) {
	num := s.offer.Job
	job, employer := &a.jobs[num], &a.employers[a.employer[num]]
	if job.full() {
		outbid = job.seats[0]
	} else if employer.full() {
		outbid = employer.seats[0]
	}
	if outbid != nil {
		a.jobs[outbid.offer.Job].remove(outbid)
		employer.remove(outbid)
		outbid.bid = 0
	}
	job.add(s, &a.prices.job[num])
	employer.add(s, &a.prices.employer[a.employer[num]])
	return outbid
}

// bidders is a heap of the seats that hold a quota, with the lowest bid on top. With no quota it stays empty.
type bidders struct {
	seats []*seat
	quota int32
	// kind selects the seat's index.
	kind int32
}

func newBidders(quotas []int32, kind int32) []bidders {
	all := make([]bidders, len(quotas))
	for i, quota := range quotas {
		all[i] = bidders{quota: quota, kind: kind}
	}
	return all
}

func (b *bidders) full() bool { return len(b.seats) == int(b.quota) }

func (b *bidders) add(s *seat, price *scout.Score) {
	if b.quota != unlimited {
		if heap.Push(b, s); b.full() {
			*price = b.seats[0].bid
		}
	}
}

func (b *bidders) remove(s *seat) {
	if b.quota != unlimited {
		heap.Remove(b, int(s.index[b.kind]))
	}
}

func (b *bidders) Len() int { return len(b.seats) }

func (b *bidders) Less(i, j int) bool {
	x, y := b.seats[i], b.seats[j]
	return x.bid < y.bid || x.bid == y.bid && x.recipient > y.recipient
}

func (b *bidders) Swap(i, j int) {
	b.seats[i], b.seats[j] = b.seats[j], b.seats[i]
	b.seats[i].index[b.kind], b.seats[j].index[b.kind] = int32(i), int32(j)
}

func (b *bidders) Push(x any) {
	s := x.(*seat)
	s.index[b.kind], b.seats = int32(len(b.seats)), append(b.seats, s)
}

func (b *bidders) Pop() any {
	last := b.seats[len(b.seats)-1]
	b.seats = b.seats[:len(b.seats)-1]
	return last
}
