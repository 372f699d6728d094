package delivery

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/match"
	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// Claimer is one sender's access to a slot's ledger. It is not safe for concurrent use.
type Claimer struct {
	store *store.Store
	key   scout.SlotKey
	// name marks the mails that this sender holds.
	name string
	// sendRate and domainRates are the most mails a second from all workers together. 0 is no limit.
	sendRate    float64
	domainRates map[string]float64
	// changes is the slot's count as last seen. Only a restore makes it fall.
	changes int64

	// upcoming lists the mails that will probably be wanted next, up to some number for each connection.
	upcoming func(depth int) []scout.CandidateNum

	// held has the mails that this sender has claimed, as it wrote them.
	held map[scout.CandidateNum]*ledger.Mail

	// The rest is kept from one exchange to the next, for as long as it is current.
	history     *claimHistory
	withSharers bool
	ahead       readAhead
	jobs        *jobCache
	rollout     *scout.Rollout
	// companies and recheck are as of revision.
	companies scout.CompanyTree
	recheck   *match.Recheck
	revision  int64
}

// NewClaimer returns a claimer whose claims bear a name that no other sender has. A rate of 0 is no limit.
func NewClaimer(db *store.Store, key scout.SlotKey, name string, mailsPerSecond float64) *Claimer {
	return &Claimer{
		store: db, key: key, name: name, sendRate: mailsPerSecond, rollout: &scout.Rollout{Share: scout.Everyone},
		held: map[scout.CandidateNum]*ledger.Mail{},
		jobs: newJobCache(), upcoming: func(int) []scout.CandidateNum { return nil },
	}
}

// Settlement is what became of a claimed mail.
type Settlement struct {
	Candidate scout.CandidateNum
	State     scout.DeliveryState
	Reason    reason.Reason
	// RetryIn is how long a mail that is pending again must wait. With none, it was never tried.
	RetryIn time.Duration
	// Suspect marks a mail that is pending again because the relay called its mailbox dead.
	Suspect bool
	// RelayID is the id that the relay gave a sent mail in place of ours, if any.
	RelayID string
	// Refusal is the kind of bounce that a failed mail counts as, if any, and Cause is why.
	Refusal scout.ReportKind
	Cause   reason.Code
}

// Claim is a mail that its sender alone may now hand to the relay.
type Claim struct {
	Candidate *scout.CandidateVersion
	Jobs      []*scout.JobVersion
	// Catalogue is as new as the records, so it has the names of their labels.
	Catalogue *scout.Catalogue
	Arm       scout.Arm
	// Attempt counts from 1. LastReason is why the attempt before did not succeed.
	Attempt    int
	LastReason reason.Reason
	Bounce     scout.BounceCheck
}

// Exchanged is the answer to an exchange.
type Exchanged struct {
	// Decided counts the wanted mails, from the first, that were claimed, suppressed, postponed or found to be taken.
	// The others may be asked for again after Wait.
	Decided int
	Wait    time.Duration
	Claims  map[scout.CandidateNum]*Claim
	// Postponed has the mails that must wait for their domain's rate, and for how long.
	Postponed map[scout.CandidateNum]time.Duration
	// Taken counts the mails that another sender got to first.
	Taken int
	// Closed reports that the slot is paused, held or over.
	Closed    bool
	ExpiresAt time.Time
}

// errNeedsHistory undoes an exchange that found its history out of date. That takes too long to read under the lock.
var errNeedsHistory = errors.New("the claims need more of the mail history")

// Exchange records results and claims the next mails in one transaction, which is what makes a durable claim cheap.
// The cooldowns of the claimed mails count from today, whatever the slot's date.
//
// After an error, the wanted mails may be claimed or not: settle them as pending and untried, which does nothing
// if they were not. Repeating a settlement does nothing either.
func (c *Claimer) Exchange(
	ctx context.Context, today scout.Date, settled []Settlement, wanted []scout.CandidateNum,
) (result Exchanged, err error) {
	if c.history == nil && len(wanted) > 0 {
		if c.history, err = c.readHistory(ctx, today); err != nil {
			return result, err
		}
	}
	if err := c.readAhead(ctx, today, wanted); err != nil {
		return result, err
	}
	result, err = c.transact(ctx, today, settled, wanted)
	if errors.Is(err, ledger.ErrMailChanged) {
		// The send rate may have kept the first try from using some copies, which may be as old.
		for _, candidate := range wanted {
			c.ahead.takeMail(candidate)
		}
		result, err = c.transact(ctx, today, settled, wanted)
	}
	if errors.Is(err, errNeedsHistory) {
		c.history, c.ahead = nil, readAhead{}
		result, err = c.transact(ctx, today, settled, nil)
	}
	return result, err
}

// transact runs one exchange. It uses each copy of a mail only once, so a second try reads them under the lock.
func (c *Claimer) transact(
	ctx context.Context, today scout.Date, settled []Settlement, wanted []scout.CandidateNum,
) (Exchanged, error) {
	x := new(exchange)
	err := c.store.InLedger(ctx, func(tx *store.Store) error {
		counters, err := c.readCounters(ctx, tx)
		if err != nil {
			return err
		}
		x = newExchange(c, tx, counters, today)
		return x.run(ctx, settled, wanted)
	})
	if err != nil {
		return Exchanged{}, err
	}
	for candidate := range x.result.Claims {
		c.held[candidate] = x.mails[candidate]
	}
	return x.result, nil
}

func (c *Claimer) readCounters(ctx context.Context, db *store.Store) (ledger.Counters, error) {
	if c.history == nil {
		return db.Ledger.Counters(ctx, c.key, math.MaxInt64)
	}
	return db.Ledger.Counters(ctx, c.key, c.history.revision)
}

// claimHistory is what claims need of the run and of the mail history, as of a revision.
type claimHistory struct {
	revision int64
	run      *scout.Run
	// past has the history that was imported after the plan, and all that of the sharers.
	past    pastMails
	sharers *roaring.Bitmap
	// imported counts toward the quotas.
	imported scout.QuotaUses
	zone     *time.Location
	// pacing leaves out the slot's own mail.
	pacing     pacingHistory
	experiment *scout.Experiment
}

func slotCooldown(db *store.Store, slot *scout.Slot, today scout.Date) policy.Cooldown {
	return policy.Cooldown{Cooldowns: slot.Cooldowns, Date: db.Ledger.CooldownDate(slot.Date, today)}
}

func (c *Claimer) readHistory(ctx context.Context, today scout.Date) (*claimHistory, error) {
	db, h := c.store, &claimHistory{sharers: roaring.New()}
	slot, err := db.Ledger.Slot(ctx, c.key)
	if err != nil {
		return nil, err
	}
	if h.run, err = db.Runs.Run(ctx, slot.Run); errors.Is(err, sqldb.ErrNotFound) {
		// The run was pruned, so every record counts as changed since.
		h.run, err = &scout.Run{Date: slot.Date}, nil
	}
	if err != nil {
		return nil, err
	}
	if h.zone, err = time.LoadLocation(h.run.Settings.Zone); err != nil {
		return nil, err
	}
	if h.revision, err = db.Revision(ctx); err != nil {
		return nil, err
	}
	if h.experiment, err = experimentForClaims(ctx, db, c.key); err != nil {
		return nil, err
	}
	if c.withSharers {
		sharers, err := db.Records.Sharers(ctx, nil)
		if err != nil {
			return nil, err
		}
		h.sharers.AddMany(sharers)
	}
	if h.imported, err = db.History.QuotaUses(ctx, h.revision, slot.Date); err != nil {
		return nil, err
	}
	if h.pacing, err = readPacingHistory(ctx, db, db.History, h.revision, today, slot.ID); err != nil {
		return nil, err
	}
	h.past, err = pastQuery{
		revision: h.revision, since: slotCooldown(db, slot, today).Since(), sharers: h.sharers, exceptSlot: slot.ID,
		// Claims read other slots' mail from the ledger itself, since it may have gone out a moment ago.
		unapplied: func(block history.Block) bool { return block.Slot == 0 && block.Revision > slot.Revision },
	}.read(ctx, db.History)
	return h, err
}
