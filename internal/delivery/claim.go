package delivery

import (
	"context"
	"slices"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// claimAll loads the facts about the wanted mails as they stand, and claims or suppresses each.
func (x *exchange) claimAll(ctx context.Context, wanted []scout.CandidateNum) error {
	var due []*ledger.Mail
	for _, candidate := range wanted {
		mail := x.mails[candidate]
		if mail != nil && mail.State == scout.Pending && !time.Time(mail.NextAttempt).After(x.Now) {
			due = append(due, mail)
		}
	}
	x.result.Taken = len(wanted) - len(due)
	due, err := x.withinDomainRates(ctx, due)
	if err != nil || len(due) == 0 {
		return err
	}
	recipients, err := x.load(ctx, due)
	if err != nil {
		return err
	}
	x.result.Claims = make(map[scout.CandidateNum]*Claim, len(due))
	for i := 0; err == nil && i < len(due); i++ {
		x.edit(due[i], func() { err = x.claim(ctx, due[i], recipients[i]) })
	}
	return err
}

func (x *exchange) load(ctx context.Context, due []*ledger.Mail) ([]*policy.Recipient, error) {
	if err := x.loadShared(ctx); err != nil {
		return nil, err
	}
	recipients, err := x.recipientsOf(ctx, due)
	if err != nil {
		return nil, err
	}
	if err := x.markMailed(ctx, recipients); err != nil {
		return nil, err
	}
	if err := x.addPast(ctx, recipients); err != nil {
		return nil, err
	}
	// An employer's quota must know of the places that this transaction has freed, and of those that doubt keeps.
	var jobs []scout.JobNum
	for job, mails := range x.change.Jobs {
		if mails != 0 {
			jobs = append(jobs, job)
		}
	}
	for i, mail := range due {
		jobs = x.neededJobs(jobs, slices.Concat(mail.Jobs, mail.Doubted), recipients[i].Past)
	}
	return recipients, x.addJobs(ctx, jobs)
}

// recipientsOf uses the facts that were read ahead if they still hold, and reads the others.
func (x *exchange) recipientsOf(ctx context.Context, due []*ledger.Mail) ([]*policy.Recipient, error) {
	ahead := &x.claimer.ahead
	var recipients, unread []*policy.Recipient
	for _, mail := range due {
		r := ahead.take(mail)
		if r == nil {
			r = &policy.Recipient{Num: mail.Candidate, Address: mail.Address}
			unread = append(unread, r)
		}
		r.Doubted = mail.Doubted
		recipients = append(recipients, r)
	}
	return recipients, x.loadRecipients(ctx, unread)
}

// loadShared fills in the facts that hold for everyone, from the claimer's copies while those are current.
func (x *exchange) loadShared(ctx context.Context) error {
	c := x.claimer
	if c.rollout.Version != x.counters.RolloutVersion {
		rollout, err := x.db.Rollout.RolloutOn(ctx, x.date)
		if err != nil {
			return err
		}
		c.rollout = rollout
	}
	if c.revision != x.counters.Revision {
		companies, err := x.db.Companies.Parents(ctx, x.counters.Revision)
		if err != nil {
			return err
		}
		recheck, err := recheckAt(ctx, x.db, c.history.run, x.counters.Revision)
		if err != nil {
			return err
		}
		c.companies, c.recheck, c.revision = companies, recheck, x.counters.Revision
	}
	x.Rollout, x.Companies, x.Zone = c.rollout, c.companies, c.history.zone
	x.loader.run, x.Recheck, x.imported = c.history.run, c.recheck, c.history.imported
	x.Experiment, x.revision = c.history.experiment, x.counters.Revision
	x.usePacingHistory(c.history.pacing)
	return nil
}

// addPast gives recipients the mail that the slot's plan may not have known of.
func (x *exchange) addPast(ctx context.Context, recipients []*policy.Recipient) error {
	history := x.claimer.history
	var members, sharers []scout.CandidateNum
	for _, r := range recipients {
		for _, member := range r.Members {
			members = append(members, member)
			// Someone who has come to the address since the plan brings all their history along.
			if len(r.Members) == 1 || x.counters.Revision == x.current.Revision {
				continue
			}
			if !history.sharers.Contains(member) {
				x.claimer.withSharers = true
				return errNeedsHistory
			}
			if member != r.Num {
				sharers = append(sharers, member)
			}
		}
	}
	inOtherSlots, err := x.mailInOtherSlots(ctx, members)
	if err != nil {
		return err
	}
	inThisSlot, err := x.db.Ledger.PastMails(ctx, []int64{x.slot}, sharers)
	for _, r := range recipients {
		r.Past = slices.Concat(history.past.of(r.Mailbox), inOtherSlots.of(r.Mailbox))
		for _, member := range r.Members {
			if member != r.Num {
				r.Past = append(r.Past, inThisSlot[member]...)
			}
		}
	}
	return err
}

// mailInOtherSlots returns what the history that the plan applied may lack.
func (x *exchange) mailInOtherSlots(ctx context.Context, members []scout.CandidateNum) (pastMails, error) {
	if !x.counters.OthersUnfolded {
		return nil, nil
	}
	slots, err := x.db.Ledger.UnfoldedSlots(ctx, x.current.Revision)
	if err != nil {
		return nil, err
	}
	slots = slices.DeleteFunc(slots, func(slot int64) bool { return slot == x.slot })
	return x.db.Ledger.PastMails(ctx, slots, members)
}

// claim has policy decide on one mail, and writes the decision into it.
func (x *exchange) claim(ctx context.Context, mail *ledger.Mail, r *policy.Recipient) (err error) {
	decided := x.DecideMail(r, mail.Jobs)
	if len(decided.Dropped) > 0 {
		// Spares are seldom needed, so they are loaded only now.
		if err := x.addJobs(ctx, x.neededJobs(nil, mail.Spares, nil)); err != nil {
			return err
		}
		decided = x.DecideMail(r, slices.Concat(mail.Jobs, mail.Spares))
		if mail.Dropped, err = policy.Amend(mail.Dropped, mail.Candidate, decided.Dropped); err != nil {
			return err
		}
	}
	mail.Revision = x.counters.Revision
	if decided.Suppressed.Given() {
		mail.State, mail.Reason, mail.Spares = scout.Suppressed, decided.Suppressed, nil
		return nil
	}
	claim := x.claimOf(r, decided.Jobs)
	claim.Attempt, claim.LastReason, claim.Bounce = mail.Attempts+1, mail.Reason, mail.Bounce
	x.result.Claims[mail.Candidate] = claim
	mail.State, mail.Claim, mail.Attempts = ledger.Claimed, x.claimer.name, claim.Attempt
	mail.CandidateRevision, mail.MailedOn = claim.Candidate.Revision, scout.Some(x.today)
	mail.Jobs = decided.Jobs
	mail.Spares = slices.DeleteFunc(mail.Spares, func(spare scout.ScoredJob) bool {
		return scout.HasJob(decided.Jobs, spare.Job)
	})
	return nil
}

// claimOf returns what a mail is rendered from.
func (x *exchange) claimOf(r *policy.Recipient, offers []scout.ScoredJob) *Claim {
	claim := &Claim{Catalogue: x.Recheck.Catalogue(), Arm: r.Arm, Candidate: r.Member(r.Num)}
	for _, offer := range offers {
		claim.Jobs = append(claim.Jobs, x.Jobs[offer.Job])
	}
	return claim
}
