package allocation

import (
	"container/heap"
	"slices"

	"scoutmail/internal/scout"
)

// fill grants whatever still fits, from the best score down across all recipients.
func (p *Plan) fill() {
	waiting := make(cursorHeap, 0, len(p.offers))
	for recipient, offers := range p.offers {
		// The order matters only to those who compete for a quota.
		if !slices.ContainsFunc(offers, p.hasQuota) {
			for i := 0; i < len(offers) && !p.isFull(recipient); i++ {
				p.grantIfFits(recipient, offers[i])
			}
		} else if !p.isFull(recipient) {
			waiting = append(waiting, cursor{score: int32(offers[0].Score), recipient: int32(recipient)})
		}
	}
	heap.Init(&waiting)
	for len(waiting) > 0 {
		best := &waiting[0]
		recipient, offers := int(best.recipient), p.offers[best.recipient]
		p.grantIfFits(recipient, offers[best.next])
		if best.next++; int(best.next) == len(offers) || p.isFull(recipient) {
			heap.Pop(&waiting)
		} else {
			best.score = int32(offers[best.next].Score)
			heap.Fix(&waiting, 0)
		}
	}
}

func (m *market) hasQuota(offer scout.ScoredJob) bool {
	return m.jobQuota[offer.Job] < unlimited || m.employerQuota[m.employer[offer.Job]] < unlimited
}

func (p *Plan) isFull(recipient int) bool { return len(p.mails[recipient]) >= p.sizes[recipient] }

func (p *Plan) grantIfFits(recipient int, offer scout.ScoredJob) {
	if !p.spent(offer.Job) && p.sameEmployer(p.mails[recipient], offer.Job) < 0 {
		p.grant(recipient, offer)
	}
}

// cursor is a recipient whose mail has room, with the index and score of their next offer.
type cursor struct{ score, recipient, next int32 }

// cursorHeap is a heap with the best next offer on top.
type cursorHeap []cursor

func (t cursorHeap) Len() int      { return len(t) }
func (t cursorHeap) Swap(i, j int) { t[i], t[j] = t[j], t[i] }
func (t *cursorHeap) Push(x any)   { *t = append(*t, x.(cursor)) }

func (t cursorHeap) Less(i, j int) bool {
	return t[i].score > t[j].score || t[i].score == t[j].score && t[i].recipient < t[j].recipient
}

func (t *cursorHeap) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]
	return last
}
