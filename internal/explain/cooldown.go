package explain

import (
	"context"
	"maps"
	"slices"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
)

// findCooldowns names the mail that put each pair in its cooldown, from the history as the run saw it.
func (e *Explainer) findCooldowns(ctx context.Context, run *scout.Run, questions []*question) error {
	if len(questions) == 0 {
		return nil
	}
	cooldown := policy.Cooldown{Cooldowns: run.Settings.Cooldowns, Date: run.Date}
	pairs := map[scout.CandidateNum][]scout.JobNum{}
	for _, q := range questions {
		pairs[q.key.candidate] = append(pairs[q.key.candidate], q.key.job)
	}
	past, err := e.pastMails(ctx, run, cooldown, pairs)
	if err != nil {
		return err
	}
	// A nil list reads every job, which is the quicker way for many pairs.
	var nums []scout.JobNum
	if len(questions) == 1 {
		nums = append(nums, questions[0].key.job)
		for _, mail := range past[questions[0].key.candidate] {
			nums = append(nums, mail.Job)
		}
	}
	jobs, err := e.store.Records.LatestJobs(ctx, nums, false)
	for _, q := range questions {
		if why := cooldown.Decide(past[q.key.candidate], q.job, jobs); why.Given() {
			q.decision = decisionOf(why)
		}
	}
	return err
}

// pastMails returns the run's history that may bear on some jobs of each candidate.
func (e *Explainer) pastMails(
	ctx context.Context, run *scout.Run, cooldown policy.Cooldown, pairs map[scout.CandidateNum][]scout.JobNum,
) (map[scout.CandidateNum][]policy.PastMail, error) {
	history := e.store.Ledger.Of(run.Shadow).History()
	blocks, err := history.Blocks(ctx, run.Revision, cooldown.Since())
	if err != nil {
		return nil, err
	}
	past, askedJobs := map[scout.CandidateNum][]policy.PastMail{}, map[scout.JobNum]bool{}
	for _, jobs := range pairs {
		for _, job := range jobs {
			askedJobs[job] = true
		}
	}
	// For one candidate, the rows of a slot that is still in the ledger are far quicker to read than its blocks.
	inLedger := map[int64]bool{}
	if len(pairs) == 1 {
		slots, err := e.store.Ledger.PlannedSlots(ctx)
		if err != nil {
			return nil, err
		}
		for _, slot := range slots {
			inLedger[slot.ID] = true
		}
	}
	var slots []int64
	for _, block := range blocks {
		if inLedger[block.Slot] {
			slots = append(slots, block.Slot)
			continue
		}
		packed, err := history.Read(ctx, block)
		if err != nil {
			return nil, err
		}
		anyJob := cooldown.CoversEmployer(block.Day)
		for job, candidates := range packed.Jobs() {
			if !anyJob && !askedJobs[job] {
				continue
			}
			for num := range candidates.All() {
				if asked := pairs[num]; asked != nil && (anyJob || slices.Contains(asked, job)) {
					past[num] = append(past[num], policy.PastMail{Job: job, Day: block.Day})
				}
			}
		}
	}
	rows, err := e.store.Ledger.PastMails(ctx, slots, slices.Collect(maps.Keys(pairs)))
	for num, mails := range rows {
		past[num] = append(past[num], mails...)
	}
	return past, err
}
