package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// view is what templates see. All imported text in it is one clean line. docs/message.md lists its fields.
type view struct {
	Locale    scout.Locale
	Subject   string
	Name      string
	Date      time.Time
	Jobs      []*jobView
	Sender    Sender
	OptOutURL string
	ownFields
}

// Others is the number of jobs after the first.
func (v *view) Others() int { return len(v.Jobs) - 1 }

// jobView is a job's card, and what differs by reader.
type jobView struct {
	*card
	Link string
	// Enquiry is set if there is no Link.
	Enquiry enquiry
	// Message has the lines of the recruiter's message.
	Message []string
	Reasons []reason
	// Details are the job's own fields that the candidate cares about.
	Details []detail
}

func (r *Renderer) view(l *language, m *Mail) (*view, error) {
	c, catalogue := &m.Candidate, cmp.Or(m.Catalogue, scout.BuiltIn)
	v := &view{
		Locale: l.locale, Name: oneLine(c.Name), Date: m.Date.Start(time.UTC),
		Sender: r.sender, OptOutURL: m.OptOutURL, ownFields: fieldsOf(catalogue.Candidates, c, l.locale),
	}
	who := newReader(catalogue, c, r.readTitle(c.Title))
	for i := range m.Offers {
		offer := &m.Offers[i]
		job, card := &offer.Job, r.card(l, catalogue, offer)
		link, err := r.links.link(offer, card.url)
		if err != nil {
			return nil, fmt.Errorf("job link: %w", err)
		}
		found := reasons(catalogue, who, job, card.work, l.locale)
		v.Jobs = append(v.Jobs, &jobView{
			card:    card,
			Link:    link,
			Message: card.message.lines(v.Name),
			Reasons: r.withWishes(found, job, l.locale),
			Details: details(catalogue, c, job, l.locale),
		})
		if link == "" {
			v.Jobs[i].Enquiry = r.sender.enquiry(job)
		}
	}
	return v, nil
}

// readTitle remembers titles, since many records have the same.
func (r *Renderer) readTitle(text string) match.Title {
	title, found := r.titles.Get(text)
	if !found {
		title = match.ReadTitle(text)
		r.titles.Add(text, title)
	}
	return title
}

// oneLine turns line breaks and control characters into spaces, and drops the marks that reverse text.
func oneLine(text string) string {
	if isOneLine(text) {
		return text
	}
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

// isOneLine quickly tells most of the texts that oneLine would leave as they are.
func isOneLine(text string) bool {
	last := ' '
	for _, r := range text {
		isPlain := r > ' ' && r <= '~' || r > '\u3000' && r < utf8.RuneError
		if !isPlain && (r != ' ' || last == ' ') {
			return false
		}
		last = r
	}
	return last != ' '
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
