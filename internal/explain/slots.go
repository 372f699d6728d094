package explain

import (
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
func readDecisions(ctx context.Context, from ledger.Ledger, records []*slotRecord, nums []scout.CandidateNum) (err error) {
	for i := 0; err == nil && i < len(records); i++ {
		records[i].decided, err = from.Decisions(ctx, records[i].SlotKey, nums)
	}
	return err
}

// carried returns the state of the slot's mail that has a job for a candidate, or for another at their address.
func (r *slotRecord) carried(candidate scout.CandidateNum, sharers []scout.CandidateNum, job scout.JobNum) (Decision, bool) {
	inMail := reason.Reason{Code: reason.InMail, Name: r.SlotKey.String()}
	if mail := r.mails[candidate]; mail != nil && scout.HasJob(mail.Jobs, job) {
		why := mail.Reason
		if d := r.decided[candidate]; !why.Given() && d != nil && d.About(job).Code == reason.Spread {
			why = d.About(job)
		}
		return Decision{Outcome(mail.State), inMail.Because(why)}, true
	}
	for _, sharer := range sharers {
		if mail := r.mails[sharer]; mail != nil && reached(mail.State) && scout.HasJob(mail.Jobs, job) {
			return Decision{SharedAddress, inMail.Because(reason.Of(reason.SharedAddress))}, true
		}
	}
	return Decision{}, false
}

// refusal returns why the slot's claim, or else its plan, left a job out of a candidate's mail.
func (r *slotRecord) refusal(candidate scout.CandidateNum, job scout.JobNum) (reason.Reason, error) {
	if mail := r.mails[candidate]; mail != nil {
		dropped, err := policy.Unpack(mail.Dropped)
		if err != nil {
			return reason.Reason{}, err
		}
		if len(dropped) > 0 && dropped[0].About(job).Given() {
			return dropped[0].About(job), nil
		}
	}
	return refusalIn(r.decided[candidate], job), nil
}

// refusalIn returns what decisions hold against a job. It is no reason if they chose the job, or never weighed it.
func refusalIn(d *policy.Decisions, job scout.JobNum) reason.Reason {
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

// decision returns what the slot decided about a pair, if it did. jobs gives the ids of the jobs in its mails.
func (r *slotRecord) decision(p pairKey, jobs map[scout.JobNum]*scout.JobVersion) (Decision, bool, error) {
	if d, found := r.carried(p.candidate, p.sharers, p.job); found {
		return d, true, nil
	}
	why, err := r.refusal(p.candidate, p.job)
	if err != nil || !why.Given() {
		return Decision{}, false, err
	}
	d := decisionOf(why)
	d.Detail = reason.Reason{Code: reason.InSlot, Name: r.SlotKey.String()}.Because(why)
	if mail := r.mails[p.candidate]; d.Outcome == Outranked && mail != nil {
		d.Detail = r.contents(mail, jobs).Because(why)
	}
	return d, true, nil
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
	return reason.Reason{Code: reason.MailHas, Name: r.SlotKey.String(), Text: strings.Join(names, ", ")}
}

// pairKey is a pair, with everyone who shares the candidate's address.
type pairKey struct {
	candidate scout.CandidateNum
	sharers   []scout.CandidateNum
	job       scout.JobNum
}

// SlotDecision is what one slot recorded about a pair.
type SlotDecision struct {
	scout.SlotKey
	Decision
}

// pairRecords reads what a ledger's wanted slots recorded about one pair, and the jobs that their mails name.
func (e *Explainer) pairRecords(
	ctx context.Context, from ledger.Ledger, wanted func(*scout.Slot) bool, p *pairKey, moreJobs ...scout.JobNum,
) (records []*slotRecord, jobs map[scout.JobNum]*scout.JobVersion, err error) {
	own := []scout.CandidateNum{p.candidate}
	if p.sharers, err = e.store.Records.Sharers(ctx, own); err != nil {
		return nil, nil, err
	}
	if records, err = readSlots(ctx, from, wanted, slices.Concat(own, p.sharers)); err != nil {
		return nil, nil, err
	}
	if err := readDecisions(ctx, from, records, own); err != nil {
		return nil, nil, err
	}
	nums := append(moreJobs, p.job)
	for _, record := range records {
		if mail := record.mails[p.candidate]; mail != nil {
			for _, offer := range mail.Jobs {
				nums = append(nums, offer.Job)
			}
		}
	}
	jobs, err = e.store.Records.LatestJobs(ctx, nums, false)
	return records, jobs, err
}

func slotDecisions(records []*slotRecord, p pairKey, jobs map[scout.JobNum]*scout.JobVersion) ([]SlotDecision, error) {
	decisions := []SlotDecision{}
	for _, record := range slices.Backward(records) {
		d, found, err := record.decision(p, jobs)
		if err != nil {
			return nil, err
		}
		if found {
			decisions = append(decisions, SlotDecision{record.SlotKey, d})
		}
	}
	return decisions, nil
}

// Slots returns what each slot of a date recorded about a pair, earliest first: a running trial's slots, or else the
// real ones. It needs no run, so it serves for as long as the ledger is kept.
func (e *Explainer) Slots(ctx context.Context, date scout.Date, pair scout.Pair) ([]SlotDecision, error) {
	trial, err := e.store.Ledger.ShadowTrial(ctx)
	if err != nil {
		return nil, err
	}
	p, ofDate := pairKey{candidate: pair.Candidate, job: pair.Job}, func(s *scout.Slot) bool { return s.Date == date }
	records, jobs, err := e.pairRecords(ctx, e.store.Ledger.Of(trial), ofDate, &p)
	if err != nil {
		return nil, err
	}
	return slotDecisions(records, p, jobs)
}
