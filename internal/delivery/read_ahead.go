package delivery

import (
	"context"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

const (
	// aheadLife is how long facts that were read ahead may be used. Soft bounces and some lifted holds do not change
	// the ledger's Stamp, so this bounds how late they are seen.
	aheadLife = time.Second
	// maxAhead is the most mails that are read ahead for each connection.
	maxAhead = 24
	// maxWasted reads in a row that no claim could use, as in a flood of unsubscribes, stop the reading for a while.
	maxWasted = 3
)

// readAhead holds the facts about people whose mail is about to be claimed. Reading them is most of a claim's work.
// Done ahead, it needs no lock, so claims go on meanwhile, and one query serves many of them.
//
// A claim uses them only if, under the lock, the Stamp is still the one from before they were read.
type readAhead struct {
	stamp ledger.Stamp
	facts map[scout.CandidateNum]factsAhead
	// depth is how many mails are read for each connection, beyond its next. It grows while they go soon enough.
	depth  int
	readAt time.Time
	// wasted counts the reads since a claim last used one.
	wasted int
	// reading is nil unless a read is under way.
	reading chan pageAhead
}

type factsAhead struct {
	recipient *policy.Recipient
	// mail is nil once it has been taken.
	mail *ledger.Mail
	// likely is the claim that the mail gets if it goes as it was planned, or nil.
	likely *Claim
	until  time.Time
}

// pageAhead is the result of one read.
type pageAhead struct {
	stamp ledger.Stamp
	facts []factsAhead
	err   error
}

// check forgets the facts if the stamp has changed, and then reads less ahead, since that work was wasted.
func (a *readAhead) check(stamp ledger.Stamp) {
	if stamp != a.stamp {
		a.stamp, a.facts, a.depth = stamp, nil, 0
	}
}

// unknown returns the candidates about whom there are no fresh facts.
func (a *readAhead) unknown(candidates []scout.CandidateNum) []scout.CandidateNum {
	now := time.Now()
	return slices.DeleteFunc(slices.Clone(candidates), func(candidate scout.CandidateNum) bool {
		return now.Before(a.facts[candidate].until)
	})
}

// takeMail returns a mail's row as it was read, once, or nil.
func (a *readAhead) takeMail(candidate scout.CandidateNum) *ledger.Mail {
	facts, found := a.facts[candidate]
	if !found || time.Now().After(facts.until) {
		return nil
	}
	mail := facts.mail
	facts.mail = nil
	a.facts[candidate] = facts
	return mail
}

// take returns the facts about a mail's recipient once, or nil.
func (a *readAhead) take(mail *ledger.Mail) *policy.Recipient {
	facts := a.facts[mail.Candidate]
	delete(a.facts, mail.Candidate)
	if time.Now().Before(facts.until) && facts.recipient.Address == mail.Address {
		a.wasted = 0
		return facts.recipient
	}
	return nil
}

// collect takes in the read that is under way. Unless wait is set, it does so only if that has ended.
func (a *readAhead) collect(wait bool) error {
	if a.reading == nil || !wait && len(a.reading) == 0 {
		return nil
	}
	page, now := <-a.reading, time.Now()
	if a.reading = nil; page.err != nil || page.stamp != a.stamp {
		return page.err
	}
	if a.facts == nil {
		a.facts = map[scout.CandidateNum]factsAhead{}
	}
	maps.DeleteFunc(a.facts, func(_ scout.CandidateNum, facts factsAhead) bool { return now.After(facts.until) })
	for _, facts := range page.facts {
		a.facts[facts.recipient.Num] = facts
	}
	return nil
}

// likelyClaim returns the claim that a mail will probably get, or nil if that is not known. It binds nothing.
func (c *Claimer) likelyClaim(candidate scout.CandidateNum) *Claim {
	return c.ahead.facts[candidate].likely
}

// readAhead waits for the facts about the wanted mails. It reads those about the upcoming ones in the background.
func (c *Claimer) readAhead(ctx context.Context, today scout.Date, wanted []scout.CandidateNum) error {
	a := &c.ahead
	if len(wanted) == 0 || a.wasted >= maxWasted && time.Since(a.readAt) < aheadLife/4 {
		return nil
	}
	if err := a.collect(len(a.unknown(wanted)) > 0); err != nil || a.reading != nil {
		return err
	}
	lacking, upcoming := len(a.unknown(wanted)) > 0, c.upcoming(a.depth)
	if !lacking && len(a.unknown(upcoming)) <= len(upcoming)/2 {
		return nil
	}
	if err := c.startReading(ctx, today, wanted); err != nil {
		return err
	}
	return a.collect(lacking)
}

func (c *Claimer) startReading(ctx context.Context, today scout.Date, wanted []scout.CandidateNum) error {
	a, now := &c.ahead, time.Now()
	counters, err := c.readCounters(ctx, c.store)
	if err != nil {
		return err
	}
	x := newExchange(c, c.store, counters, today)
	if err := x.loadShared(ctx); err != nil {
		return err
	}
	a.check(x.counters.Stamp)
	if now.Sub(a.readAt) < aheadLife/4 {
		a.depth = min(2*a.depth+1, maxAhead)
	} else {
		a.depth /= 2
	}
	candidates, reading := a.unknown(slices.Concat(wanted, c.upcoming(a.depth))), make(chan pageAhead, 1)
	a.readAt, a.reading, a.wasted = now, reading, a.wasted+1
	go func() {
		facts, err := x.readFacts(ctx, candidates, now.Add(aheadLife))
		reading <- pageAhead{stamp: x.counters.Stamp, facts: facts, err: err}
	}()
	return nil
}

// readFacts also brings the mails' jobs into the cache. It runs beside claims, so it leaves the claimer alone.
func (x *exchange) readFacts(
	ctx context.Context, candidates []scout.CandidateNum, until time.Time,
) ([]factsAhead, error) {
	mails, err := x.db.Ledger.PeekMails(ctx, x.current, candidates)
	if err != nil {
		return nil, err
	}
	var nums []scout.JobNum
	recipients := make([]*policy.Recipient, len(mails))
	for i, mail := range mails {
		recipients[i] = &policy.Recipient{Num: mail.Candidate, Address: mail.Address}
		nums = x.neededJobs(nums, mail.Jobs, nil)
	}
	slices.Sort(nums)
	jobs, err := x.cache.latest(ctx, x.db, x.revision, slices.Compact(nums))
	if err != nil {
		return nil, err
	}
	x.nameJobs(jobs)
	if err := x.loadRecipients(ctx, recipients); err != nil {
		return nil, err
	}
	facts := make([]factsAhead, len(mails))
	for i, r := range recipients {
		facts[i] = factsAhead{recipient: r, mail: &mails[i], until: until}
		if likely := x.claimOf(r, mails[i].Jobs); likely.Candidate != nil && !slices.Contains(likely.Jobs, nil) {
			facts[i].likely = likely
		}
	}
	return facts, nil
}
