package policy

import (
	"iter"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Activity is the mail that an address has had, and what its candidates did about it.
type Activity struct {
	// Mailings yields the mail of the last scout.PacingDays, latest first. Most rules need only the first few, so it
	// is no list. It may lack mail that is in Recipient.Past.
	Mailings iter.Seq[scout.Mailing]
	// LastInterest is the latest click, reply or application. A dismissal asks for no more mail, so it does not count.
	LastInterest time.Time
	Settled      []SettledJob
}

// SettledJob is a job that someone has applied for or dismissed.
type SettledJob struct {
	Job       scout.JobNum
	Dismissed bool
}

// AddResponses adds what one candidate at the address has done.
func (a *Activity) AddResponses(responses scout.Responsiveness) {
	a.LastInterest = later(a.LastInterest, responses.LastInterest)
	for job, kind := range responses.Settled {
		a.Settled = append(a.Settled, SettledJob{Job: job, Dismissed: kind == scout.Dismiss})
	}
}

// Settles returns why a job may never go to the address again. A nil Activity has no such job.
func (a *Activity) Settles(job scout.JobNum) reason.Reason {
	if a == nil {
		return reason.Reason{}
	}
	for _, settled := range a.Settled {
		switch {
		case settled.Job != job:
		case settled.Dismissed:
			return reason.Of(reason.Dismissed)
		default:
			return reason.Of(reason.Applied)
		}
	}
	return reason.Reason{}
}

func (a *Activity) mailings() iter.Seq[scout.Mailing] {
	if a == nil || a.Mailings == nil {
		return func(func(scout.Mailing) bool) {}
	}
	return a.Mailings
}

// lastMail returns the latest mailing that reached the address, up to today.
func (f *Facts) lastMail(r *Recipient) (last scout.Mailing, found bool) {
	for last = range r.Activity.mailings() {
		found = true
		break
	}
	for _, mail := range r.Past {
		if mail.Day <= f.Today && (!found || mail.Day > last.Day) {
			last, found = scout.Mailing{Day: mail.Day}, true
		}
	}
	return last, found
}

// daysMailedAfter counts the days after one on which the address was mailed.
func (a *Activity) daysMailedAfter(day scout.Date) (days int) {
	counted := scout.LastDate
	for mailing := range a.mailings() {
		if mailing.Day <= day {
			break
		}
		if mailing.Day < counted {
			counted = mailing.Day
			days++
		}
	}
	return days
}

// lastSeen returns the latest day on which anyone at the address consented, used the site or showed interest in a
// job. tracked reports that more than consent is known.
func (f *Facts) lastSeen(r *Recipient) (day scout.Date, tracked bool) {
	var active, consented time.Time
	if r.Activity != nil {
		active = r.Activity.LastInterest
	}
	for _, c := range r.Current {
		active, consented = later(active, c.LastActiveAt), later(consented, c.ConsentedAt)
	}
	return min(scout.DateOf(later(active, consented), f.Zone), f.Today), !active.IsZero()
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
