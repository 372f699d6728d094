package policy

import (
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// A gap is the number of days from one mail to the next. docs/pacing.md gives these figures too.
const (
	week = 7
	// dormantGap is for someone who has been away for longer than idleGaps covers.
	dormantGap = 60
	// untrackedGap is the first gap of someone of whom only an old consent is known.
	untrackedGap = 3
	// unansweredDays is how many days of unanswered mail add the gap to itself once more.
	unansweredDays = 10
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
		if r.MailedToday || mailed && last.Day == f.Date {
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
// plan. The mail has only a few of the offers, so the rules that can only lengthen a gap for them are left out.
func (f *Facts) decidePace(r *Recipient, jobs []scout.ScoredJob) reason.Reason {
	if f.pacingOf(r) != scout.PacingAdaptive {
		return reason.Reason{}
	}
	last, mailed := f.lastMail(r)
	if !mailed {
		return reason.Reason{}
	}
	gap, cause := f.activityGap(r)
	if slices.ContainsFunc(jobs, func(job scout.ScoredJob) bool { return last.Predates(job.Job) }) {
		gap = f.hastened(r, gap)
	}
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
	switch best := offers[0]; {
	case best.Fit < scout.GoodFit && gap < week:
		gap, cause = min(2*gap, week), reason.OnlyRelatedWork
	case best.Fit >= scout.GoodFit && last.Predates(best.Job):
		// The supply is being renewed, so it need not be made to last.
		sooner := f.hastened(r, gap)
		if sooner < gap && last.Day+scout.Date(sooner) == f.Today {
			cause = reason.NewBestJob
		}
		return sooner, cause
	}
	if spread := f.supplyGap(len(offers), f.MailSize(r.Arm)); spread > gap {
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

// hastened takes a day off a gap, for a new job. Only someone who was seen this week gets two mails in a day.
func (f *Facts) hastened(r *Recipient, gap int) int {
	if seen, _ := f.lastSeen(r); f.Today-seen > week {
		return max(gap-1, 1)
	}
	return gap - 1
}

// supplyGap returns the gap at which some offers last for a week. The fewer are left, the longer it gets.
func (f *Facts) supplyGap(offers, mailSize int) int {
	// A shortlist that lacks no more than one mail's jobs may have many more behind it.
	if offers+mailSize >= f.ShortlistSize {
		return 0
	}
	mails := (offers + mailSize - 1) / mailSize
	return week / mails
}
