package digest

import (
	"bytes"
	htmltemplate "html/template"
	"io"
	"sync"
	"sync/atomic"
	"text/template"

	lru "github.com/hashicorp/golang-lru/v2"
)

// A layout calls three functions, so that mails can share most of its work. sharedJob runs the template "shared-job"
// once for each job, and then repeats the result. jobBlock and reason run "job-block" and "reason" through frames.

// sharedParts bounds the cards of a language, and the titles, that are kept from one mail to the next.
const sharedParts = 20_000

// body is one of a mail's two bodies.
type body int

const (
	plainText body = iota
	webPage
)

// rendered holds a part of a mail for each body, once it has been rendered.
type rendered [2]atomic.Pointer[string]

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // Only a size below 1 is an error.
	return cache
}

// templateSet is the templates of a layout, of either package.
type templateSet interface {
	ExecuteTemplate(w io.Writer, name string, data any) error
}

// layout writes one body in one language.
type layout struct {
	body body
	// forStandIns has the same templates as forViews, with the functions that stand-ins need.
	forViews, forStandIns   templateSet
	whole, jobBlock, reason *framed
}

func newLayout(of body, name string) *layout {
	return &layout{body: of, whole: newFramed(name), jobBlock: newFramed("job-block"), reason: newFramed("reason")}
}

// functionsOf returns a layout's own functions. M is the type of text that its templates do not escape again.
func functionsOf[M string | htmltemplate.HTML](l *layout) template.FuncMap {
	trust := func(text string, err error) (M, error) { return M(text), err }
	return template.FuncMap{
		"jobBlock":  func(job *jobView) (M, error) { return trust(l.renderJob(job)) },
		"sharedJob": func(job *jobView) (M, error) { return trust(l.sharedJob(job)) },
		"reason":    func(r *reason) (M, error) { return trust(l.renderReason(r)) },
	}
}

func (l *layout) render(out *bytes.Buffer, v *view) error {
	return run(l, l.whole, out, v, l.mailStandIn)
}

func (l *layout) renderJob(job *jobView) (string, error) {
	return written(func(out *bytes.Buffer) error { return run(l, l.jobBlock, out, job, l.jobStandIn) })
}

func (l *layout) renderReason(r *reason) (string, error) {
	return written(func(out *bytes.Buffer) error { return run(l, l.reason, out, r, reasonStandInFor) })
}

var spareBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// written returns what a function writes.
func written(write func(*bytes.Buffer) error) (string, error) {
	out, _ := spareBuffers.Get().(*bytes.Buffer)
	defer spareBuffers.Put(out)
	out.Reset()
	err := write(out)
	return out.String(), err
}

func (l *layout) sharedJob(job *jobView) (string, error) {
	kept := &job.rendered[l.body]
	if text := kept.Load(); text != nil {
		return *text, nil
	}
	// The template sees only the card, so nothing about one reader can be kept for the next.
	text, err := written(func(out *bytes.Buffer) error { return l.forViews.ExecuteTemplate(out, sharedJob, job.card) })
	if err == nil {
		kept.Store(&text)
		return text, nil
	}
	// A platform's own phrase may use what differs by reader, such as the link.
	return written(func(out *bytes.Buffer) error { return l.forViews.ExecuteTemplate(out, sharedJob, job) })
}

const sharedJob = "shared-job"
