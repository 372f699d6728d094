package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"time"

	"scoutmail/internal/localstack"
)

// phase is a part of a round.
type phase int

const (
	matching phase = iota
	// closing is from the last chunk to the first mail: ranking, publishing and planning.
	closing
	sending
)

// moment says when a fault that waits for a statement strikes.
type moment struct {
	phase
	// statement is one that a worker sends inside a transaction, while it holds a lock.
	statement string
}

// fault is a kind of trouble. inject returns when it landed, or zero if it did not before ctx was done.
type fault struct {
	name   string
	inject func(ctx context.Context, r *round, at moment) time.Time
}

func (f fault) String() string { return f.name }

// faultGroup is faults that are injected at once.
type faultGroup struct {
	phase
	faults []fault
	// pick chooses among the phase's statements.
	pick int
}

func (g faultGroup) String() string {
	return fmt.Sprintf("%s: %q", [...]string{"matching", "closing", "sending"}[g.phase], g.faults)
}

func (g faultGroup) moment() moment {
	statements := [...][]string{
		matching: {"INSERT INTO audiences"},
		closing:  {"UPDATE publication", "INSERT INTO shortlists", "INSERT INTO deliveries"},
		sending:  {"UPDATE slots SET changes"},
	}[g.phase]
	return moment{g.phase, statements[g.pick%len(statements)]}
}

var (
	workerKilled     = fault{"worker killed in a transaction", killInTransaction}
	workerKilledIdly = fault{"worker killed at any moment", atAnyMoment(1, (*round).kill)}
	workerFrozen     = fault{"worker frozen in a transaction", inTransaction((*round).freeze)}
	workerFrozenIdly = fault{"worker frozen at any moment", atAnyMoment(1, (*round).freeze)}
	workerStopped    = fault{"worker stopped", inTransaction((*round).stop)}
	workersReplaced  = fault{"every worker replaced", atAnyMoment(everyone, (*round).stop)}
	lastWorkerKilled = fault{"workers killed until none is left", atAnyMoment(everyone, (*round).kill)}
	everyTryKilled   = fault{"worker killed at every attempt", killAtEveryAttempt}

	strangerAdded     = fault{"worker with another secret", addStranger}
	otherZoneAdded    = fault{"worker with another time zone", addWorkerWithout("SCOUTMAIL_TIME_ZONE=")}
	noSenderAdded     = fault{"worker without the sender's settings", addWorkerWithout("SCOUTMAIL_SENDER_")}
	otherInstallation = fault{"worker of another installation", addOtherInstallation}

	mysqlKilled    = fault{"MySQL killed", restart(localstack.MySQL)}
	solrKilled     = fault{"Solr killed", restart(localstack.Solr)}
	temporalKilled = fault{"Temporal killed", restart(localstack.Temporal)}
	allKilled      = fault{"all three services killed", restart(localstack.MySQL, localstack.Solr, localstack.Temporal)}

	mysqlReadOnly = fault{"MySQL read-only", makeReadOnly}
	solrFrozen    = fault{"Solr frozen", hang(localstack.Solr)}
	mysqlFrozen   = fault{"MySQL frozen", hang(localstack.MySQL)}
	mysqlFull     = fault{"MySQL full", fillMySQL}
	mysqlFailover = fault{"MySQL's failover", failOver}
	relayStopped  = fault{"relay stopped", stopRelay}
	temporalLost  = fault{"Temporal's data lost", loseTemporalData}

	mysqlCut     = fault{"MySQL's connections cut", cut(localstack.MySQL)}
	solrCut      = fault{"Solr's connections cut", cut(localstack.Solr)}
	temporalCut  = fault{"Temporal's connections cut", cut(localstack.Temporal)}
	mysqlSlow    = fault{"MySQL's connections slowed", slow(localstack.MySQL)}
	solrSlow     = fault{"Solr's connections slowed", slow(localstack.Solr)}
	temporalSlow = fault{"Temporal's connections slowed", slow(localstack.Temporal)}

	deadlocked = fault{"deadlock", deadlock}
	commitLost = fault{"commit's reply lost", loseCommitReply}

	solrErring    = fault{"Solr answers with an error", spoil(solrSearch, withError)}
	solrPartial   = fault{"Solr answers with partial results", spoil(solrSearch, withPartialResults)}
	solrTruncated = fault{"Solr's answer truncated", spoil(solrSearch, truncated)}
	solrEmptied   = fault{"Solr's index emptied", emptyIndex}
	streamCut     = fault{"Solr's stream truncated", truncateStream}
)

// shortList is one round whose waits overlap. Solr restarts only once, because that is slow.
func shortList() []faultGroup {
	return []faultGroup{
		{phase: matching, faults: []fault{
			solrErring, solrPartial, solrTruncated, solrEmptied, streamCut, solrSlow, commitLost, deadlocked,
		}},
		{phase: matching, faults: []fault{
			workerKilled, workerFrozen, workerFrozenIdly, temporalSlow, solrCut, solrFrozen,
		}},
		{phase: matching, faults: []fault{lastWorkerKilled, allKilled}},
		{phase: matching, faults: []fault{workersReplaced}},
		{phase: closing, faults: []fault{commitLost}},
		{phase: sending, faults: []fault{
			deadlocked, commitLost, workerStopped, mysqlSlow, temporalCut, mysqlReadOnly, strangerAdded,
		}},
		{phase: sending, faults: []fault{mysqlCut, mysqlKilled}},
		{phase: sending, faults: []fault{temporalLost}},
	}
}

// randomGroups returns count faults in random groups. They are drawn from a list that is shuffled again when it runs
// out, so every kind comes up, and the slow restarts come up seldom.
func randomGroups(random *rand.Rand, count int, kinds *regexp.Regexp) (groups []faultGroup) {
	type choice struct {
		phase
		fault
	}
	var list []choice
	add := func(copies int, p phase, faults ...fault) {
		for range copies {
			for _, f := range faults {
				if kinds.MatchString(f.name) {
					list = append(list, choice{p, f})
				}
			}
		}
	}
	add(1, matching, solrKilled, allKilled, mysqlKilled, temporalKilled, solrCut, solrSlow, solrFrozen)
	add(1, sending, allKilled, mysqlKilled, temporalKilled, temporalLost, strangerAdded)
	add(1, matching, otherInstallation)
	add(2, sending, relayStopped)
	add(1, closing, workerKilled, workerFrozen, commitLost)
	add(4, matching, solrErring, solrPartial, solrTruncated, solrEmptied, streamCut)
	add(3, matching, workerKilled, commitLost, deadlocked)
	for _, p := range []phase{matching, sending} {
		add(2, p, workerKilled, workerKilledIdly, workerFrozen, workerFrozenIdly, workerStopped, workersReplaced,
			mysqlCut, temporalCut, mysqlSlow, temporalSlow, deadlocked, commitLost, mysqlReadOnly, lastWorkerKilled)
		add(1, p, everyTryKilled, otherZoneAdded, noSenderAdded, mysqlFrozen, mysqlFull, mysqlFailover)
	}
	open := map[phase]int{}
	for i := range count {
		if i%len(list) == 0 {
			random.Shuffle(len(list), func(a, b int) { list[a], list[b] = list[b], list[a] })
		}
		c := list[i%len(list)]
		if n, exists := open[c.phase]; !exists || c.phase == closing || len(groups[n].faults) > 2+random.IntN(5) {
			open[c.phase], groups = len(groups), append(groups, faultGroup{phase: c.phase, pick: random.IntN(6)})
		}
		g := &groups[open[c.phase]]
		g.faults = append(g.faults, c.fault)
	}
	return groups
}
