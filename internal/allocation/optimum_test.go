package allocation

import "math"

// network is a flow network. Arc i^1 is the reverse of arc i.
type network struct {
	nodes int
	arcs  []arc
}

type arc struct {
	from, to, room int
	gain           int64
}

const source, sink = 0, 1

func (n *network) node() int {
	n.nodes++
	return n.nodes - 1
}

func (n *network) join(from, to, room int, gain int64) {
	n.arcs = append(n.arcs, arc{from, to, room, gain}, arc{to, from, 0, -gain})
}

// augment sends one unit along the path that gains most, found by Bellman-Ford, and returns the gain.
func (n *network) augment() int64 {
	gains, via := make([]int64, n.nodes), make([]int, n.nodes)
	for i := source + 1; i < n.nodes; i++ {
		gains[i] = math.MinInt64
	}
	for changed := true; changed; {
		changed = false
		for i, a := range n.arcs {
			if a.room > 0 && gains[a.from] != math.MinInt64 && gains[a.from]+a.gain > gains[a.to] {
				gains[a.to], via[a.to], changed = gains[a.from]+a.gain, i, true
			}
		}
	}
	if gains[sink] <= 0 {
		return 0
	}
	for at := sink; at != source; at = n.arcs[via[at]].from {
		n.arcs[via[at]].room--
		n.arcs[via[at]^1].room++
	}
	return gains[sink]
}

// optimum is the greatest total score, exactly. A unit of flow is a mailed pair, which passes through the
// recipient, their one place for the employer, the job and the employer.
func optimum(in Input) (total int64) {
	n, employers, jobs := &network{nodes: 2}, map[string]int{}, make([]int, len(in.Jobs))
	for num, job := range in.Jobs {
		if employers[job.Employer] == 0 {
			quota, limited := in.EmployerQuotas[job.Employer]
			if !limited {
				quota = math.MaxInt
			}
			employers[job.Employer] = n.node()
			n.join(employers[job.Employer], sink, quota, 0)
		}
		jobs[num] = n.node()
		n.join(jobs[num], employers[job.Employer], job.Quota.Or(math.MaxInt), 0)
	}
	for i, offers := range in.Offers {
		recipient, places := n.node(), map[string]int{}
		n.join(source, recipient, in.MailSize(i), 0)
		for _, offer := range offers {
			employer := in.Jobs[offer.Job].Employer
			if places[employer] == 0 {
				places[employer] = n.node()
				n.join(recipient, places[employer], 1, 0)
			}
			n.join(places[employer], jobs[offer.Job], 1, int64(offer.Score))
		}
	}
	for gain := n.augment(); gain > 0; gain = n.augment() {
		total += gain
	}
	return total
}
