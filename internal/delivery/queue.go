package delivery

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// failingAfter is how many mails to a domain must fail in a row before its mail goes last.
const failingAfter = 4

// The kinds of waiting mail, in the order in which they go.
const (
	fresh = iota
	retries
	kinds
)

// domain is the mail that waits for one recipient domain.
type domain struct {
	waiting [kinds][]scout.CandidateNum
	// ownLanes serve the domain before any other work.
	ownLanes []int
	// held counts the domain's mails that lanes hold.
	held int
	// failures counts the domain's mails in a row that the relay did not accept.
	failures int
	// accepted reports that the relay has accepted some of the domain's mail.
	accepted bool
	// restUntil is when the domain's rate lets more mail go.
	restUntil time.Time
}

func (d *domain) resting() bool { return !d.restUntil.IsZero() && time.Now().Before(d.restUntil) }

func (d *domain) failing() bool { return d.failures >= failingAfter }

// domainOrder lists the domains that have mail of each kind. The largest is first, since it takes longest to finish.
type domainOrder [kinds][]*domain

// queue decides which mail each lane sends next. Each domain has some lanes of its own, drawn by its name. So a domain
// that stalls shares few lanes with any other domain. No domain holds more lanes than limit.
type queue struct {
	limit   int
	domains map[string]*domain
	all     domainOrder
	byLane  []domainOrder
	size    int
}

func newQueue(lanes, domainLimit int) *queue {
	return &queue{limit: domainLimit, domains: map[string]*domain{}, byLane: make([]domainOrder, lanes)}
}

// clear forgets the waiting mail, but not how each domain has fared.
func (q *queue) clear() {
	for _, d := range q.domains {
		d.waiting = [kinds][]scout.CandidateNum{}
	}
	q.all, q.size = domainOrder{}, 0
	clear(q.byLane)
}

func (q *queue) add(due ledger.DueMail) {
	d := q.domains[due.Domain]
	if d == nil {
		lanes := rand.New(rand.NewPCG(xxhash.Sum64String(due.Domain), 0)).Perm(len(q.byLane))
		d = &domain{ownLanes: slices.Clone(lanes[:(q.limit+1)/2])}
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

// arrange orders the mail that was added. Each worker starts at a random place, so two seldom want the same mail.
func (q *queue) arrange() {
	for kind, domains := range q.all {
		rand.Shuffle(len(domains), func(i, j int) { domains[i], domains[j] = domains[j], domains[i] })
		slices.SortFunc(domains, func(a, b *domain) int { return len(b.waiting[kind]) - len(a.waiting[kind]) })
		for _, d := range domains {
			start := rand.IntN(len(d.waiting[kind]))
			d.waiting[kind] = slices.Concat(d.waiting[kind][start:], d.waiting[kind][:start])
			for _, lane := range d.ownLanes {
				q.byLane[lane][kind] = append(q.byLane[lane][kind], d)
			}
		}
	}
}

// queuedMail is a mail that a lane has taken from the queue. Its domain is nil for none.
type queuedMail struct {
	candidate scout.CandidateNum
	domain    *domain
	kind      int
}

// next returns a lane's next mail: fresh before retries, and its own domains' before others'.
// A failing domain gets only its own lanes, and only when they have nothing else to do.
func (q *queue) next(lane int) queuedMail {
	for kind := range kinds {
		for _, from := range []*domainOrder{&q.byLane[lane], &q.all} {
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
	return queuedMail{}
}

// maxLanes is how many lanes a domain may hold. Until the relay accepts one of its mails, that is only as many as
// it has of its own, because a lane that the domain stalls is lost to all others until it times out.
func (q *queue) maxLanes(d *domain) int {
	if d.accepted {
		return q.limit
	}
	return len(d.ownLanes)
}

func (q *queue) take(from *domainOrder, kind int, failing bool) queuedMail {
	for i := 0; i < len(from[kind]); i++ {
		domains := from[kind]
		switch d := domains[i]; {
		case len(d.waiting[kind]) == 0:
			// Only the few that were passed over move, so dropping a finished domain is cheap.
			copy(domains[1:], domains[:i])
			from[kind] = domains[1:]
			i--
		case d.failing() == failing && d.held < q.maxLanes(d) && !d.resting():
			t := queuedMail{d.waiting[kind][0], d, kind}
			d.waiting[kind] = d.waiting[kind][1:]
			d.held++
			q.size--
			return t
		}
	}
	return queuedMail{}
}

// giveBack returns a mail that was never claimed.
func (q *queue) giveBack(t queuedMail) {
	d := t.domain
	if d.waiting[t.kind] = append(d.waiting[t.kind], t.candidate); len(d.waiting[t.kind]) == 1 {
		q.all[t.kind] = append(q.all[t.kind], d)
		for _, lane := range d.ownLanes {
			q.byLane[lane][t.kind] = append(q.byLane[lane][t.kind], d)
		}
	}
	q.size++
}

// onlyFailing reports whether all waiting mail is for failing domains.
func (q *queue) onlyFailing() bool {
	for kind, domains := range q.all {
		if slices.ContainsFunc(domains, func(d *domain) bool { return !d.failing() && len(d.waiting[kind]) > 0 }) {
			return false
		}
	}
	return true
}
