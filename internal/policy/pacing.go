package policy

import (
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// A gap is the number of days from one mail to the next. docs/planning.md gives these figures too.
const (
	week = 7
	// dormantGap is for someone who has been away for longer than idleGaps covers.
	dormantGap = 60
	// untrackedGap is the first gap of someone of whom only an old consent is known.
	untrackedGap = 3
	// unansweredDays is how many days of unanswered mail add the gap to itself once more.
	unansweredDays = 10
	// Two mails in a day are only for someone who was seen within so many days: for a new job, or for many good ones.
	seenForNewJob, seenForManyJobs = week, 3
)

// idleGaps gives the gap for someone who was last seen at most so many days ago.
var idleGaps = []struct{ idle, gap int }{{30, 1}, {90, 2}, {180, 3}, {365, 14}, {730, 30}}

// Due is the first day on which an address may be mailed again.
type Due struct {
	Date scout.Date
	// Gap is the days from the last mail to Date, if pacing or a weekly limit has set it.
	Gap   int
	Cause reason.Code
}

// Reason puts it as of a day. The code is reason.NotDue or reason.DueNow.
func (d Due) Reason(today scout.Date) reason.Reason {
	if d.Date <= today {
		return reason.Of(reason.DueNow).Because(reason.Of(d.Cause))
	}
	return reason.Reason{Code: reason.NotDue, Until: d.Date.String(), Count: d.Gap}.Because(reason.Of(d.Cause))
}

// orLater returns whichever comes later, or d if they fall on one day.
func (d Due) orLater(other Due) Due {
	if other.Date > d.Date {
		return other
	}
	return d
}

// NextDue returns when a recipient may next be mailed. offers are all the jobs that may go to them, best first.
func (f *Facts) NextDue(r *Recipient, offers []scout.ScoredJob) Due {
	last, mailed := f.lastMail(r)
	due := Due{Date: f.Today, Cause: reason.NoRecentMail}
	switch {
	case f.pacingOf(r) != scout.PacingAdaptive:
		due.Cause = reason.Unpaced
	case mailed:
		due.Gap, due.Cause = f.gap(r, last, offers)
		due.Date = last.Day + scout.Date(due.Gap)
	}
	if due = due.orLater(f.chosenDue(r)); due.Date <= f.Today && len(offers) == 0 {
		due.Cause = reason.AwaitsJob
	}
	return due
}

// chosenDue returns the first day that the person's own choices allow. It is the zero Due if they set none.
func (f *Facts) chosenDue(r *Recipient) Due {
	var due Due
	if frequency := r.Frequency(); frequency != "" {
		last, mailed := f.lastMail(r)
		// A slot of another date, such as a redriven one, reaches people today too.
		if r.MailedToday || mailed && (last.Day == f.Date || last.Day == f.Today) {
			due = Due{Date: f.Today + 1, Cause: reason.OneADay}
		}
		if mailed && frequency == scout.Weekly {
			due = due.orLater(Due{Date: last.Day + week, Gap: week, Cause: reason.OneAWeek})
		}
	}
	return due.orLater(Due{Date: r.Choice.PausedUntil, Cause: reason.MailPaused})
}

// decideChoice returns why the person's own choices allow no mail today.
func (f *Facts) decideChoice(r *Recipient) reason.Reason {
	switch due := f.chosenDue(r); {
	case due.Date <= f.Today:
		return reason.Reason{}
	case due.Cause == reason.OneADay:
		return reason.Of(reason.OneADay)
	default:
		return due.Reason(f.Today)
	}
}

// decidePace returns why a planned mail has become too early, as when another slot has mailed the address since the
// plan. The mail has only a few of the offers, so the others are taken to allow the shortest gap.
func (f *Facts) decidePace(r *Recipient, jobs []scout.ScoredJob) reason.Reason {
	if f.pacingOf(r) != scout.PacingAdaptive {
		return reason.Reason{}
	}
	last, mailed := f.lastMail(r)
	if !mailed {
		return reason.Reason{}
	}
	gap, cause := f.activityGap(r)
	seenWithin := scout.Date(seenForManyJobs)
	if slices.ContainsFunc(jobs, func(job scout.ScoredJob) bool { return last.Predates(job.Job) }) {
		seenWithin = seenForNewJob
	}
	gap = f.hastened(r, gap, seenWithin)
	if due := (Due{Date: last.Day + scout.Date(gap), Gap: gap, Cause: cause}); due.Date > f.Today {
		return due.Reason(f.Today)
	}
	return reason.Reason{}
}

// gap returns how long after their last mail a recipient is due, and the chief cause.
func (f *Facts) gap(r *Recipient, last scout.Mailing, offers []scout.ScoredJob) (int, reason.Code) {
	gap, cause := f.activityGap(r)
	if len(offers) == 0 {
		return gap, cause
	}
	// The supply need not be made to last while it is being renewed, or while there is plenty.
	hasten := func(seenWithin scout.Date, why reason.Code) (int, reason.Code) {
		sooner := f.hastened(r, gap, seenWithin)
		if sooner < gap && last.Day+scout.Date(sooner) == f.Today {
			return sooner, why
		}
		return sooner, cause
	}
	mailSize := f.MailSize(r.Arm)
	switch best, worst := offers[0], offers[len(offers)-1]; {
	case best.Fit < scout.GoodFit && gap < week:
		gap, cause = min(2*gap, week), reason.OnlyRelatedWork
	case best.Fit >= scout.GoodFit && last.Predates(best.Job):
		return hasten(seenForNewJob, reason.NewBestJob)
	case min(best.Fit, worst.Fit) >= scout.GoodFit && f.mayHaveMore(len(offers), mailSize):
		return hasten(seenForManyJobs, reason.ManyGoodJobs)
	}
	if spread := f.supplyGap(len(offers), mailSize); spread > gap {
		return spread, reason.FewJobsLeft
	}
	return gap, cause
}

// activityGap returns the gap that follows from how lately a recipient was seen, and from the mail since then.
func (f *Facts) activityGap(r *Recipient) (int, reason.Code) {
	seen, tracked := f.lastSeen(r)
	gap, cause := idleGap(int(f.Today-seen)), reason.Idle
	switch {
	case gap == 1:
		cause = reason.RecentlyActive
	case !tracked:
		gap, cause = min(gap, untrackedGap), reason.ActivityUnknown
	}
	longer := gap + gap*r.Activity.daysMailedAfter(seen)/unansweredDays
	if !tracked && !f.KnowsOutcomes {
		// Nobody would have reported an answer, so silence says little.
		return min(longer, week), cause
	}
	if longer >= 2*gap {
		cause = reason.Unanswered
	}
	return min(longer, scout.PacingDays), cause
}

func idleGap(idle int) int {
	for _, step := range idleGaps {
		if idle <= step.idle {
			return step.gap
		}
	}
	return dormantGap
}

// hastened takes a day off a gap. It leaves one day, unless the recipient was seen within some days.
func (f *Facts) hastened(r *Recipient, gap int, seenWithin scout.Date) int {
	if seen, _ := f.lastSeen(r); f.Today-seen > seenWithin {
		return max(gap-1, 1)
	}
	return gap - 1
}

// mayHaveMore reports a shortlist that lacks no more than one mail's jobs, and so may have many more behind it.
func (f *Facts) mayHaveMore(offers, mailSize int) bool { return offers+mailSize >= f.ShortlistSize }

// supplyGap returns the gap at which some offers last for a week. The fewer are left, the longer it gets.
func (f *Facts) supplyGap(offers, mailSize int) int {
	if f.mayHaveMore(offers, mailSize) {
		return 0
	}
	mails := (offers + mailSize - 1) / mailSize
	return week / mails
}
