// Package allocation decides which jobs go into each mail of a slot. It does no I/O.
package allocation

import (
	"container/heap"
	"slices"

	"scoutmail/internal/scout"
)

// Job is what planning needs to know of a job.
type Job struct {
	Employer string
	// Quota is how many more mails may carry the job today.
	Quota scout.Opt[int]
}

// Input is a whole slot.
type Input struct {
	// Offers holds, for each recipient, the jobs that they may be sent, best first. Of equal scores,
	// the earlier recipient's wins.
	Offers      [][]scout.ScoredJob
	Jobs        map[scout.JobNum]Job
	JobsPerMail int
}

// Mail is one recipient's share. With no Jobs, they get no mail.
type Mail struct {
	Jobs []scout.ScoredJob
	// Spares are their other offers, less those whose quota the plan uses up.
	Spares []scout.ScoredJob
}

// Plan returns a Mail for each recipient, in order. It grants pairs from the best score down, across all
// recipients, so a scarce quota goes to the job's best candidates and the others get their next jobs.
func Plan(in Input) []Mail {
	mails, used := make([]Mail, len(in.Offers)), map[scout.JobNum]int{}
	spent := func(num scout.JobNum) bool {
		quota := in.Jobs[num].Quota
		return quota.Valid && used[num] >= quota.V
	}
	var waiting bids
	for recipient, offers := range in.Offers {
		if len(offers) > 0 {
			waiting = append(waiting, bid{recipient, offers})
		}
	}
	heap.Init(&waiting)
	for len(waiting) > 0 {
		best := &waiting[0]
		offer, mail := best.offers[0], &mails[best.recipient]
		sameEmployer := func(other scout.ScoredJob) bool { return in.Jobs[other.Job].Employer == in.Jobs[offer.Job].Employer }
		if !spent(offer.Job) && !slices.ContainsFunc(mail.Jobs, sameEmployer) {
			mail.Jobs = append(mail.Jobs, offer)
			used[offer.Job]++
		}
		if best.offers = best.offers[1:]; len(best.offers) == 0 || len(mail.Jobs) == in.JobsPerMail {
			heap.Pop(&waiting)
		} else {
			heap.Fix(&waiting, 0)
		}
	}
	for recipient, offers := range in.Offers {
		mail := &mails[recipient]
		mail.Spares = slices.DeleteFunc(slices.Clone(offers), func(offer scout.ScoredJob) bool {
			return slices.Contains(mail.Jobs, offer) || spent(offer.Job)
		})
	}
	return mails
}

// bid is a recipient whose mail has room, and the offers not yet considered.
type bid struct {
	recipient int
	offers    []scout.ScoredJob
}

// bids is a heap with the best next offer on top.
type bids []bid

func (b bids) Len() int      { return len(b) }
func (b bids) Swap(i, j int) { b[i], b[j] = b[j], b[i] }
func (b *bids) Push(x any)   { *b = append(*b, x.(bid)) }

func (b bids) Less(i, j int) bool {
	x, y := b[i].offers[0].Score, b[j].offers[0].Score
	return x > y || x == y && b[i].recipient < b[j].recipient
}

func (b *bids) Pop() any {
	last := (*b)[len(*b)-1]
	*b = (*b)[:len(*b)-1]
	return last
}
