package explain

import (
	"context"
	"slices"
	"strings"

	"scoutmail/internal/match"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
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
	// oldSlot is a slot that weighed the pair before decisions were recorded, if there is one.
	oldSlot *scout.Slot
}

type need int

const (
	needsNothing need = iota
	// needsHistory is a pair that the run left off the shortlist for a cooldown, or because it is settled.
	needsHistory
	// needsForecast is a shortlisted pair about which no slot has a record.
	needsForecast
)

// questionOf returns the question about a candidate. It has each rule's verdict, without the values compared.
func (s *subject) questionOf(c *scout.CandidateVersion) *question {
	p := &Pair{Eligible: s.funnel.Open && s.Dead == "", Rules: []Verdict{{Rule: RuleOpen, Passed: s.funnel.Open}}}
	for _, r := range s.funnel.Rules {
		passed := r.Passes(c.Num)
		p.Rules = append(p.Rules, Verdict{Rule: r.Rule, Passed: passed})
		p.Eligible = p.Eligible && passed
	}
	return &question{subject: s, key: pairKey{candidate: c.Num, job: s.job.Num}, candidate: c, pair: p}
}

// rank gives the question the candidate's shortlist, and the pair its score and its place there.
func (q *question) rank(shortlist []scout.ScoredJob) {
	q.shortlist = shortlist
	q.pair.Score = q.scorer.Parts(&q.job.Job, q.key.candidate).Total()
	q.pair.Rank = 1 + indexOfJob(shortlist, q.key.job)
}

// answer goes through the slots' records, newest first, and then the run. jobs must have the jobs that the mails
// name, and the last job of the shortlist.
func (q *question) answer(records []*slotRecord, jobs map[scout.JobNum]*scout.JobVersion) error {
	// A later run that has dropped the pair from the shortlist says more than an earlier run's slot.
	stands := func(record *slotRecord) bool { return record.Run == q.run.ID || q.pair.Rank > 0 }
	recorded, found, err := recordedDecision(records, q.key, jobs, stands)
	switch {
	case err != nil:
		return err
	case found && recorded.Outcome != NotDue:
		q.decision = recorded
	case !q.pair.Eligible:
		q.decision = q.ineligible()
	case q.pair.Rank == 0:
		q.notShortlisted(jobs)
	case found:
		// The slot did not weigh the job, and something may keep it out for longer than the candidate must wait.
		q.decision, q.needs = recorded, needsForecast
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
		if record.decided != nil {
			continue
		}
		if mail := record.mails[q.key.candidate]; mail != nil {
			q.decision = Decision{Outranked, record.contents(mail, jobs)}
			if q.oldSlot == nil && q.filledByBetter(record, mail) {
				q.needs = needsNothing
			}
			q.oldSlot = record.Slot
			return
		}
		if record.Run == q.run.ID {
			q.oldSlot = record.Slot
		}
	}
}

// filledByBetter reports whether a mail alone shows that the pair was outranked, whatever else held at the time.
func (q *question) filledByBetter(record *slotRecord, mail *ledger.Delivery) bool {
	better := q.shortlist[:q.pair.Rank-1]
	hasWorse := slices.ContainsFunc(mail.Jobs, func(job scout.ScoredJob) bool { return !scout.HasJob(better, job.Job) })
	return record.Run == q.run.ID && len(mail.Jobs) == record.JobsPerMail && !hasWorse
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
	if err := e.findSettled(ctx, byNeed[needsHistory]); err != nil {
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
			if d := decisionOf(why); why.Given() && d.Outcome != Outranked && d.Outcome != q.decision.Outcome {
				q.decision = d
			}
			if q.oldSlot != nil {
				inferred := reason.Reason{Code: reason.Inferred, Name: q.oldSlot.String()}
				q.decision.Detail = inferred.Because(q.decision.Detail)
			}
		}
	}
	return nil
}

// decide says why one pair was mailed or not, and what each of the run's slots decided.
func (e *Explainer) decide(ctx context.Context, q *question) error {
	sinceRun := func(slot *scout.Slot) bool { return slot.Date >= q.run.Date }
	return e.decideBySlots(ctx, q, e.store.Ledger.Of(q.run.Shadow), sinceRun)
}

// decideBySlots answers a question from a ledger's wanted slots, and then from the run.
func (e *Explainer) decideBySlots(
	ctx context.Context, q *question, from ledger.Ledger, wanted func(*scout.Slot) bool,
) error {
	var last []scout.JobNum
	if len(q.shortlist) > 0 {
		last = append(last, q.shortlist[len(q.shortlist)-1].Job)
	}
	records, jobs, err := e.pairRecords(ctx, from, wanted, &q.key, last...)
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
