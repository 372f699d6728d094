// Package delivery plans a slot, and claims, sends and records its mail.
package delivery

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/relay"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/ledger"
)

const (
	// After a worker is told to stop, the relay has replyGrace to answer and MySQL the rest of DrainLimit.
	replyGrace = 6 * time.Second
	// DrainLimit is the longest that Send goes on after its worker is told to stop.
	DrainLimit = 8 * time.Second
)

// Options configure a Sender.
type Options struct {
	Relay *relay.Relay
	// TestRelay reports that the relay reaches no real people.
	TestRelay bool
	Composer  *Composer
	Calendar  scout.Calendar
	Log       *slog.Logger

	Connections int
	// DomainConnections caps one recipient domain's share of Connections. The default is half.
	DomainConnections int
	// SendRate is the most mails a second from all workers together, or 0 for no limit.
	SendRate float64
	// DomainRates are the same for the mail to some recipient domains.
	DomainRates map[string]float64
	Reputation  scout.ReputationLimits
	// RetryDelay is the wait after a mail's first deferral.
	RetryDelay time.Duration
}

// Sender sends a worker's mail. It works on one slot at a time, with all of the worker's connections.
type Sender struct {
	store *store.Store
	opts  Options
	// turn is held by the pass that is running, and queued counts those that wait for it.
	turn   chan struct{}
	queued atomic.Int32
	// slots has the key of each slot for which Send is running.
	slots sync.Map
}

// NewSender returns a sender that has opened no connection yet.
func NewSender(s *store.Store, opts Options) *Sender {
	if opts.SendRate > 0 {
		// Enough for a relay that takes two seconds a mail. More would only sit idle.
		opts.Connections = min(opts.Connections, max(4, int(2*opts.SendRate)))
	}
	opts.DomainConnections = min(opts.Connections, cmp.Or(opts.DomainConnections, (opts.Connections+1)/2))
	return &Sender{store: s, opts: opts, turn: make(chan struct{}, 1)}
}

// Order asks for one pass over a slot's due mail.
type Order struct {
	Slot scout.SlotKey
	// Claim names the pass in the ledger. No other pass may ever have the same.
	Claim string
	// Stop is closed when the worker is about to exit.
	Stop <-chan struct{}
	// Progress, if not nil, is told how many mails the relay has accepted, of those pending at the start.
	Progress func(sent, pending int)
}

// Report says how a pass ended.
type Report struct {
	Sent int `json:"sent"`
	// Busy reports that this worker was sending the slot already, so the pass did nothing.
	Busy bool `json:"busy,omitempty"`
	// Throttled is why the relay as a whole should be left alone for a while, or empty.
	Throttled string `json:"throttled,omitempty"`
}

// Send sends a slot's due mail until none is left or something says to stop. When ctx ends it claims no more,
// but still finishes and records the mail in flight.
func (s *Sender) Send(ctx context.Context, order Order) (Report, error) {
	if _, busy := s.slots.LoadOrStore(order.Slot, true); busy {
		return Report{Busy: true}, nil
	}
	defer s.slots.Delete(order.Slot)
	if !s.awaitTurn(ctx, order.Stop) {
		return Report{}, nil
	}
	defer func() { <-s.turn }()

	slot, err := s.store.Ledger.Slot(ctx, order.Slot)
	if err != nil {
		return Report{}, err
	}
	tally, err := s.store.Ledger.Tally(ctx, slot)
	if err != nil {
		return Report{}, err
	}
	if !s.opts.TestRelay {
		first := reason.Reason{Code: reason.FirstSlot, Count: tally.Pending, Text: s.opts.Relay.String()}
		if held, err := s.store.Ledger.HoldIfFirst(ctx, order.Slot, first); held || err != nil {
			return Report{}, err
		}
	}
	return s.runPasses(ctx, slot, order, tally)
}

// runPasses sends the due mail, and checks the relay whenever a pass leaves suspects.
func (s *Sender) runPasses(ctx context.Context, slot *scout.Slot, order Order,
	tally scout.Tally) (report Report, err error) {
	refusedBefore, err := s.store.Ledger.RecentlyFailed(ctx, slot, reason.Refused)
	if err != nil {
		return report, err
	}
	treatment, err := s.treatmentComposer(ctx, slot.SlotKey)
	if err != nil {
		return report, err
	}
	// The limit doubles, so that a long run of addresses that really are dead costs few checks.
	for limit := bouncesInARow; ; limit *= 2 {
		p := newPass(s, slot, order, tally)
		p.treatment = treatment
		p.refusedBefore, p.bounceLimit, p.report = refusedBefore, limit, report
		p.relayWorks = p.relayWorks || report.Sent > 0
		if report, err = p.run(ctx); err != nil || !p.drained && !p.bouncing || report.Throttled != "" {
			return report, err
		}
		checking, stopChecking := withGrace(ctx, order.Stop, 0)
		report.Throttled, err = s.checkBounces(checking, slot.SlotKey, p.bouncing)
		stopChecking()
		if err != nil || report.Throttled != "" || !p.bouncing {
			return report, err
		}
	}
}

// pauseSlot leaves alone a slot that something else has stopped already.
func (s *Sender) pauseSlot(ctx context.Context, key scout.SlotKey, why reason.Reason) error {
	if err := s.store.Ledger.PauseSlot(ctx, key, why); !errors.Is(err, ledger.ErrSlotState) {
		return err
	}
	return nil
}

func (s *Sender) awaitTurn(ctx context.Context, stop <-chan struct{}) bool {
	s.queued.Add(1)
	defer s.queued.Add(-1)
	select {
	case s.turn <- struct{}{}:
		return true
	case <-ctx.Done():
	case <-stop:
	}
	return false
}

// withGrace returns a context that ignores the end of ctx, and ends only some grace after stop is closed.
func withGrace(ctx context.Context, stop <-chan struct{}, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		select {
		case <-stop:
			time.AfterFunc(grace, cancel)
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}
