package delivery

import (
	"context"
	"slices"
	"sync"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/ledger"
)

const (
	// claimLife is how long a claim's checks stay valid. A worker that wakes later than this does not send.
	claimLife = time.Minute
	// commitDelay is how long results wait for other results, so that they share one commit.
	commitDelay = 10 * time.Millisecond
	// laneGap is the longest pause between two results that still come together.
	laneGap = 2 * time.Millisecond
	// tick is how often a pass with nothing to do looks again.
	tick = 50 * time.Millisecond
	// idleLimit is how long a connection stays open unused.
	idleLimit = 5 * time.Second
	// maxDomainRest is how long a domain waits for its rate before the pass asks again, and so learns of a pause.
	maxDomainRest = time.Second
	// turnLength is how long a pass may keep another slot waiting.
	turnLength = 30 * time.Second
	// recordTimeout is how long a pass that has been told to end still tries to record its results.
	recordTimeout = 2 * time.Minute
)

// pass is one run of a sender over a slot. One goroutine owns it, and talks to MySQL for all lanes at once.
type pass struct {
	*Sender
	slot    *scout.Slot
	order   Order
	claimer *Claimer
	pending int
	// treatment composes the mail of an experiment's treatment arm.
	treatment *Composer

	lanes      []*lane
	returned   chan *lane
	renderings chan *rendering
	busy       int
	// first is the lane that chooses first. It rotates, so that a send rate starves no domain.
	first int

	queue *queue
	// The queue is loaded again at reloadAt or when it is empty, but not before loadPause ends.
	reloadAt, loadPause time.Time
	// taken counts the queue's mails that other workers got to first.
	taken int

	// Results, dead addresses and a reason to pause wait here until they are recorded.
	settled []Settlement
	dead    []string
	fault   reason.Reason

	streaks streaks
	// relayWorks reports that the relay has accepted some of the slot's mail.
	relayWorks bool
	// refusedBefore lists those whose mail a recent slot failed for an unclear refusal.
	refusedBefore []scout.CandidateNum
	// skipped reports that a lane was freed without sending, so there is no need to wait.
	skipped   bool
	ratePause time.Time
	// reputationAt is when the bounce and complaint rates are next looked at.
	reputationAt time.Time
	// over reports that the pass claims no more mail.
	over bool
	// The pass has ended because no mail is due, or because bounceLimit mailboxes in a row were called dead.
	drained, bouncing bool
	bounceLimit       int
	report            Report
}

func newPass(s *Sender, slot *scout.Slot, order Order, tally scout.Tally) *pass {
	p := &pass{
		Sender: s, slot: slot, order: order, pending: tally.Pending, relayWorks: tally.Sent > 0,
		claimer:  NewClaimer(s.store, slot.SlotKey, order.Claim, s.opts.SendRate),
		returned: make(chan *lane, s.opts.Connections),
		queue:    newQueue(s.opts.Connections, s.opts.DomainConnections),
	}
	p.claimer.domainRates, p.claimer.upcoming = s.opts.DomainRates, p.upcoming
	for range s.opts.Connections {
		p.lanes = append(p.lanes, new(lane))
	}
	return p
}

func (p *pass) run(ctx context.Context) (Report, error) {
	sending, stopSending := withGrace(ctx, p.order.Stop, replyGrace)
	defer stopSending()
	recording, stopRecording := withGrace(ctx, p.order.Stop, DrainLimit)
	defer stopRecording()
	dialing, stopDialing := context.WithCancel(ctx)
	defer p.startRenderers()()
	defer p.closeLanes(stopDialing, stopSending)

	for started, recorded := time.Now(), time.Now(); ; {
		p.over = p.over || p.mustEnd(ctx, started)
		if p.over {
			stopDialing()
		}
		err := p.checkReputation(recording)
		if err == nil {
			err = p.assign(dialing, recording)
		}
		if err == nil {
			err = p.exchange(recording, sending)
		}
		switch {
		case err == nil && p.over && p.busy == 0:
			return p.report, nil
		case err == nil:
			recorded = time.Now()
		case recording.Err() != nil, p.over && time.Since(recorded) > recordTimeout:
			return p.report, err
		default:
			// Results wait in memory, which is what keeps an outage of MySQL from making mail unknown.
			p.opts.Log.Warn("cannot reach the ledger; trying again", "slot", p.slot.String(), "error", err)
			time.Sleep(5 * tick)
		}
		p.gather()
	}
}

func (p *pass) mustEnd(ctx context.Context, started time.Time) bool {
	select {
	case <-ctx.Done():
		return true
	case <-p.order.Stop:
		return true
	default:
		return p.opts.Calendar.Bars(time.Now()).Given() || p.queued.Load() > 0 && time.Since(started) > turnLength
	}
}

// assign gives each free lane a mail, and a connection if it has none.
func (p *pass) assign(dialing, ctx context.Context) error {
	if p.over {
		return nil
	}
	if err := p.refill(ctx); err != nil {
		return err
	}
	now := time.Now()
	p.first++
	// Lanes that are connected choose first, so that little mail opens few connections.
	for _, connected := range []bool{true, false} {
		for i := range p.lanes {
			n := (p.first + i) % len(p.lanes)
			l := p.lanes[n]
			if l.busy || l.connected() != connected || now.Before(l.restUntil) {
				continue
			}
			if l.domain != nil && l.domain.resting() {
				// The lane serves other domains meanwhile.
				p.queue.giveBack(l.queuedMail)
				l.release()
			}
			if l.domain == nil {
				l.queuedMail = p.queue.next(n)
			}
			switch {
			case l.domain != nil && !connected:
				p.start(l, func() { p.dial(dialing, l) })
			case l.domain == nil && connected && now.Sub(l.usedAt) > idleLimit:
				p.start(l, l.conn.Close)
			}
		}
	}
	return nil
}

// refill loads the queue when it is stale, and ends the pass when nothing is due.
func (p *pass) refill(ctx context.Context) error {
	holding := map[scout.CandidateNum]bool{}
	for _, l := range p.lanes {
		if l.domain != nil {
			holding[l.candidate] = true
		}
	}
	start, empty := time.Now(), p.queue.size == 0
	idle := empty && len(holding) == 0
	stale := start.After(p.loadPause) && (empty || start.After(p.reloadAt) || p.taken > len(p.lanes))
	if !stale && !idle || idle && len(p.settled) > 0 {
		return nil
	}
	p.queue.clear()
	err := p.store.Ledger.EachDueMail(ctx, p.slot, func(due ledger.DueMail) {
		if !holding[due.Candidate] {
			p.queue.add(due)
		}
	})
	p.queue.arrange()
	// Loading stops all claims, so it gets at most a thirtieth of the time.
	p.loadPause = time.Now().Add(max(10*tick, 30*time.Since(start)))
	p.reloadAt = start.Add(time.Minute)
	p.taken = 0
	p.drained = err == nil && idle && p.queue.size == 0
	p.over = p.drained
	return err
}

// exchange records what has happened, claims the mail of every lane that is ready, and starts sending it.
func (p *pass) exchange(ctx, sending context.Context) error {
	if err := p.recordFaults(ctx); err != nil {
		return err
	}
	var (
		ready  []*lane
		wanted []scout.CandidateNum
		now    = time.Now()
	)
	mayClaim := !p.over && now.After(p.ratePause)
	for i := range p.lanes {
		l := p.lanes[(p.first+i)%len(p.lanes)]
		if mayClaim && !l.busy && l.domain != nil && l.connected() {
			ready = append(ready, l)
			wanted = append(wanted, l.candidate)
			if likely := p.claimer.likelyClaim(l.candidate); likely != nil && l.rendering == nil {
				p.render(l, likely)
			}
		}
	}
	if len(wanted)+len(p.settled) == 0 {
		return nil
	}
	result, err := p.claimer.Exchange(ctx, scout.DateOf(now, p.opts.Calendar.Zone), p.settled, wanted)
	if err != nil {
		for _, candidate := range wanted {
			if undo := (Settlement{Candidate: candidate, State: scout.Pending}); !slices.Contains(p.settled, undo) {
				p.settled = append(p.settled, undo)
			}
		}
		return err
	}
	p.settled = nil
	p.over = p.over || result.Closed
	p.taken += result.Taken
	if result.Wait > 0 {
		p.ratePause = time.Now().Add(result.Wait)
	}
	notAfter := p.opts.Calendar.NextClosed(now, now.Add(min(claimLife, result.ExpiresAt.Sub(now))))
	for _, l := range ready[:result.Decided] {
		if wait := result.Postponed[l.candidate]; wait > 0 {
			l.domain.restUntil = time.Now().Add(min(wait, maxDomainRest))
			p.queue.giveBack(l.queuedMail)
		}
		if l.claim = result.Claims[l.candidate]; l.claim == nil {
			l.release()
			p.skipped = true
			continue
		}
		if !l.rendering.serves(l.claim) {
			p.render(l, l.claim)
		}
		p.start(l, func() { p.send(sending, l, notAfter) })
	}
	if p.order.Progress != nil {
		p.order.Progress(p.report.Sent, p.pending)
	}
	return nil
}

// upcoming lists the mails that each lane's domain would give it next.
func (p *pass) upcoming(depth int) (candidates []scout.CandidateNum) {
	listed := map[*domain]bool{}
	for _, l := range p.lanes {
		if d := l.domain; d != nil && !listed[d] {
			listed[d] = true
			waiting := d.waiting[l.kind]
			candidates = append(candidates, waiting[:min(depth*d.held, len(waiting))]...)
		}
	}
	return candidates
}

func (p *pass) recordFaults(ctx context.Context) error {
	for ; len(p.dead) > 0; p.dead = p.dead[1:] {
		dead := scout.Subject{Address: p.dead[0]}
		if err := p.store.Consent.Suppress(ctx, dead, scout.Bounce, consent.FromRelay); err != nil {
			return err
		}
	}
	if p.fault.Given() {
		if err := p.pauseSlot(ctx, p.slot.SlotKey, p.fault); err != nil {
			return err
		}
		p.fault = reason.Reason{}
	}
	return nil
}

// gather waits for one lane to come back, then briefly for half of them, and then for as long as more keep coming.
// One commit can serve them all.
func (p *pass) gather() {
	wait := tick
	if pause := time.Until(p.ratePause); pause > 0 {
		wait = min(wait, pause)
	}
	if p.skipped {
		wait, p.skipped = 0, false
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	for back := 0; back == 0 || p.busy > 0; {
		select {
		case l := <-p.returned:
			p.takeBack(l)
			if back >= p.busy {
				timer.Reset(laneGap)
			} else if back == 0 {
				timer.Reset(commitDelay)
			}
			back++
		case <-timer.C:
			// While the processors are busy with messages, an early commit would only add to their work.
			if !slices.ContainsFunc(p.lanes, (*lane).isRendering) {
				return
			}
			timer.Reset(laneGap)
		}
	}
}

// takeBack handles the result of a lane that has dialled, sent or closed its connection.
func (p *pass) takeBack(l *lane) {
	l.busy = false
	p.busy--
	switch {
	case l.claim != nil:
		p.settled = append(p.settled, p.judge(l))
		l.release()
	case l.domain != nil && l.conn == nil:
		p.queue.giveBack(l.queuedMail)
		l.release()
		p.judgeDial(l)
	}
}

// closeLanes closes every connection.
func (p *pass) closeLanes(interrupts ...context.CancelFunc) {
	for _, interrupt := range interrupts {
		interrupt()
	}
	for range p.busy {
		<-p.returned
	}
	var closing sync.WaitGroup
	for _, l := range p.lanes {
		if l.connected() {
			closing.Go(l.conn.Close)
		}
	}
	closing.Wait()
}
