package optout

import (
	"context"
	"slices"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
)

// page is what a link's holder is shown. It has no name or address, since mail gets forwarded.
type page struct {
	// Problem names the text that stands in place of everything else.
	Problem string
	// Done is the action whose result is shown. Such a page has only the setting that the action was about.
	Done action
	// Mail is on when they are unsubscribed.
	Mail             *setting
	Frequency, Pause *timing
	// Barred reports that no mail is sent, whatever the cause.
	Barred    bool
	Employers []employer

	Locale  scout.Locale
	Contact string
}

// setting is the stored state of one choice.
type setting struct {
	On bool
	// Stands reports that the setting is on for a cause that this page cannot undo.
	Stands bool
	// Form is the URL that the setting's button posts to, or empty if there is no button.
	Form string
}

// newSetting offers to make a choice that is off, and to undo one that is on and is the person's own.
func newSetting(on, own bool, choose, undo request) *setting {
	switch {
	case !on:
		return &setting{Form: choose.query("do")}
	case own:
		return &setting{On: true, Form: undo.query("do")}
	}
	return &setting{On: true, Stands: true}
}

// employer is that of one job of the mail.
type employer struct {
	*setting
	// Job is the job's place in the mail, counted from 1.
	Job int
	// Name and Title are as they were mailed. Both are empty if that is no longer known.
	Name, Title string
}

// describe reads all the settings that a link shows.
func (s *Site) describe(ctx context.Context, t ticket, who scout.Subject) (page, error) {
	box, err := s.Store.Consent.MailboxOf(ctx, who)
	if err != nil {
		return page{}, err
	}
	own, err := s.Store.Consent.PageChoicesOf(ctx, who)
	if err != nil {
		return page{}, err
	}
	members := box.Current
	if member := box.Member(t.candidate); member != nil && member.ID == who.CandidateID {
		members = []*scout.CandidateVersion{member}
	}
	// holds reports that no later consent has lifted an unsubscribe.
	holds := func(at time.Time) bool {
		o := scout.OptOut{Reason: scout.Unsubscribe, At: at}
		return !slices.ContainsFunc(members, func(c *scout.CandidateVersion) bool { return !o.Bars(c.ConsentedAt) })
	}
	// Staff may lift a suppression, so only an unsubscribe takes the button away.
	unsubscribed := slices.ContainsFunc(box.OptOuts, func(o scout.OptOut) bool {
		return o.Reason == scout.Unsubscribe && holds(o.At)
	})
	undoable := slices.ContainsFunc(own.Unsubscribes, holds)
	consents := func(c *scout.CandidateVersion) bool { return !policy.Consent(box, c.Num).Given() }
	p := page{
		Mail:      newSetting(unsubscribed, undoable, request{action: unsubscribe}, request{action: resubscribe}),
		Frequency: frequencyOf(box),
		Pause:     pauseOf(box, s.today()),
		Barred:    !slices.ContainsFunc(members, consents),
	}
	jobs, err := s.mailedJobs(ctx, t, who)
	if err != nil {
		return page{}, err
	}
	p.Employers, err = s.describeEmployers(ctx, jobs, box, own.Blocks)
	return p, err
}

func (s *Site) describeEmployers(
	ctx context.Context, jobs []records.MailedJob, box *scout.Mailbox, ownBlocks []string,
) ([]employer, error) {
	var companies []string
	for _, job := range jobs {
		companies = append(companies, job.CompanyID)
	}
	tree, err := s.Store.Companies.Ancestry(ctx, companies)
	if err != nil {
		return nil, err
	}
	var employers []employer
	for i, job := range jobs {
		if job.CompanyID == "" {
			continue
		}
		place := i + 1
		blocked := policy.Blocks(box, &scout.Job{CompanyID: job.CompanyID}, tree)
		own := slices.Contains(ownBlocks, job.CompanyID)
		state := newSetting(blocked, own, request{action: block, job: place}, request{action: unblock, job: place})
		employers = append(employers, employer{setting: state, Job: place, Name: job.CompanyName, Title: job.Title})
	}
	return employers, nil
}

// after returns the page that follows a request, or p itself if there was none.
//
// A browser forgets how far it had scrolled when it follows a form, so on the whole page any button could come to
// lie under a second tap. The result therefore has one setting, and no button but the opposite of the one that was
// tapped, which the style sheet puts in the other half of the screen.
func (p page) after(done request) page {
	result := page{Done: done.action, Barred: p.Barred}
	only := func(s setting) *setting {
		if s.On == done.action.Undoes() {
			s.Form = ""
		}
		return &s
	}
	switch done.action {
	case unsubscribe, resubscribe:
		result.Mail = only(*p.Mail)
	case oneADay, oneAWeek, everyMail:
		result.Frequency = p.Frequency.after(done.action)
	case pause, resume:
		result.Pause = p.Pause.after(done.action)
	case block, unblock:
		for _, e := range p.Employers {
			if e.Job == done.job {
				e.setting = only(*e.setting)
				result.Employers = append(result.Employers, e)
			}
		}
	default:
		return p
	}
	return result
}
