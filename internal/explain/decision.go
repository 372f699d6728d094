package explain

import (
	"context"
	"slices"
	"strings"

	"scoutmail/internal/match"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// question asks why one pair was mailed or not. answer settles most from the slots' records and the run alone.
type question struct {
	*subject
	key       pairKey
	candidate *scout.CandidateVersion
	pair      *Pair
	shortlist []scout.ScoredJob
	// decision is the answer. Where needs is set, it is only what stands if that further reading finds nothing.
	decision Decision
	needs    need
}

type need int

const (
	needsNothing need = iota
	// needsHistory is a pair that the run left off the shortlist for a cooldown.
	needsHistory
	// needsForecast is a shortlisted pair about which no slot has a record.
	needsForecast
)

// answer goes through the slots' records, newest first, and then the run. jobs has those that the mails name, and
// the last of the shortlist.
func (q *question) answer(records []*slotRecord, jobs map[scout.JobNum]*scout.JobVersion) error {
	for _, record := range records {
		if d, found := record.carried(q.key.candidate, q.key.sharers, q.key.job); found {
			q.decision = d
			return nil
		}
	}
	for _, record := range records {
		d, found, err := record.decision(q.key, jobs)
		if err != nil {
			return err
		}
		// A later run that has dropped the pair from the shortlist says more than an earlier run's slot.
		if found && (record.Run == q.run.ID || q.pair.Rank > 0) {
			q.decision = d
			return nil
		}
	}
	switch {
	case !q.pair.Eligible:
		q.decision = q.ineligible()
	case q.pair.Rank == 0:
		q.notShortlisted(jobs)
	default:
		q.notRecorded(records, jobs)
	}
	return nil
}

func (q *question) ineligible() Decision {
	var failed []string
	for _, verdict := range q.pair.Rules {
		if !verdict.Passed {
			failed = append(failed, string(verdict.Rule))
		}
	}
	switch c := q.candidate; {
	case c.Status == scout.StatusWithdrawn:
		return decisionOf(reason.Of(reason.Withdrawn))
	case c.Status == scout.StatusPaused:
		return decisionOf(reason.Of(reason.Paused))
	case slices.Contains(failed, string(match.RuleConsent)) && !c.ConsentedAt.IsZero():
		return Decision{OptedOut, reason.Of(reason.OptedOutInRun)}
	case len(failed) == 0:
		return Decision{Ineligible, reason.Reason{Code: reason.LeftOutOfRun, Text: q.Dead}}
	}
	return Decision{Ineligible, reason.Reason{Code: reason.FailsRules, Text: strings.Join(failed, ", ")}}
}

// notShortlisted is about an eligible pair. Shortlists are exact, so if it was good enough, it was in a cooldown.
func (q *question) notShortlisted(jobs map[scout.JobNum]*scout.JobVersion) {
	settings := &q.run.Settings
	if len(q.shortlist) == settings.ShortlistSize {
		last := q.shortlist[len(q.shortlist)-1]
		if last.Score > q.pair.Score || last.Score == q.pair.Score && jobs[last.Job].ID < q.job.ID {
			full := reason.Reason{Code: reason.ShortlistFull, Count: len(q.shortlist), Score: last.Score.String()}
			q.decision = Decision{Outranked, full}
			return
		}
	}
	days := settings.Cooldowns
	inHistory := reason.Reason{Code: reason.InHistory, Count: days.PairDays, Limit: days.EmployerDays}
	q.decision, q.needs = Decision{Cooldown, inHistory}, needsHistory
}

// notRecorded is about a shortlisted pair whose day has had no slot, or only slots that were stored without decisions.
func (q *question) notRecorded(records []*slotRecord, jobs map[scout.JobNum]*scout.JobVersion) {
	waiting := reason.Reason{Code: reason.AwaitingSlot, Count: q.pair.Rank, From: q.run.Date.String()}
	q.decision, q.needs = Decision{Waiting, waiting}, needsForecast
	for _, record := range records {
		if mail := record.mails[q.key.candidate]; mail != nil && record.decided == nil {
			q.decision = Decision{Outranked, record.contents(mail, jobs)}
			return
		}
	}
}

// finish does the further reading that some answers need.
func (e *Explainer) finish(ctx context.Context, run *scout.Run, questions []*question) error {
	byNeed := map[need][]*question{}
	for _, q := range questions {
		byNeed[q.needs] = append(byNeed[q.needs], q)
	}
	if err := e.findCooldowns(ctx, run, byNeed[needsHistory]); err != nil {
		return err
	}
	return e.forecast(ctx, run, byNeed[needsForecast])
}

// forecast asks the planner whether anything would keep pairs out of a slot now.
func (e *Explainer) forecast(ctx context.Context, run *scout.Run, questions []*question) error {
	// Each forecast reads the history that the run has not applied, so the batches are large.
	for batch := range slices.Chunk(questions, 10*comparePage) {
		var candidates []scout.CandidateNum
		for _, q := range batch {
			candidates = append(candidates, q.key.candidate)
		}
		forecast, err := e.planner.Forecast(ctx, run, run.Date, candidates...)
		if err != nil {
			return err
		}
		for _, q := range batch {
			decided := forecast.Decisions[q.key.candidate]
			why := refusalIn(decided, q.key.job)
			if decided == nil {
				why = reason.Of(reason.Removed)
			}
			// Losing to better jobs in the next slot is not yet a decision.
			if d := decisionOf(why); why.Given() && d.Outcome != Outranked {
				q.decision = d
			}
		}
	}
	return nil
}

// decide says why one pair was mailed or not, and what each of the run's slots decided.
func (e *Explainer) decide(ctx context.Context, q *question) (err error) {
	var last []scout.JobNum
	if len(q.shortlist) > 0 {
		last = append(last, q.shortlist[len(q.shortlist)-1].Job)
	}
	ofRun := func(slot *scout.Slot) bool { return slot.Date >= q.run.Date }
	records, jobs, err := e.pairRecords(ctx, e.store.Ledger.Of(q.run.Shadow), ofRun, &q.key, last...)
	if err != nil {
		return err
	}
	if q.pair.Slots, err = slotDecisions(records, q.key, jobs); err != nil {
		return err
	}
	if err := q.answer(records, jobs); err != nil {
		return err
	}
	err = e.finish(ctx, q.run, []*question{q})
	q.pair.Mail = q.decision
	return err
}
