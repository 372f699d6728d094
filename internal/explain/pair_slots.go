package explain

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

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
	nums := append([]scout.JobNum{p.job}, moreJobs...)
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

// slotDecisions lists what the records hold about a pair, earliest first.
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

// recordedDecision returns the one answer that records, newest first, give about a pair. A mail that has the job
// comes before any refusal, and a refusal counts only if its slot is one of those that still stand.
func recordedDecision(
	records []*slotRecord, p pairKey, jobs map[scout.JobNum]*scout.JobVersion, stands func(*slotRecord) bool,
) (Decision, bool, error) {
	for _, record := range records {
		if record.carries(p) {
			return record.decision(p, jobs)
		}
	}
	for _, record := range records {
		if !stands(record) {
			continue
		}
		if d, found, err := record.decision(p, jobs); found || err != nil {
			return d, found, err
		}
	}
	return Decision{}, false, nil
}
