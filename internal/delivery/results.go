package delivery

import (
	"cmp"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/relay"
	"scoutmail/internal/scout"
)

const (
	maxRetryDelay = 10 * time.Minute
	// laneRest is how long a lane waits when the relay is busy.
	laneRest = time.Second

	// So many results in a row, with no mail accepted in between, are about the relay and not their recipients.
	throttlesInARow = 10
	refusalsInARow  = 10
	unknownsInARow  = 100
)

// streaks count results since the relay last accepted a mail.
type streaks struct {
	throttles, refusals, unknowns, bounces int
}

// judge decides what a send's result means for the mail, its domain and the slot.
func (p *pass) judge(l *lane) Settlement {
	result, domain := l.result, l.domain
	s := Settlement{Candidate: l.candidate, State: scout.Pending, Reason: reason.Quote(result.Reason)}
	if l.unrendered {
		s.Reason.Code = reason.RenderFailed
	}
	switch result.Outcome {
	case relay.Accepted:
		s.State, s.RelayID = scout.Sent, result.RelayID
		p.streaks, p.relayWorks = streaks{}, true
		domain.failures, domain.accepted = 0, true
		p.report.Sent++
		return s
	case relay.Rejected:
		s.State = scout.Failed
		if result.MailboxDead || result.NoRoute {
			p.judgeBounce(l, &s)
		} else if result.Cause != "" {
			s.Refusal, s.Cause = scout.SoftBounce, reason.Code(result.Cause)
		}
		return s
	case relay.Unknown:
		s.State = scout.Unknown
		if p.streaks.unknowns++; p.streaks.unknowns >= unknownsInARow {
			p.pause(reason.Reason{Code: reason.RelaySilent, Count: unknownsInARow, Text: result.Reason})
		}
	case relay.Deferred:
		s.RetryIn = p.backOff(l.claim.Attempt)
		if result.Throttled && p.pointsAtRelay(domain) {
			p.throttle(l)
		}
	case relay.SenderFault:
		p.judgeFault(l, &s)
	}
	domain.failures++
	return s
}

// judgeBounce believes that a mailbox is dead or out of reach only when the relay says so again after a check.
func (p *pass) judgeBounce(l *lane, s *Settlement) {
	switch l.claim.Bounce {
	case scout.BounceCredible:
		if l.result.MailboxDead {
			p.dead = append(p.dead, scout.Address(l.claim.Candidate.Email))
			s.Refusal, s.Cause = scout.HardBounce, reason.Code(l.result.Cause)
		}
	case scout.BounceUnproven:
	default:
		s.State, s.Suspect = scout.Pending, true
		l.domain.failures++
		if p.streaks.bounces++; p.streaks.bounces >= p.bounceLimit {
			p.over, p.bouncing = true, true
		}
	}
}

// pointsAtRelay reports whether trouble with a domain says anything about the relay. A domain that is known to be
// failing must not stop the others.
func (p *pass) pointsAtRelay(d *domain) bool { return !d.failing() || p.queue.onlyFailing() }

func (p *pass) throttle(l *lane) {
	l.restUntil = time.Now().Add(min(laneRest, p.opts.RetryDelay))
	if p.streaks.throttles++; p.streaks.throttles >= throttlesInARow {
		p.report.Throttled, p.over = l.result.Reason, true
	}
}

// judgeFault never suppresses. An unclear refusal fails its mail only if it repeats while other mail gets through,
// or did so in a recent slot.
func (p *pass) judgeFault(l *lane, s *Settlement) {
	again := l.claim.LastReason.Code == reason.Refused
	switch {
	case !l.result.Ambiguous:
	case again && (p.relayWorks || slices.Contains(p.refusedBefore, l.candidate)):
		s.State, s.Reason.Code = scout.Failed, reason.Refused
		return
	case !again:
		s.Reason.Code, s.RetryIn = reason.Refused, p.backOff(l.claim.Attempt)
		if p.pointsAtRelay(l.domain) {
			p.streaks.refusals++
		}
		if p.streaks.refusals < refusalsInARow {
			return
		}
	}
	p.pause(reason.Reason{Code: reason.RelayRefusesMail, Text: l.result.Reason})
}

// judgeDial handles a connection that could not be opened. A relay may allow fewer than we would like.
func (p *pass) judgeDial(l *lane) {
	l.restUntil = time.Now().Add(5 * laneRest)
	working := func(other *lane) bool { return other.busy || other.connected() }
	switch {
	case l.result.Outcome == relay.SenderFault:
		p.pause(reason.Reason{Code: reason.RelayRefusesConnection, Text: l.result.Reason})
	case !p.over && !slices.ContainsFunc(p.lanes, working):
		p.report.Throttled, p.over = l.result.Reason, true
	}
}

// pause ends the pass, and has the slot paused for the first reason that was given.
func (p *pass) pause(why reason.Reason) {
	p.fault = cmp.Or(p.fault, why)
	p.over = true
}

// backOff returns the wait before a mail's next attempt, and has the queue loaded again by then.
func (p *pass) backOff(attempt int) time.Duration {
	delay := min(p.opts.RetryDelay<<min(attempt-1, 16), max(maxRetryDelay, p.opts.RetryDelay))
	if due := time.Now().Add(delay); due.Before(p.reloadAt) {
		p.reloadAt = due
	}
	return delay
}
