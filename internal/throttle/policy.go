package throttle

const (
	// slowRounds is how many probes in a row must be slow. A busy host or a garbage collection delays
	// some, but only a slow service delays all.
	slowRounds = 4
	// quickRounds is how many rounds with no slow probe earn each step back up.
	quickRounds = 2
)

// policy halves the limit while a service stays slow, and doubles it while none is.
type policy struct {
	most, limit int
	// streaks counts each service's slow probes in a row, and quick the rounds with none.
	streaks []int
	quick   int
	// blamed marks the services that have lowered the limit since it was last at its maximum.
	blamed []bool
}

func newPolicy(most, services int) *policy {
	return &policy{most: most, limit: most, streaks: make([]int, services), blamed: make([]bool, services)}
}

// observe takes in one round of probes. The limit never reaches 0, so a run always moves.
func (p *policy) observe(slow []bool) {
	lower := false
	p.quick++
	for i := range slow {
		if !slow[i] {
			p.streaks[i] = 0
			continue
		}
		p.streaks[i], p.quick = p.streaks[i]+1, 0
		if p.streaks[i]%slowRounds == 0 {
			lower, p.blamed[i] = true, true
		}
	}
	switch {
	case lower:
		p.limit = max(p.limit/2, 1)
	case p.quick == quickRounds:
		p.limit, p.quick = min(p.limit*2, p.most), 0
		if p.limit == p.most {
			clear(p.blamed)
		}
	}
}
