package digest

import (
	htmltemplate "html/template"
	"io"
	"strings"
	"sync/atomic"
	"text/template"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Running templates is most of a mail's cost, and most of what they write is the same in many mails. So a layout
// calls sharedJob and sharedReason, which run the templates "shared-job" and "reason" once, and then repeat the result.

// sharedParts bounds each kind of thing that is kept from one mail to the next.
const sharedParts = 10_000

// layout is one of a mail's two bodies.
type layout int

const (
	plainText layout = iota
	webPage
)

// rendered holds a part of a mail in each layout, once it has been rendered.
type rendered [2]atomic.Pointer[string]

// reasonKey is a reason in a form that can be compared.
type reasonKey struct {
	kind         reasonKind
	labels, wish string
	pay          int64
	years        float64
}

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](sharedParts) // Only a size below 1 is an error.
	return cache
}

// addSharing gives the layouts their two functions.
func (l *language) addSharing() {
	l.text.Funcs(template.FuncMap{
		"sharedJob":    func(job *jobView) (string, error) { return l.sharedJob(plainText, job) },
		"sharedReason": func(r *reason) (string, error) { return l.sharedReason(plainText, r) },
	})
	// html/template has escaped these already.
	l.html.Funcs(htmltemplate.FuncMap{
		"sharedJob": func(job *jobView) (htmltemplate.HTML, error) {
			part, err := l.sharedJob(webPage, job)
			return htmltemplate.HTML(part), err
		},
		"sharedReason": func(r *reason) (htmltemplate.HTML, error) {
			part, err := l.sharedReason(webPage, r)
			return htmltemplate.HTML(part), err
		},
	})
}

func (l *language) sharedJob(in layout, job *jobView) (string, error) {
	// The template sees only the card, so nothing about one reader can be kept for the next.
	part, err := once(&job.rendered[in], func(w io.Writer) error { return l.execute(in, w, "shared-job", &job.card) })
	if err == nil {
		return part, nil
	}
	// A platform's own phrase may use what differs by reader, such as the link.
	var own strings.Builder
	err = l.execute(in, &own, "shared-job", job)
	return own.String(), err
}

func (l *language) sharedReason(in layout, r *reason) (string, error) {
	key := reasonKey{kind: r.Kind, labels: strings.Join(r.Labels, "\n"), wish: r.Wish, pay: r.Pay, years: r.Years}
	parts, found := l.reasons.Get(key)
	if !found {
		parts = new(rendered)
		l.reasons.Add(key, parts)
	}
	return once(&parts[in], func(w io.Writer) error { return l.execute(in, w, "reason", r) })
}

// once returns the kept text, which it first writes if there is none.
func once(kept *atomic.Pointer[string], write func(io.Writer) error) (string, error) {
	if text := kept.Load(); text != nil {
		return *text, nil
	}
	var text strings.Builder
	if err := write(&text); err != nil {
		return "", err
	}
	// The builder's spare room is not kept.
	kept.Store(new(strings.Clone(text.String())))
	return text.String(), nil
}

func (l *language) execute(in layout, w io.Writer, name string, data any) error {
	if in == webPage {
		return l.html.ExecuteTemplate(w, name, data)
	}
	return l.text.ExecuteTemplate(w, name, data)
}
