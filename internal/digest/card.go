package digest

import (
	"cmp"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

const maxSummaryRunes = 120

// card is what every reader of one language sees of a job. It never changes, so their mails share it.
type card struct {
	Employer, Title, Summary string
	Places                   []string
	Pay                      payView
	// PayMin and PayMax are for a year, and 0 if they are not given.
	PayMin, PayMax int64
	ownFields

	work    match.Title
	message recruiterMessage
	// url is the job's own, or "" if that is not safe to link to.
	url      string
	rendered rendered
}

// cardKey has all that a card depends on. The employer's name may come from the company, and not from the job.
type cardKey struct {
	version   JobVersion
	employer  string
	catalogue *scout.Catalogue
}

func (r *Renderer) card(l *language, catalogue *scout.Catalogue, offer *Offer) *card {
	job, key := &offer.Job, cardKey{offer.Version, offer.Job.CompanyName, catalogue}
	if c, found := l.cards.Get(key); found {
		return c
	}
	period := cmp.Or(job.SalaryPeriod, scout.PerYear)
	c := &card{
		Employer: oneLine(job.CompanyName),
		Title:    oneLine(job.Title),
		Summary:  clip(oneLine(clip(job.Description, 4*maxSummaryRunes)), maxSummaryRunes),
		Places:   lines(catalogue.Labels("locations").PlaceNames(job.Locations, l.locale)),
		Pay: payView{
			From:   r.money(period.Of(job.SalaryMin.Or(0)), l.locale),
			To:     r.money(period.Of(job.SalaryMax.Or(0)), l.locale),
			Period: period,
		},
		PayMin:    job.SalaryMin.Or(0),
		PayMax:    job.SalaryMax.Or(0),
		ownFields: fieldsOf(catalogue.Jobs, new(*job), l.locale),
		work:      r.readTitle(job.Title),
		message:   readMessage(job.Message),
		url:       webURL(job.URL),
	}
	if offer.Version != (JobVersion{}) {
		l.cards.Add(key, c)
	}
	return c
}
