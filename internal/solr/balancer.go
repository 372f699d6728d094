package solr

import (
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// probeInterval is how often a failed node gets one request, to see whether it works again.
const probeInterval = 5 * time.Second

type node struct {
	url  string // without credentials
	user *url.Userinfo

	inFlight int
	lastTurn int64
	probeAt  time.Time // zero while the node is in
}

// balancer gives each request to the node with the fewest in flight. Failed nodes are tried last.
type balancer struct {
	mu    sync.Mutex
	nodes []*node
	turns int64
}

func newBalancer(urls []string) (*balancer, error) {
	if len(urls) == 0 {
		return nil, errors.New("solr: no URL is given")
	}
	b := &balancer{}
	for i, raw := range urls {
		// The URL is not quoted: in a malformed one, any part may be the password.
		u, err := url.Parse(strings.TrimRight(strings.TrimSpace(raw), "/"))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" ||
			!strings.HasSuffix(u.Path, "/solr") || strings.Contains(u.Path, "@") || u.RawQuery+u.Fragment != "" {
			return nil, fmt.Errorf("solr: URL %d must look like http[s]://[user:password@]host:port/solr, "+
				"with the password percent-encoded", i+1)
		}
		user := u.User
		u.User = nil
		b.nodes = append(b.nodes, &node{url: u.String(), user: user})
	}
	return b, nil
}

// inTurn yields each node once, best first, and counts it as busy meanwhile.
func (b *balancer) inTurn() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		left := slices.Clone(b.nodes)
		for more := true; more && len(left) > 0; {
			n := b.acquire(left)
			more = yield(n)
			b.release(n)
			left = slices.DeleteFunc(left, func(other *node) bool { return other == n })
		}
	}
}

func (b *balancer) acquire(among []*node) *node {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	best := among[0]
	for _, n := range among[1:] {
		if n.betterThan(best, now) {
			best = n
		}
	}
	if !best.probeAt.IsZero() {
		best.probeAt = now.Add(probeInterval)
	}
	b.turns++
	best.inFlight++
	best.lastTurn = b.turns
	return best
}

func (n *node) betterThan(other *node, now time.Time) bool {
	if out := n.probeAt.After(now); out != other.probeAt.After(now) {
		return !out
	}
	if n.inFlight != other.inFlight {
		return n.inFlight < other.inFlight
	}
	return n.lastTurn < other.lastTurn
}

func (b *balancer) release(n *node) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n.inFlight--
}

func (b *balancer) report(n *node, healthy bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n.probeAt = time.Time{}
	if !healthy {
		n.probeAt = time.Now().Add(probeInterval)
	}
}
