package console

import (
	"cmp"
	"crypto/rand"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sessions"
)

const (
	// Attempts at the password share one limit, since a client's address says little behind a proxy.
	guessEvery = 2 * time.Second
	guessBurst = 10
	// passwordMark follows a name that was typed beside the password, so that nobody can pass for a real account.
	passwordMark = " (shared password)"
	// maxNextBytes keeps the page to return to small enough for a cookie.
	maxNextBytes = 1200
)

type loginView struct {
	Problem string
	// Next is the page to return to.
	Next        string
	HasPassword bool
	// OIDC leads to the provider, if there is one.
	OIDC string
}

func (c *Console) loginPage(v *visit, status int, problem string) *page {
	view := loginView{Problem: problem, Next: c.next(v), HasPassword: c.Keys.password != nil}
	if c.OIDC != nil {
		// The provider returns to the console's own URL, so the cookie of the attempt must be set under that name.
		view.OIDC = c.URL.String() + oidcPath + "?next=" + url.QueryEscape(view.Next)
	}
	return &page{template: "login", Title: v.t("login.title"), status: status, Body: view}
}

// askToSignIn takes the place of a page. A link from `scoutmail login` knows nothing of that page, so a cookie
// remembers it.
func (c *Console) askToSignIn(v *visit) *page {
	v.Form.Set("next", v.URL.RequestURI())
	// A browser also asks for things by itself, such as an icon or the news of a live page.
	if isPage := cmp.Or(v.Header.Get("Sec-Fetch-Dest"), "document") == "document"; isPage && v.Pattern != "/" {
		c.setCookie(v, c.nextCookie(), url.QueryEscape(c.next(v)), linkLife)
	}
	return c.loginPage(v, http.StatusUnauthorized, "")
}

func (c *Console) nextCookie() string { return c.Keys.cookieName() + "-next" }

// next returns the page to show after signing in.
func (c *Console) next(v *visit) string {
	remembered, _ := url.QueryUnescape(v.cookie(c.nextCookie())) // A damaged one reads as "".
	return ownPage(cmp.Or(v.Form.Get("next"), remembered))
}

// ownPage returns a path and query of this console, or "/" for anything that could lead elsewhere. Browsers read
// "//" and "/\" as the start of another host.
func ownPage(target string) string {
	parsed, err := url.Parse(target)
	if err != nil || len(target) > maxNextBytes || !strings.HasPrefix(target, "/") || parsed.Host != "" {
		return "/"
	}
	// Returning to the login would go round in a circle.
	cleaned := path.Clean(parsed.Path)
	if strings.HasPrefix(cleaned, "/login") {
		return "/"
	}
	// String escapes a backslash.
	return (&url.URL{Path: cleaned, RawQuery: parsed.RawQuery}).String()
}

// login serves the page, a link, and the forms on both.
func (c *Console) login(v *visit) (*page, error) {
	switch {
	case v.Form.Has("token"):
		return c.loginByLink(v, v.Form.Get("token"))
	case v.Method == http.MethodPost:
		return c.loginByPassword(v)
	case v.operator != "":
		return &page{redirect: c.next(v)}, nil
	}
	return c.loginPage(v, http.StatusOK, ""), nil
}

type linkView struct {
	Who         scout.Account
	Token, Next string
}

func (c *Console) loginByLink(v *visit, token string) (*page, error) {
	link := c.Keys.link.read(token, v.now)
	if link == nil {
		return c.refuseLink(v, v.t("login.bad_link")), nil
	}
	switch used, err := c.Store.Sessions.LinkUsed(v.Context(), link.ID); {
	case err != nil:
		return nil, err
	case used:
		return c.refuseLink(v, v.t("staff.used_link")), nil
	case v.mayBeAutomatic():
		return &page{template: "link", Title: v.t("login.title"), Body: linkView{link.Who, token, c.next(v)}}, nil
	}
	return c.giveCookie(v, sessionCookie{Secret: rand.Text(), Who: link.Who, Link: token}, c.next(v))
}

// refuseLink lets someone who is signed in go on, since they may just have opened their own link again.
func (c *Console) refuseLink(v *visit, problem string) *page {
	if v.operator != "" {
		return &page{redirect: c.next(v)}
	}
	return c.loginPage(v, http.StatusUnauthorized, problem)
}

// mayBeAutomatic reports a request that no person may have meant: a browser's prefetch, or the visit of a mail or chat
// service that scans links. Such a service cannot reach loopback.
func (v *visit) mayBeAutomatic() bool {
	host := hostOf(v.Request)
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	prefetch := v.Header.Get("Sec-Purpose") != "" || v.Header.Get("Purpose") != ""
	return v.Method != http.MethodPost && (prefetch || !local)
}

func (c *Console) loginByPassword(v *visit) (*page, error) {
	name := strings.TrimSpace(v.PostForm.Get("name"))
	who := scout.Account{Name: name + passwordMark, Role: c.PasswordRole}
	switch {
	case !c.guesses.Allow():
		return c.loginPage(v, http.StatusTooManyRequests, v.t("login.too_many")), nil
	case name == "" || len(who.Name) > scout.MaxAccountName:
		return c.loginPage(v, http.StatusBadRequest, v.t("login.no_name")), nil
	case !c.Keys.isPassword(v.PostForm.Get("password")):
		return c.loginPage(v, http.StatusUnauthorized, v.t("login.bad_password")), nil
	}
	return c.signIn(v, who, sessions.ByPassword, c.next(v))
}
