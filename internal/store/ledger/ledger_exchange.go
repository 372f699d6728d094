package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/rollout"
	"scoutmail/internal/store/sqldb"
)

// rateBurst is how much of an idle spell the send rate makes up for.
const rateBurst = 100 * time.Millisecond

// Desk is one sender's access to a slot's ledger. It is not safe for concurrent use.
type Desk struct {
	store *Store
	key   scout.SlotKey
	// claim marks the mails that this sender holds.
	claim string
	// interval is the least time between two mails of the whole installation.
	interval time.Duration

	// changes is the slot's count as last seen. Only a restore makes it fall.
	changes int64

	imported          *imported
	rollout           *scout.Rollout
	companies         scout.CompanyTree
	companiesRevision int64
}

// NewDesk returns a desk whose claims bear a name that no other sender has. A rate of 0 is no limit.
func (s *Store) NewDesk(key scout.SlotKey, claim string, mailsPerSecond float64) *Desk {
	desk := &Desk{store: s, key: key, claim: claim, rollout: &scout.Rollout{Share: scout.Everyone}}
	if mailsPerSecond > 0 {
		desk.interval = time.Duration(float64(time.Second) / mailsPerSecond)
	}
	return desk
}

// Settlement is what became of a claimed mail.
type Settlement struct {
	Candidate scout.CandidateNum
	State     scout.DeliveryState
	Reason    string
	// RetryIn is how long a mail that is pending again must wait. With none, it was never tried.
	RetryIn time.Duration
	// Suspect marks a mail that is pending again because the relay called its mailbox dead.
	Suspect bool
}

// Claim is a mail that its sender alone may now hand to the relay.
type Claim struct {
	Candidate *scout.CandidateVersion
	Jobs      []*scout.JobVersion
	// Attempt counts from 1. LastReason is why the attempt before did not succeed.
	Attempt    int
	LastReason string
	Bounce     scout.BounceCheck
}

// Exchanged is the answer to an exchange.
type Exchanged struct {
	// Decided counts the wanted mails, from the first, that were claimed, suppressed or found to be taken.
	// The others may be asked for again after Wait.
	Decided int
	Wait    time.Duration
	Claims  map[scout.CandidateNum]*Claim
	// Taken counts the mails that another sender got to first.
	Taken int
	// Closed reports that the slot is paused, held or over.
	Closed    bool
	ExpiresAt time.Time
}

// Exchange records results and claims the next mails in one transaction, which is what makes a durable claim
// cheap. After an error, the wanted mails may be claimed or not: settle them as pending and untried, which
// does nothing if they were not. Repeating a settlement does nothing either.
// The cooldowns of the claimed mails count from today, whatever the slot's date.
func (d *Desk) Exchange(ctx context.Context, today scout.Date, settled []Settlement, wanted []scout.CandidateNum) (result Exchanged, err error) {
	if d.imported == nil && len(wanted) > 0 {
		slot, err := d.store.Slot(ctx, d.key)
		if err == nil {
			d.imported, err = d.store.loadImported(ctx, slot, today)
		}
		if err != nil {
			return result, err
		}
	}
	err = d.store.inSlot(ctx, d.key, func(tx *sqldb.DB, slot *scout.Slot) error {
		x := &exchange{Desk: d, ctx: ctx, tx: tx, slot: slot, today: today, deltas: map[scout.JobNum]int{}}
		err := x.run(settled, wanted)
		result = x.result
		return err
	})
	return result, err
}

// exchange is one transaction of a desk.
type exchange struct {
	*Desk
	ctx   context.Context
	tx    *sqldb.DB
	slot  *scout.Slot
	today scout.Date

	// now is MySQL's time, on which all workers agree.
	now, rateSpentTo time.Time
	revision         int64
	mails            map[scout.CandidateNum]*mailRow
	// deltas holds the changes to job_mails that are not written yet.
	deltas map[scout.JobNum]int
	// reached is the like change to the slot's count of mails. reachedBefore is the date's, if there is a cap.
	reached, reachedBefore int
	lastChange             int64
	result                 Exchanged
}

func (x *exchange) run(settled []Settlement, wanted []scout.CandidateNum) (err error) {
	if wanted, err = x.admit(wanted); err != nil {
		return err
	}
	candidates := slices.Clone(wanted)
	for _, settlement := range settled {
		candidates = append(candidates, settlement.Candidate)
	}
	if x.mails, err = loadMails(x.ctx, x.tx, x.slot.ID, candidates); err != nil {
		return err
	}
	for _, settlement := range settled {
		if mail := x.mails[settlement.Candidate]; mail != nil && mail.claim == x.claim {
			x.change(mail, func() { x.settle(mail, settlement) })
		}
	}
	if err := x.claimAll(wanted); err != nil {
		return err
	}
	for candidate, claim := range x.result.Claims {
		claim.Bounce = x.mails[candidate].bounce
	}
	return x.save()
}

// admit returns as many of the wanted mails as the slot's state and the send rate allow.
func (x *exchange) admit(wanted []scout.CandidateNum) ([]scout.CandidateNum, error) {
	seen, stale, restored, changes := sqldb.StillCurrent, false, false, int64(0)
	if x.imported != nil {
		seen = x.imported.revision
	}
	var version int64
	if err := x.tx.QueryRowContext(x.ctx, `SELECT NOW(6), l.rate_spent_to, r.current, `+importedAfter+`, i.lost_marker IS NOT NULL, s.changes,
		`+lastChange+`, o.version, IF(o.daily_cap IS NULL, 0, `+reachedOn+`)
		FROM ledger l, revisions r, installation i, rollout o, slots s WHERE l.id = 1 AND r.id = 1 AND i.id = 1 AND o.id = 1 AND s.id = ?`,
		seen, x.slot.Date.String(), x.slot.ID).
		Scan(&x.now, (*sqldb.TimeColumn)(&x.rateSpentTo), &x.revision, &stale, &restored, &changes, &x.lastChange, &version, &x.reachedBefore); err != nil {
		return nil, err
	}
	if version != x.rollout.Version {
		rollout, err := rollout.Load(x.ctx, x.tx)
		if err != nil {
			return nil, err
		}
		x.rollout = rollout
	}
	x.changes = max(x.changes, changes)
	x.result.Closed = restored || changes < x.changes || !x.slot.MaySend() || !x.now.Before(x.slot.ExpiresAt)
	if x.result.ExpiresAt = x.slot.ExpiresAt; stale {
		x.imported = nil
	}
	if x.result.Closed || x.imported == nil {
		return nil, nil
	}
	if x.interval > 0 {
		if earliest := x.now.Add(-rateBurst); x.rateSpentTo.Before(earliest) {
			x.rateSpentTo = earliest
		}
		allowed := 0
		if credit := x.now.Sub(x.rateSpentTo); credit >= 0 {
			allowed = int(credit/x.interval) + 1
		}
		if allowed < len(wanted) {
			wanted, x.result.Wait = wanted[:allowed], x.rateSpentTo.Add(time.Duration(allowed)*x.interval).Sub(x.now)
		}
	}
	x.result.Decided = len(wanted)
	return wanted, nil
}

// change applies an edit to a mail, and keeps the day's count of each job in step.
func (x *exchange) change(mail *mailRow, edit func()) {
	before := mail.counted()
	edit()
	after := mail.counted()
	for _, job := range before {
		if !hasJob(after, job.Job) {
			x.deltas[job.Job]--
		}
	}
	for _, job := range after {
		if !hasJob(before, job.Job) {
			x.deltas[job.Job]++
		}
	}
	x.reached += min(len(after), 1) - min(len(before), 1)
	if mail.changed, mail.changeID = true, (scout.Opt[int64]{}); mail.state != scout.Pending && mail.state != claimed {
		x.lastChange++
		mail.changeID = scout.Some(x.lastChange)
	}
}

func (x *exchange) settle(mail *mailRow, s Settlement) {
	mail.state, mail.claim = s.State, ""
	switch {
	case s.State == scout.Pending && x.slot.Ended():
		mail.state, mail.reason = scout.Expired, "the slot ended while a frozen worker held the mail"
	case s.Suspect:
		mail.reason, mail.nextAttempt, mail.bounce = s.Reason, x.now, scout.BounceSuspected
	case s.State == scout.Pending && s.RetryIn == 0:
		mail.attempts--
		mail.reason = s.Reason
	case s.State == scout.Pending:
		mail.reason, mail.nextAttempt = s.Reason, x.now.Add(s.RetryIn)
	case s.State == scout.Sent:
		mail.reason, mail.nextAttempt, mail.spares, mail.bounce = "", time.Time{}, nil, ""
	default:
		mail.reason, mail.nextAttempt = s.Reason, time.Time{}
	}
}

func (x *exchange) save() error {
	if err := saveMails(x.ctx, x.tx, x.slot.ID, x.mails); err != nil {
		return err
	}
	if claims := len(x.result.Claims); claims > 0 && x.interval > 0 {
		if _, err := x.tx.ExecContext(x.ctx, `UPDATE ledger SET rate_spent_to = ? WHERE id = 1`,
			x.rateSpentTo.Add(time.Duration(claims)*x.interval)); err != nil {
			return err
		}
	}
	// A redriven unknown changes no count, but its cooldowns start again.
	if len(x.deltas)+len(x.result.Claims) == 0 {
		return nil
	}
	count := sqldb.NewBulk(x.ctx, x.tx, `INSERT INTO job_mails (day, job, mails)`, `AS new ON DUPLICATE KEY UPDATE mails = job_mails.mails + new.mails`)
	day := x.slot.Date.String()
	for _, job := range slices.Sorted(maps.Keys(x.deltas)) {
		count.Add(day, job, x.deltas[job])
	}
	if err := count.Flush(); err != nil {
		return err
	}
	return UpdateSlot(x.ctx, x.tx, x.slot, `changes = changes + 1, reached = reached + ?`, x.reached)
}
