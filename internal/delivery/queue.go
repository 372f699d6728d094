package delivery

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// asideAfter is how many mails to a domain must miss in a row before its mail goes last.
const asideAfter = 4

// The kinds of waiting mail, in the order in which they go.
const (
	fresh = iota
	retries
	kinds
)

// domain is the mail that waits for one recipient domain.
type domain struct {
	waiting [kinds][]scout.CandidateNum
	// shard is the lanes that serve the domain before any other work.
	shard []int
	// held counts its mails that lanes hold, and misses those in a row that the relay did not take.
	held, misses int
	// answering reports that the relay has taken some of its mail.
	answering bool
}

func (d *domain) aside() bool { return d.misses >= asideAfter }

// line is the domains that have mail of each kind, largest first, since the largest takes longest to finish.
type line [kinds][]*domain

// queue decides which mail each lane sends next. Each domain has a shard of lanes drawn by its name, so a domain
// that stalls shares few lanes with any one other, and never holds more than limit.
type queue struct {
	limit   int
	domains map[string]*domain
	all     line
	byLane  []line
	size    int
}

func newQueue(lanes, domainLimit int) *queue {
	return &queue{limit: domainLimit, domains: map[string]*domain{}, byLane: make([]line, lanes)}
}

// clear forgets the waiting mail, but not how each domain has fared.
func (q *queue) clear() {
	for _, d := range q.domains {
		d.waiting = [kinds][]scout.CandidateNum{}
	}
	q.all, q.size = line{}, 0
	clear(q.byLane)
}

func (q *queue) add(due ledger.DueMail) {
	d := q.domains[due.Domain]
	if d == nil {
		lanes := rand.New(rand.NewPCG(xxhash.Sum64String(due.Domain), 0)).Perm(len(q.byLane))
		d = &domain{shard: slices.Clone(lanes[:(q.limit+1)/2])}
		q.domains[due.Domain] = d
	}
	kind := fresh
	if due.Retry {
		kind = retries
	}
	if d.waiting[kind] = append(d.waiting[kind], due.Candidate); len(d.waiting[kind]) == 1 {
		q.all[kind] = append(q.all[kind], d)
	}
	q.size++
}

// arrange lines up what was added. Every worker starts at a random place, so that they seldom want the same mail.
func (q *queue) arrange() {
	for kind, domains := range q.all {
		rand.Shuffle(len(domains), func(i, j int) { domains[i], domains[j] = domains[j], domains[i] })
		slices.SortFunc(domains, func(a, b *domain) int { return cmp.Compare(len(b.waiting[kind]), len(a.waiting[kind])) })
		for _, d := range domains {
			start := rand.IntN(len(d.waiting[kind]))
			d.waiting[kind] = slices.Concat(d.waiting[kind][start:], d.waiting[kind][:start])
			for _, lane := range d.shard {
				q.byLane[lane][kind] = append(q.byLane[lane][kind], d)
			}
		}
	}
}

// ticket is a mail that a lane has taken from the queue. Its domain is nil for none.
type ticket struct {
	candidate scout.CandidateNum
	domain    *domain
	kind      int
}

// next returns a lane's next mail: fresh before retries, and its own domains' before others'.
// A domain that is set aside gets only its own lanes, and only when they have nothing else to do.
func (q *queue) next(lane int) ticket {
	for kind := range kinds {
		for _, from := range []*line{&q.byLane[lane], &q.all} {
			if t := q.take(from, kind, false); t.domain != nil {
				return t
			}
		}
	}
	for kind := range kinds {
		if t := q.take(&q.byLane[lane], kind, true); t.domain != nil {
			return t
		}
	}
	return ticket{}
}

// room is how many lanes a domain may hold. It earns more than a shard's worth by taking a mail, since lanes that
// it stalls are lost to all others until they time out.
func (q *queue) room(d *domain) int {
	if d.answering {
		return q.limit
	}
	return len(d.shard)
}

func (q *queue) take(from *line, kind int, aside bool) ticket {
	for i := 0; i < len(from[kind]); i++ {
		domains := from[kind]
		switch d := domains[i]; {
		case len(d.waiting[kind]) == 0:
			// Only the few that were passed over move, so dropping a finished domain is cheap.
			copy(domains[1:], domains[:i])
			from[kind] = domains[1:]
			i--
		case d.aside() == aside && d.held < q.room(d):
			t := ticket{d.waiting[kind][0], d, kind}
			d.waiting[kind] = d.waiting[kind][1:]
			d.held++
			q.size--
			return t
		}
	}
	return ticket{}
}

// giveBack returns a mail that was never claimed.
func (q *queue) giveBack(t ticket) {
	d := t.domain
	if d.waiting[t.kind] = append(d.waiting[t.kind], t.candidate); len(d.waiting[t.kind]) == 1 {
		q.all[t.kind] = append(q.all[t.kind], d)
		for _, lane := range d.shard {
			q.byLane[lane][t.kind] = append(q.byLane[lane][t.kind], d)
		}
	}
	q.size++
}

// onlyAside reports whether all waiting mail is for domains that are set aside.
func (q *queue) onlyAside() bool {
	for kind, domains := range q.all {
		if slices.ContainsFunc(domains, func(d *domain) bool { return !d.aside() && len(d.waiting[kind]) > 0 }) {
			return false
		}
	}
	return true
}
