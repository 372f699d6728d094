package delivery

import (
	"cmp"
	"context"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// exchange is one transaction of a Claimer, under the ledger's lock. claim.go has the half that claims.
// read_ahead.go makes one outside any transaction, and only loads facts with it.
type exchange struct {
	loader
	claimer  *Claimer
	current  *scout.Slot
	today    scout.Date
	counters ledger.Counters
	mails    map[scout.CandidateNum]*ledger.Mail
	// domains has the rates of the due mails' domains, where they have one.
	domains map[string]allowance
	// change is what this transaction adds to the stored counts.
	change policy.Usage
	result Exchanged
}

func newExchange(c *Claimer, tx *store.Store, counters ledger.Counters, today scout.Date) *exchange {
	slot := counters.Slot
	x := &exchange{claimer: c, current: slot, today: today, counters: counters}
	x.change.Jobs = map[scout.JobNum]int{}
	x.loader = loader{db: tx, ledger: tx.Ledger, date: slot.Date, slot: slot.ID, cache: c.jobs}
	x.beforeQuotas = x.catchUpForQuotas
	x.Facts = &policy.Facts{JobsPerMail: slot.JobsPerMail, Cooldown: slotCooldown(tx, slot, today)}
	x.Today, x.Pacing = today, slot.Pacing
	x.begin()
	return x
}

func (x *exchange) run(ctx context.Context, settled []Settlement, wanted []scout.CandidateNum) (err error) {
	if wanted, err = x.admit(wanted); err != nil {
		return err
	}
	if err := x.readMails(ctx, settled, wanted); err != nil {
		return err
	}
	for _, settlement := range settled {
		if mail := x.mails[settlement.Candidate]; mail != nil && mail.Claim == x.claimer.name {
			x.edit(mail, func() { x.settle(mail, settlement) })
		}
	}
	if err := x.saveReplies(ctx, settled); err != nil {
		return err
	}
	if err := x.claimAll(ctx, wanted); err != nil {
		return err
	}
	return x.save(ctx)
}

// readMails locks the mails of which the claimer has no copy that can serve. Usually there are none.
func (x *exchange) readMails(ctx context.Context, settled []Settlement, wanted []scout.CandidateNum) (err error) {
	var (
		c       = x.claimer
		copies  []*ledger.Mail
		unknown []scout.CandidateNum
	)
	add := func(candidate scout.CandidateNum, known *ledger.Mail, serves bool) {
		if known != nil && serves {
			copies = append(copies, known.Unlocked())
		} else {
			unknown = append(unknown, candidate)
		}
	}
	for _, s := range settled {
		add(s.Candidate, c.held[s.Candidate], s.State == scout.Sent)
		delete(c.held, s.Candidate)
	}
	c.ahead.check(x.counters.Stamp)
	for _, candidate := range wanted {
		mail := c.ahead.takeMail(candidate)
		add(candidate, mail, mail != nil && mail.Untried())
	}
	if x.mails, err = x.db.Ledger.LockMails(ctx, x.current, unknown); err != nil {
		return err
	}
	for _, mail := range copies {
		x.mails[mail.Candidate] = cmp.Or(x.mails[mail.Candidate], mail)
	}
	return nil
}

// admit returns as many of the wanted mails as the slot's state and the send rate allow.
func (x *exchange) admit(wanted []scout.CandidateNum) ([]scout.CandidateNum, error) {
	c, slot := x.claimer, x.current
	x.Now, x.Usage.Mails = x.counters.Now, x.counters.MailsOfDate
	c.changes = max(c.changes, x.counters.Changes)
	restored := x.counters.Restored || x.counters.Changes < c.changes
	x.result.Closed = restored || !slot.MaySend() || !x.Now.Before(slot.ExpiresAt)
	x.result.ExpiresAt = slot.ExpiresAt
	if x.result.Closed || len(wanted) == 0 {
		return nil, nil
	}
	if x.counters.HistoryImported {
		return nil, errNeedsHistory
	}
	if c.sendRate > 0 {
		rate := x.sendAllowance()
		if allowed := rate.mails(x.Now); allowed < len(wanted) {
			wanted, x.result.Wait = wanted[:allowed], rate.after(allowed).Sub(x.Now)
		}
	}
	x.result.Decided = len(wanted)
	return wanted, nil
}

// edit changes a mail, and keeps the date's counts in step. While change runs, Usage leaves the mail out.
func (x *exchange) edit(mail *ledger.Mail, change func()) {
	count := func(mails int) {
		jobs := mail.Counted()
		x.Usage.Add(jobs, mails)
		x.change.Add(jobs, mails)
	}
	count(-1)
	change()
	count(1)
	mail.Changed, mail.ChangeID = true, scout.Opt[int64]{}
	if mail.State != scout.Pending && mail.State != ledger.Claimed {
		x.counters.LastChangeID++
		mail.ChangeID = scout.Some(x.counters.LastChangeID)
	}
}

func (x *exchange) settle(mail *ledger.Mail, s Settlement) {
	mail.State, mail.Reason, mail.Claim = s.State, s.Reason, ""
	switch {
	case s.State == scout.Pending && x.current.Ended():
		mail.State, mail.Reason = scout.Expired, reason.Of(reason.EndedWhileFrozen)
	case s.Suspect:
		mail.NextAttempt, mail.Bounce = sqldb.TimeColumn(x.Now), scout.BounceSuspected
	case s.State == scout.Pending && s.RetryIn == 0:
		mail.Attempts--
	case s.State == scout.Pending:
		mail.NextAttempt = sqldb.TimeColumn(x.Now.Add(s.RetryIn))
	case s.State == scout.Sent:
		mail.Reason, mail.NextAttempt, mail.Spares, mail.Bounce = reason.Reason{}, sqldb.TimeColumn{}, nil, ""
	default:
		mail.NextAttempt = sqldb.TimeColumn{}
	}
}

// saveReplies stores what the relay said that matters later: its own ids, and the refusals that count as bounces.
func (x *exchange) saveReplies(ctx context.Context, settled []Settlement) error {
	var (
		ids      []ledger.RelayID
		refusals []ledger.Report
	)
	for _, s := range settled {
		switch mail := x.mails[s.Candidate]; {
		case mail == nil:
		case s.RelayID != "":
			ids = append(ids, ledger.RelayID{Candidate: s.Candidate, ID: s.RelayID})
		case s.Refusal != "":
			refused := ledger.SentMail{SlotID: x.current.ID, Date: sqldb.DateColumn(x.date), Candidate: s.Candidate}
			refused.Address = mail.Address
			report := ledger.Report{Mail: refused, Kind: s.Refusal, Cause: s.Cause, Source: string(consent.FromRelay)}
			refusals = append(refusals, report)
		}
	}
	if err := x.db.Ledger.AddRelayIDs(ctx, x.current, ids); err != nil {
		return err
	}
	return x.db.Ledger.AddReports(ctx, refusals)
}

func (x *exchange) save(ctx context.Context) error {
	if err := x.db.Ledger.SaveMails(ctx, x.current, x.mails); err != nil {
		return err
	}
	if err := x.spendRates(ctx); err != nil {
		return err
	}
	return x.saveUsage(ctx)
}
