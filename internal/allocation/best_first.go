package allocation

import "container/heap"

// fill grants whatever still fits, from the best score down across all recipients.
func (p *Plan) fill() {
	waiting := make(turns, 0, len(p.offers))
	for recipient, offers := range p.offers {
		if len(offers) > 0 && len(p.mails[recipient]) < p.jobsPerMail {
			waiting = append(waiting, turn{score: int32(offers[0].Score), recipient: int32(recipient)})
		}
	}
	heap.Init(&waiting)
	for len(waiting) > 0 {
		best := &waiting[0]
		recipient, offers := int(best.recipient), p.offers[best.recipient]
		if offer := offers[best.next]; !p.spent(offer.Job) && p.rival(p.mails[recipient], offer.Job) < 0 {
			p.grant(recipient, offer)
		}
		if best.next++; int(best.next) == len(offers) || len(p.mails[recipient]) == p.jobsPerMail {
			heap.Pop(&waiting)
		} else {
			best.score = int32(offers[best.next].Score)
			heap.Fix(&waiting, 0)
		}
	}
}

// turn is a recipient whose mail has room, with the index and score of their next offer.
type turn struct{ score, recipient, next int32 }

// turns is a heap with the best next offer on top.
type turns []turn

func (t turns) Len() int      { return len(t) }
func (t turns) Swap(i, j int) { t[i], t[j] = t[j], t[i] }
func (t *turns) Push(x any)   { *t = append(*t, x.(turn)) }

func (t turns) Less(i, j int) bool {
	return t[i].score > t[j].score || t[i].score == t[j].score && t[i].recipient < t[j].recipient
}

func (t *turns) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]
	return last
}
