//go:build browser

package e2e

import (
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"scoutmail/internal/sso/ssotest"
	"scoutmail/internal/words"
)

// phone is a browser at a phone's width, which knows pages by their words in one language.
type phone struct {
	*browser
	lang words.Language
	// console is its URL.
	console string
}

func (p phone) word(key string) string {
	text, known := words.Say(p.lang, "console."+key, struct{}{})
	if !known {
		p.t.Fatalf("there is no message %s", key)
	}
	return text
}

// taps waits for the next page to have a message, and checks that the page fits.
func (p phone) taps(selector, key string) {
	p.t.Helper()
	p.clicks(selector, p.word(key))
	p.fits(fmt.Sprintf("%s-%s", key, p.lang), phoneWidth)
}

// asksFor opens a page before signing in.
func (p phone) asksFor(path string) {
	p.t.Helper()
	p.do(chromedp.Navigate(p.console + path + "&lang=" + string(p.lang)))
	p.says(p.word("staff.by_oidc"))
	p.fits("login-"+string(p.lang), phoneWidth)
}

func (p phone) offersNo(selector string) {
	p.t.Helper()
	p.holds(fmt.Sprintf("document.querySelector(%q) === null", selector))
}

func (p phone) signsOut() {
	p.t.Helper()
	p.clicks(".account button", p.word("login.by_link"))
}

// serveByName puts a console behind a proxy, under a name that makes the provider another site to the browser.
func (s *site) serveByName(flags ...string) string {
	proxy := httptest.NewUnstartedServer(nil)
	named := "http://" + strings.Replace(proxy.Listener.Addr().String(), "127.0.0.1", "console.localhost", 1)
	_, _, console := s.serve(append(flags, "--console-url", named)...)
	target, err := url.Parse(console)
	must(s.t, err)
	proxy.Config.Handler = httputil.NewSingleHostReverseProxy(target)
	proxy.Start()
	s.t.Cleanup(proxy.Close)
	return named
}

func TestEachRoleOnAPhoneInABrowser(t *testing.T) {
	relay, _ := fullMailbox()
	s, _ := mailSite(t, 4, relay)
	s.worker()
	s.ok("mail", "--slot", "morning")
	provider := ssotest.Start(t)
	console := s.serveByName("--oidc-issuer", provider.URL, "--oidc-client-id", ssotest.ClientID,
		"--oidc-client-secret", ssotest.ClientSecret, "--oidc-accounts", "@example.com=viewer,ops@example.com=operator")
	b := openBrowser(t)
	for i, lang := range words.Languages {
		p, candidate := phone{b, lang, console}, fmt.Sprint("c", i+1)
		provider.Answers(ssotest.Verified("sales@example.com"))
		p.readsAsViewer()
		p.actsAsSupport(candidate, s.ok("login", "--by", "desk", "--role", "support", "--console-url", console))
		provider.Answers(ssotest.Verified("ops@example.com"))
		p.ordersAsOperator(candidate)
	}
}

func (p phone) readsAsViewer() {
	const forbidden = "a[href^='/do/'], a[href^='/candidate'], a[href='/audit'], a[href='/refusals']"
	p.asksFor("/job?id=j1")
	p.taps("a.main", "job.audience")
	p.offersNo(forbidden)
	p.taps("[name=try]", "draft.why_safe")
	p.taps("nav a[href='/results']", "results.show")
	p.taps("nav a[href='/problems']", "problems.unsent")
	p.offersNo(forbidden)
	p.taps("a[href^='/slots']", "slot.reply_hidden")
	p.offersNo(forbidden)
	p.do(chromedp.Navigate(p.console + "/candidate?id=c1"))
	p.says(p.word("staff.forbidden"))
	p.fits("forbidden-"+string(p.lang), phoneWidth)
	p.signsOut()
}

func (p phone) actsAsSupport(candidate, link string) {
	p.asksFor("/search?q=" + candidate + "@")
	p.do(chromedp.Navigate(strings.TrimSpace(link)))
	p.fits("link-"+string(p.lang), phoneWidth)
	p.taps("button.main", "search.candidates")
	p.taps("a[href^='/candidate']", "pacing.next")
	p.taps("a[href^='/do/optout']", "action.optout_ask")
	p.taps("button.irreversible", "action.optout_done")
	p.taps("nav a[href='/refusals']", "optout.unsubscribe")
	p.says(candidate + "@")
	p.clicks("nav a[href='/problems']", "Mailbox full")
	p.offersNo("a[href^='/do/']")
	p.signsOut()
	p.do(chromedp.Navigate(strings.TrimSpace(link)))
	p.says(p.word("staff.used_link"))
}

func (p phone) ordersAsOperator(candidate string) {
	p.asksFor("/problems?")
	p.taps("a.main", "problems.unsent")
	p.taps("a[href^='/do/redrive']", "action.redrive_effect")
	p.taps("button.main", "action.redrive_done")
	p.taps("nav a[href='/audit']", "log.caption")
	p.says("ops@example.com")
	p.do(chromedp.SendKeys("[name=person]", candidate))
	p.clicks(".filters button", "desk")
	p.holds("!document.querySelector('table').innerText.includes('ops@example.com')")
	p.taps("a[href='/sessions']", "staff.sessions")
	p.signsOut()
}
