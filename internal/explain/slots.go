package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// slotRecord is what one slot recorded about some candidates. Nothing in it is worked out again.
type slotRecord struct {
	*scout.Slot
	mails   map[scout.CandidateNum]*ledger.Delivery
	decided ledger.Decided
}

// readSlots returns the mails of a ledger's wanted slots, newest first: those to some candidates, or all if nil.
func readSlots(
	ctx context.Context, from ledger.Ledger, wanted func(*scout.Slot) bool, candidates []scout.CandidateNum,
) (records []*slotRecord, err error) {
	slots, err := from.PlannedSlots(ctx)
	if err != nil {
		return nil, err
	}
	for _, slot := range slices.Backward(slots) {
		if !wanted(slot) {
			continue
		}
		mails, err := from.Mails(ctx, slot, candidates)
		if err != nil {
			return nil, err
		}
		record := &slotRecord{Slot: slot, mails: make(map[scout.CandidateNum]*ledger.Delivery, len(mails))}
		for i := range mails {
			record.mails[mails[i].Candidate] = &mails[i]
		}
		records = append(records, record)
	}
	return records, nil
}

// readDecisions adds the plans' decisions about some candidates.
func readDecisions(ctx context.Context, from ledger.Ledger, records []*slotRecord, nums []scout.CandidateNum) error {
	for _, record := range records {
		decided, err := from.Decisions(ctx, record.SlotKey, nums)
		if err != nil {
			return err
		}
		record.decided = decided
	}
	return nil
}

// decision returns what the slot decided about a pair, if it did. jobs gives the ids of the jobs in its mails.
func (r *slotRecord) decision(p pairKey, jobs map[scout.JobNum]*scout.JobVersion) (Decision, bool, error) {
	mail := r.mails[p.candidate]
	dropped, err := droppedAtClaim(mail, p.job)
	if err != nil {
		return Decision{}, false, err
	}
	inMail := reason.Reason{Code: reason.InMail, Name: r.String()}
	if mail != nil && scout.HasJob(mail.Jobs, p.job) {
		return Decision{Outcome(mail.State), inMail.Because(r.remark(mail, p.job, dropped))}, true, nil
	}
	if r.reachedSharer(p) {
		return Decision{SharedAddress, inMail.Because(reason.Of(reason.SharedAddress))}, true, nil
	}
	why := cmp.Or(dropped, refusalIn(r.decided[p.candidate], p.job))
	if !why.Given() {
		return Decision{}, false, nil
	}
	d := decisionOf(why)
	d.Detail = reason.Reason{Code: reason.InSlot, Name: r.String()}.Because(why)
	if d.Outcome == Outranked && mail != nil {
		d.Detail = r.contents(mail, jobs).Because(why)
	}
	return d, true, nil
}

// carries reports whether a mail of the slot has the pair's job, for the candidate or for another at their address.
func (r *slotRecord) carries(p pairKey) bool {
	mail := r.mails[p.candidate]
	return mail != nil && scout.HasJob(mail.Jobs, p.job) || r.reachedSharer(p)
}

func (r *slotRecord) reachedSharer(p pairKey) bool {
	return slices.ContainsFunc(p.sharers, func(sharer scout.CandidateNum) bool { return r.reached(sharer, p.job) })
}

// reached reports whether the slot brought a job to a candidate, or may have.
func (r *slotRecord) reached(candidate scout.CandidateNum, job scout.JobNum) bool {
	mail := r.mails[candidate]
	return mail != nil && reached(mail.State) && scout.HasJob(mail.Jobs, job)
}

// remark returns what there is to say about one job of a mail, besides the mail's state.
func (r *slotRecord) remark(mail *ledger.Delivery, job scout.JobNum, dropped reason.Reason) reason.Reason {
	// Such a mail's own reason names only why its first job was dropped.
	if mail.Reason.Code == reason.NoJobLeft {
		return mail.Reason.Because(dropped)
	}
	if d := r.decided[mail.Candidate]; !mail.Reason.Given() && d != nil && d.About(job).Code == reason.Spread {
		return d.About(job)
	}
	return mail.Reason
}

// droppedAtClaim returns why the claim of a mail, which may be nil, refused a job.
func droppedAtClaim(mail *ledger.Delivery, job scout.JobNum) (reason.Reason, error) {
	if mail == nil {
		return reason.Reason{}, nil
	}
	dropped, err := policy.Unpack(mail.Dropped)
	if err != nil || len(dropped) == 0 {
		return reason.Reason{}, err
	}
	return dropped[0].About(job), nil
}

// refusalIn returns what decisions hold against a job. It is no reason if they chose the job, or never weighed it.
func refusalIn(d *policy.Decisions, job scout.JobNum) reason.Reason {
	// A plan records no jobs of someone who is not due. A forecast has those that could not go in any case.
	if d != nil && d.Person.Code == reason.NotDue {
		return cmp.Or(d.About(job), d.Person)
	}
	if d == nil || !slices.ContainsFunc(d.Jobs, func(j policy.JobDecision) bool { return j.Job == job }) {
		return reason.Reason{}
	}
	switch why := d.About(job); {
	case d.Person.Given():
		return d.Person
	case why.Code == reason.Chosen, why.Code == reason.Spread:
		return reason.Reason{}
	default:
		return why
	}
}

// contents lists the jobs of one of the slot's mails.
func (r *slotRecord) contents(mail *ledger.Delivery, jobs map[scout.JobNum]*scout.JobVersion) reason.Reason {
	var names []string
	for _, offer := range mail.Jobs {
		name := jobs[offer.Job].ID
		// A trial keeps no scores.
		if mail.State != scout.Shadowed {
			name += " (" + offer.Score.String() + ")"
		}
		names = append(names, name)
	}
	return reason.Reason{Code: reason.MailHas, Name: r.String(), Text: strings.Join(names, ", ")}
}

// pairKey is a pair, with everyone who shares the candidate's address.
type pairKey struct {
	candidate scout.CandidateNum
	sharers   []scout.CandidateNum
	job       scout.JobNum
}
