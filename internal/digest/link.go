package digest

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"text/template"

	"scoutmail/internal/scout"
)

// linker builds the link of each job.
type linker struct {
	pattern *template.Template
	// extends is set where the pattern gives only parameters, to add to the job's own URL.
	extends  bool
	needsURL bool
}

type linkFields struct{ JobID, URL, ScoutID string }

func newLinker(pattern string) (l linker, err error) {
	if pattern == "" || pattern == "{{.URL}}" {
		return l, nil
	}
	l.needsURL = strings.Contains(pattern, ".URL")
	pattern, l.extends = strings.CutPrefix(pattern, "{{.URL}}?")
	if l.pattern, err = template.New("link").Parse(pattern); err != nil {
		return l, err
	}
	link, err := l.link(&Offer{Job: scout.Job{ID: "1"}, ScoutID: "1"}, "https://example.com/1")
	if err == nil && link == "" {
		err = errors.New("it must start with http://, https:// or {{.URL}}? and give a well-formed URL")
	}
	return l, err
}

// CountLinks returns how many of the offers are shown with a link.
func (r *Renderer) CountLinks(offers []Offer) (links int) {
	for i := range offers {
		// Render reports any error.
		if destination, _ := r.links.destination(&offers[i], webURL(offers[i].Job.URL)); destination != "" {
			links++
		}
	}
	return links
}

// link returns "" where there is nothing safe to link to. own is the job's URL, as webURL returns it.
func (l linker) link(offer *Offer, own string) (string, error) {
	destination, err := l.destination(offer, own)
	if destination == "" || offer.Redirect == nil {
		return destination, err
	}
	return offer.Redirect(destination), nil
}

func (l linker) destination(offer *Offer, own string) (string, error) {
	if l.pattern == nil || l.needsURL && own == "" {
		return own, nil
	}
	var built strings.Builder
	fields := linkFields{escape(offer.Job.ID), escape(own), escape(offer.ScoutID)}
	if err := l.pattern.Execute(&built, fields); err != nil {
		return "", err
	}
	if !l.extends {
		return webURL(built.String()), nil
	}
	page, fragment, hasFragment := strings.Cut(own, "#")
	if strings.Contains(page, "?") {
		page += "&" + built.String()
	} else {
		page += "?" + built.String()
	}
	if hasFragment {
		page += "#" + fragment
	}
	return webURL(page), nil
}

// escape is right in both a path and a query.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// webURL returns an absolute http or https URL in printable ASCII, and "" for anything else.
// A user name is refused because it can pass one host off as another.
func webURL(raw string) string {
	raw = strings.TrimSpace(raw)
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return ""
	}
	var safe strings.Builder
	safe.Grow(len(raw))
	for _, b := range []byte(raw) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 {
			fmt.Fprintf(&safe, "%%%02X", b)
		} else {
			safe.WriteByte(b)
		}
	}
	return safe.String()
}
