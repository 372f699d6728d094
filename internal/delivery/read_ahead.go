package delivery

import (
	"context"
	"slices"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

const (
	// aheadLife is how long facts that were read ahead may be used. It bounds the age of soft bounces, which alone
	// do not change the ledger's Stamp.
	aheadLife = time.Second
	// maxAhead is the most mails that are read ahead for each connection.
	maxAhead = 16
)

// readAhead holds the facts about people whose mail is about to be claimed. Reading them is most of a claim's work.
// Done ahead, it needs no lock, so other senders claim meanwhile, and one query serves many claims.
//
// A claim uses them only if, under the lock, the Stamp is still the one from before they were read.
type readAhead struct {
	stamp ledger.Stamp
	facts map[scout.CandidateNum]factsAhead
	// depth is how many mails are read for each connection, beyond its next. It grows while they go soon enough.
	depth  int
	readAt time.Time
}

type factsAhead struct {
	recipient *policy.Recipient
	until     time.Time
}

func (a *readAhead) has(candidate scout.CandidateNum) bool {
	return time.Now().Before(a.facts[candidate].until)
}

// check forgets the facts if the stamp has changed, and then reads less ahead, since that work was wasted.
func (a *readAhead) check(stamp ledger.Stamp) {
	if stamp != a.stamp {
		*a = readAhead{stamp: stamp}
	}
}

// take returns the facts about a mail's recipient once, or nil.
func (a *readAhead) take(mail *ledger.Mail) *policy.Recipient {
	defer delete(a.facts, mail.Candidate)
	if r := a.facts[mail.Candidate].recipient; a.has(mail.Candidate) && r.Address == mail.Address {
		return r
	}
	return nil
}

// readAhead loads the facts that the wanted mails lack, and with them those of the mails that will follow.
func (c *Claimer) readAhead(ctx context.Context, today scout.Date, wanted []scout.CandidateNum) error {
	a, now := &c.ahead, time.Now()
	if !slices.ContainsFunc(wanted, func(candidate scout.CandidateNum) bool { return !a.has(candidate) }) {
		return nil
	}
	counters, err := c.store.Ledger.Counters(ctx, c.history.slot, c.history.revision)
	if err != nil {
		return err
	}
	a.check(counters.Stamp)
	if now.Sub(a.readAt) < aheadLife/4 {
		a.depth = min(2*a.depth+1, maxAhead)
	} else {
		a.depth /= 2
	}
	facts, unread := map[scout.CandidateNum]factsAhead{}, []scout.CandidateNum{}
	for _, candidate := range slices.Concat(wanted, c.upcoming(a.depth)) {
		if a.has(candidate) {
			facts[candidate] = a.facts[candidate]
		} else {
			unread = append(unread, candidate)
		}
	}
	x := newExchange(c, c.store, c.history.slot, today)
	x.counters = counters
	recipients, err := x.readFacts(ctx, unread)
	if err != nil {
		return err
	}
	for _, r := range recipients {
		facts[r.Num] = factsAhead{recipient: r, until: now.Add(aheadLife)}
	}
	a.facts, a.readAt = facts, now
	return nil
}

// readFacts returns the recipients of some mails, and brings the mails' jobs into the cache.
func (x *exchange) readFacts(ctx context.Context, candidates []scout.CandidateNum) ([]*policy.Recipient, error) {
	if err := x.loadShared(ctx); err != nil {
		return nil, err
	}
	mails, err := x.db.Ledger.PeekMails(ctx, x.current, candidates)
	if err != nil {
		return nil, err
	}
	var jobs []scout.JobNum
	recipients := make([]*policy.Recipient, len(mails))
	for i, mail := range mails {
		recipients[i] = &policy.Recipient{Num: mail.Candidate, Address: mail.Address}
		jobs = x.neededJobs(jobs, mail.Jobs, nil)
	}
	slices.Sort(jobs)
	if _, err := x.cache.latest(ctx, x.db, x.revision, slices.Compact(jobs)); err != nil {
		return nil, err
	}
	return recipients, x.loadRecipients(ctx, recipients)
}
