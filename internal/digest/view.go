package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"scoutmail/internal/scout"
)

const maxSummaryRunes = 120

// view is what templates see. All imported text in it is one clean line. docs/message.md lists its fields.
type view struct {
	Locale    scout.Locale
	Subject   string
	Name      string
	Date      time.Time
	Jobs      []jobView
	Sender    Sender
	OptOutURL string
	// Fields has the candidate's own fields and labels, by name.
	Fields map[string]string
}

// Others is the number of jobs after the first.
func (v *view) Others() int { return len(v.Jobs) - 1 }

type jobView struct {
	Employer, Title, Summary, Link string
	Places                         []string
	// Message has the lines of the recruiter's message.
	Message []string
	Pay     payView
	// PayMin and PayMax are for a year, and 0 if they are not given.
	PayMin, PayMax int64
	Reasons        []reason
	// Fields has the job's own fields and labels by name, and Details those that the candidate cares about.
	Fields  map[string]string
	Details []detail
	// Enquiry is set if there is no Link.
	Enquiry enquiry
}

func (r *Renderer) view(m *Mail) (*view, error) {
	v := &view{
		Locale: scout.Japanese, Name: oneLine(m.Candidate.Name), Date: m.Date.Start(time.UTC),
		Sender: r.sender, OptOutURL: m.OptOutURL,
	}
	if m.Candidate.Locale == scout.English {
		v.Locale = scout.English
	}
	catalogue := cmp.Or(m.Catalogue, scout.BuiltIn)
	v.Fields = fieldTexts(catalogue.Candidates, &m.Candidate, v.Locale)
	for i := range m.Offers {
		job := &m.Offers[i].Job
		link, err := r.links.link(&m.Offers[i])
		if err != nil {
			return nil, fmt.Errorf("job link: %w", err)
		}
		v.Jobs = append(v.Jobs, jobView{
			Employer: oneLine(job.CompanyName),
			Title:    oneLine(job.Title),
			Summary:  clip(oneLine(clip(job.Description, 4*maxSummaryRunes)), maxSummaryRunes),
			Link:     link,
			Places:   lines(catalogue.Labels("locations").PlaceNames(job.Locations, v.Locale)),
			Message:  messageLines(job.Message, v.Name),
			Pay:      r.pay(job, v.Locale),
			PayMin:   job.SalaryMin.Or(0),
			PayMax:   job.SalaryMax.Or(0),
			Reasons:  r.withWishes(reasons(catalogue, &m.Candidate, job, v.Locale), job, v.Locale),
			Fields:   fieldTexts(catalogue.Jobs, job, v.Locale),
			Details:  details(catalogue, &m.Candidate, job, v.Locale),
		})
		if link == "" {
			v.Jobs[i].Enquiry = r.sender.enquiry(job)
		}
	}
	return v, nil
}

// oneLine turns line breaks and control characters into spaces, and drops the marks that reverse text.
func oneLine(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r), r == '\u2028', r == '\u2029':
			return ' '
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " "))
}

func lines(labels []string) []string {
	clean := make([]string, len(labels))
	for i, label := range labels {
		clean[i] = oneLine(label)
	}
	return slices.DeleteFunc(clean, func(label string) bool { return label == "" })
}

func clip(text string, maxRunes int) string {
	for i := range text {
		if maxRunes == 0 {
			return text[:i] + "…"
		}
		maxRunes--
	}
	return text
}
