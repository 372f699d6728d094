package digest

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"scoutmail/internal/scout"
)

// A stand-in has those fields of a view that a frame can serve. Every field is a blank, or is the same for a renderer
// and a language, or is noted in the form's shape. A template that uses another field fails, and so gets no frame.

type mailStandIn struct {
	Locale                   scout.Locale
	Date                     time.Time
	Sender                   Sender
	Subject, Name, OptOutURL blank
	Jobs                     []part
	Others                   int
}

type jobStandIn struct {
	Link    blank
	Enquiry struct{ Contact, JobID, Link blank }
	Message []blank
	Reasons []part
	Details []struct{ Title, Value blank }

	card blank
}

type reasonStandIn struct {
	Kind   reasonKind
	Years  float64
	Labels []blank
	Wish   blank
}

// part stands for a job or a reason, of which a template may only have a function's result.
type part struct{ rendered blank }

// standInFunctions replace functionsOf. Those of the standard library that would take a blank for text are refused.
var standInFunctions = template.FuncMap{
	"jobBlock":  func(job part) blank { return job.rendered },
	"sharedJob": func(job jobStandIn) blank { return job.card },
	"reason":    func(reason part) blank { return reason.rendered },
	"join":      joinBlanks,

	"print": refuse, "printf": refuse, "println": refuse, "html": refuse, "js": refuse, "urlquery": refuse,
}

// joinBlanks refuses empty texts, since the result's being empty would then depend on the separator.
func joinBlanks(blanks []blank, separator string) (blank, error) {
	if len(blanks) == 0 {
		return nil, nil
	}
	if slices.ContainsFunc(blanks, func(b blank) bool { return b == nil }) {
		return nil, errNoFrame
	}
	return func() string {
		markers := make([]string, len(blanks))
		for i, b := range blanks {
			markers[i] = b()
		}
		return strings.Join(markers, separator)
	}, nil
}

func refuse() (string, error) { return "", errNoFrame }

func (l *layout) mailStandIn(f *form, v *view) (mailStandIn, error) {
	f.note(int(v.Date.Unix()))
	f.note(len(v.Jobs))
	s := mailStandIn{
		Locale: v.Locale, Date: v.Date, Sender: v.Sender, Others: v.Others(), Jobs: make([]part, len(v.Jobs)),
		Subject: f.add(plain, v.Subject), Name: f.add(plain, v.Name), OptOutURL: f.add(link, v.OptOutURL),
	}
	for i, job := range v.Jobs {
		block, err := l.renderJob(job)
		if err != nil {
			return s, err
		}
		s.Jobs[i].rendered = f.add(markup, block)
	}
	return s, nil
}

func (l *layout) jobStandIn(f *form, job *jobView) (jobStandIn, error) {
	f.note(len(job.Details))
	f.note(len(job.Reasons))
	card, failure := l.sharedJob(job)
	s := jobStandIn{card: f.add(markup, card), Link: f.add(link, job.Link), Reasons: make([]part, len(job.Reasons))}
	s.Enquiry.Contact, s.Enquiry.JobID = f.add(plain, job.Enquiry.Contact), f.add(plain, job.Enquiry.JobID)
	s.Enquiry.Link = f.add(link, job.Enquiry.Link)
	s.Message = f.addAll(job.Message)
	for _, d := range job.Details {
		s.Details = append(s.Details, struct{ Title, Value blank }{f.add(plain, d.Title), f.add(plain, d.Value)})
	}
	for i := range job.Reasons {
		text, err := l.renderReason(&job.Reasons[i])
		s.Reasons[i].rendered, failure = f.add(markup, text), errors.Join(failure, err)
	}
	return s, failure
}

func reasonStandInFor(f *form, r *reason) (reasonStandIn, error) {
	f.shape = append(strconv.AppendFloat(append(f.shape, r.Kind...), r.Years, 'g', -1, 64), ' ')
	return reasonStandIn{Kind: r.Kind, Years: r.Years, Labels: f.addAll(r.Labels), Wish: f.add(plain, r.Wish)}, nil
}
