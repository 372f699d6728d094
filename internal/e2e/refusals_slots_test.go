package e2e

import (
	"slices"
	"sync/atomic"

	"scoutmail/internal/relay/relaytest"
)

// slotCourses are the ways in which a slot can go. Any of them may also be held at its start.
// Records change only while no mail is in flight, so every mail has one state of the model to agree with.
var slotCourses = []func(*playthrough){
	(*playthrough).sendAtOnce,
	(*playthrough).pauseAndResume,
	(*playthrough).pauseAndCancel,
	(*playthrough).failAndRedrive,
}

// relayFaults makes the relay stall on a mail, or refuse an address.
type relayFaults struct {
	// untilStall counts mails down. The one that brings it to zero sends on stalled, and waits for goOn.
	untilStall    atomic.Int32
	stalled, goOn chan struct{}
	fullMailbox   atomic.Pointer[string]
}

func (f *relayFaults) script(step relaytest.Step, to string) relaytest.Action {
	if full := f.fullMailbox.Load(); step == relaytest.Rcpt && full != nil && *full == to {
		return relaytest.Action{Reply: "552 5.2.2 Mailbox full"}
	}
	if step == relaytest.EndOfData && f.untilStall.Add(-1) == 0 {
		f.stalled <- struct{}{}
		return relaytest.Action{Wait: f.goOn}
	}
	return relaytest.Action{}
}

// onSlot starts a command about the present slot.
func (r *playthrough) onSlot(command ...string) *process {
	return r.run(append(command, "--slot", r.slot, "--date", r.date)...)
}

func (r *playthrough) slotIsHeld() bool {
	type slot struct{ Name, Status string }
	status := decodeJSON[struct{ Slots []slot }](r.t, r.ok("status", "--json"))
	return slices.Contains(status.Slots, slot{r.slot, "held"})
}

// send starts the slot and gets it past any hold. It returns the waiting command, which has ended
// unless the relay has stalled.
func (r *playthrough) send() *process {
	mail := r.sendUntilStall()
	if !mail.ended() || mail.wait() == 0 {
		return mail
	}
	if !r.slotIsHeld() {
		mail.exits(0)
	}
	r.note("the slot is held")
	r.heldSlots++
	r.change(2)
	if r.heldSlots%2 == 1 {
		r.onSlot("slot", "cancel").exits(0)
		r.onSlot("slot", "redrive", "--state", "expired").wait()
		r.onSlot("slot", "redrive", "--state", "cancelled").wait()
		r.wantNoMail("the slot was held, and nobody has released it")
		r.change(1)
	}
	r.onSlot("slot", "release").exits(0)
	if mail = r.sendUntilStall(); mail.ended() {
		mail.exits(0)
	}
	return mail
}

func (r *playthrough) sendUntilStall() *process {
	mail := r.onSlot("mail")
	eventually(r.t, "the slot ends or stalls", func() bool { return mail.ended() || len(r.faults.stalled) > 0 })
	return mail
}

func (r *playthrough) sendAtOnce() {
	r.send()
	r.judgeSending()
}

// sendAndPause reports whether the slot got as far as its pause.
func (r *playthrough) sendAndPause() bool {
	r.faults.untilStall.Store(1 + r.random.Int32N(4))
	defer r.faults.untilStall.Store(0)
	mail := r.send()
	if mail.ended() {
		r.judgeSending()
		return false
	}
	<-r.faults.stalled
	r.onSlot("slot", "pause").exits(0)
	r.faults.goOn <- struct{}{}
	mail.exits(1)
	r.judgeMail()
	r.change(4)
	return true
}

func (r *playthrough) pauseAndResume() {
	if r.sendAndPause() {
		r.onSlot("slot", "resume").exits(0)
		r.onSlot("mail").exits(0)
		r.judgeSending()
	}
}

func (r *playthrough) pauseAndCancel() {
	if !r.sendAndPause() {
		return
	}
	r.onSlot("slot", "cancel").exits(0)
	r.onSlot("slot", "redrive").wait()
	r.wantNoMail("the slot was cancelled, and none of its mail had failed")

	expired := r.exportTable("deliveries").where("slot", r.slot).where("state", "expired", "cancelled")
	chosen := pick(r.random, expired.columns(r.t, "candidate_id"))[0]
	r.onSlot("slot", "redrive", "--state", "cancelled", "--candidate", chosen).wait()
	for _, mail := range r.judgeMail() {
		if mail.candidate.id != chosen {
			r.t.Fatalf("%s was mailed from a cancelled slot, and only %s was redriven", mail.candidate.id, chosen)
		}
	}
	r.change(2)
	r.onSlot("slot", "redrive", "--state", "cancelled").exits(0)
	r.judgeSending()
}

// failAndRedrive has one mail fail, and changes something for its recipient before the redrive.
func (r *playthrough) failAndRedrive() {
	c := pick(r.random, r.people)
	address := c.address
	r.note("the mailbox of %s is full", address)
	r.faults.fullMailbox.Store(&address)
	r.sendAtOnce()
	r.faults.fullMailbox.Store(nil)
	r.changeFor(c)
	r.onSlot("slot", "redrive").wait()
	r.judgeMail()
}
