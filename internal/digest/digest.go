// Package digest turns a candidate and their jobs into one complete, signed mail. It does no I/O.
package digest

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-msgauth/dkim"
	lru "github.com/hashicorp/golang-lru/v2"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// Sender is who the mail is from. Anti-spam laws require all of it in every mail.
type Sender struct {
	Name          string
	Email         string
	PostalAddress string
	// Contact is where questions and complaints go: an address, a phone number or a URL.
	Contact string
}

// Options configure a Renderer. Only Sender is required.
type Options struct {
	Sender Sender
	// Templates overrides any of mail.txt, mail.html, ja.tmpl and en.tmpl.
	Templates fs.FS
	DKIM      DKIM
	Headers   Headers
	// JobLink builds each job's link from {{.JobID}}, {{.URL}} and {{.ScoutID}}, all percent-encoded.
	// One that starts with "{{.URL}}?" adds its parameters to the job's own URL. Empty means the job's URL.
	JobLink string
	// Currency is that of all pay.
	Currency scout.Currency
}

// JobVersion tells the versions of jobs apart.
type JobVersion struct {
	// Slot is the tag of the slot that mails it, since a restored database uses revisions again.
	Slot     string
	Num      scout.JobNum
	Revision int64
}

// Offer is one job in a mail.
type Offer struct {
	Job scout.Job
	// Version, if given, lets all mails with this version of the job share the work of rendering it.
	Version JobVersion
	// ScoutID is the stable id of this pair of job and candidate.
	ScoutID string
	// Redirect, if set, returns the link to show in place of the job's own, to which it leads.
	Redirect func(destination string) string
}

// Mail is everything that differs between mails.
type Mail struct {
	Candidate scout.Candidate
	// Catalogue gives the titles of fields and the names of labels. Nil means the built-in one.
	Catalogue *scout.Catalogue
	// Date is the slot's date, shown in the mail.
	Date scout.Date
	// Slot is the slot's name, for Feedback-ID.
	Slot string
	// Time is the Date header, in its own zone.
	Time time.Time
	// MessageID has the form left@right, with or without angle brackets.
	MessageID string
	// OptOutURL takes both a person's GET and RFC 8058's one-click POST.
	OptOutURL string
	Offers    []Offer
}

// Content is what a person sees of a mail.
type Content struct {
	Subject, Text, HTML string
}

// Renderer makes mails. It is safe for concurrent use.
type Renderer struct {
	sender Sender
	// from is the From header.
	from              string
	japanese, english *language
	links             linker
	currency          scout.Currency
	signing           *dkim.SignOptions
	fixedFields       []headerField
	feedbackID        string
	titles            *lru.Cache[string, match.Title]
}

// New checks the options, and tries the templates on sample mails so that a broken one fails before any slot.
func New(opts Options) (r *Renderer, err error) {
	r = &Renderer{currency: opts.Currency, feedbackID: opts.Headers.FeedbackID, sender: Sender{
		Name:          oneLine(opts.Sender.Name),
		Email:         strings.TrimSpace(opts.Sender.Email),
		PostalAddress: oneLine(opts.Sender.PostalAddress),
		Contact:       oneLine(opts.Sender.Contact),
	}}
	r.titles = newCache[string, match.Title](sharedParts)
	if err := r.sender.check(); err != nil {
		return nil, err
	}
	r.from = mailbox(r.sender.Name, r.sender.Email)
	if r.fixedFields, err = opts.Headers.fixedFields(); err != nil {
		return nil, err
	}
	if r.signing, err = opts.DKIM.signOptions(signedNames(r.fixedFields)); err != nil {
		return nil, fmt.Errorf("DKIM: %w", err)
	}
	if r.links, err = newLinker(opts.JobLink); err != nil {
		return nil, fmt.Errorf("job link: %w", err)
	}
	if err := r.loadTemplates(opts.Templates); err != nil {
		return nil, fmt.Errorf("mail templates: %w", err)
	}
	return r, nil
}

func (s Sender) check() error {
	var missing []string
	for _, field := range [][2]string{
		{"name", s.Name}, {"email", s.Email}, {"postal address", s.PostalAddress}, {"contact", s.Contact},
	} {
		if field[1] == "" {
			missing = append(missing, field[0])
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("every mail must identify its sender: set the sender's %s", strings.Join(missing, ", "))
	}
	if err := scout.CheckEmail(s.Email); err != nil {
		return fmt.Errorf("the sender's email: %w", err)
	}
	return nil
}

// Sender returns the sender. Its Email is the envelope's too, unless there is a bounce address.
func (r *Renderer) Sender() Sender { return r.sender }

// Preview returns a mail's subject and bodies. It needs neither Time nor MessageID.
func (r *Renderer) Preview(m Mail) (Content, error) {
	var b bodies
	if err := r.write(&m, &b); err != nil {
		return Content{}, err
	}
	return b.content(), nil
}

func (r *Renderer) write(m *Mail, into *bodies) error {
	if len(m.Offers) == 0 {
		return errors.New("the mail has no jobs")
	}
	if m.OptOutURL = webURL(m.OptOutURL); m.OptOutURL == "" || len(m.OptOutURL) > maxHeaderWord {
		return fmt.Errorf("the opt-out link must be an http or https URL of at most %d bytes", maxHeaderWord)
	}
	l := r.japanese
	if m.Candidate.Locale == scout.English {
		l = r.english
	}
	v, err := r.view(l, m)
	if err != nil {
		return err
	}
	return l.render(v, into)
}

var spareBodies = sync.Pool{New: func() any { return new(bodies) }}

// Render returns the complete message, signed if there is a DKIM key.
func (r *Renderer) Render(m Mail) ([]byte, error) { return r.RenderOver(nil, m) }

// RenderOver is Render, but may use the memory of an earlier message.
func (r *Renderer) RenderOver(earlier []byte, m Mail) ([]byte, error) {
	b, _ := spareBodies.Get().(*bodies)
	defer spareBodies.Put(b)
	if err := r.write(&m, b); err != nil {
		return nil, err
	}
	message, err := r.compose(earlier[:0], &m, b)
	if err != nil || r.signing == nil {
		return message, err
	}
	return sign(message, r.signing)
}
