package console

import (
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"scoutmail/internal/words"
)

const (
	pagePolicy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; " +
		"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// maxRequestBytes bounds a form, and a URL's query.
	maxRequestBytes = 16 << 10

	// Attempts at the password share one limit, since a client's address says little behind a proxy.
	guessEvery = 2 * time.Second
	guessBurst = 10
)

// guard sets the headers of every answer, and turns away what no operator's browser would send.
func (c *Console) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", pagePolicy)
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		l := c.languages[words.Preferred(r.Header.Get("Accept-Language"))]
		// Any other name may be a stranger's that was made to resolve to this server.
		if host := hostOf(r); host != "localhost" && net.ParseIP(host) == nil && !c.isOwnHost(r) {
			http.Error(w, l.t("error.wrong_host"), http.StatusMisdirectedRequest)
			return
		}
		if len(r.URL.RawQuery) > maxRequestBytes {
			http.Error(w, l.t("error.long_url"), http.StatusRequestURITooLong)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
		next.ServeHTTP(w, r)
	})
}

func hostOf(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }

func (c *Console) isOwnHost(r *http.Request) bool {
	return strings.EqualFold(hostOf(r), c.URL.Hostname())
}

func (c *Console) setCookie(v *visit, name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.URL.Scheme == "https" && c.isOwnHost(v.Request),
	})
}

// operatorOf returns who is signed in, or "".
func (c *Console) operatorOf(r *http.Request) string {
	cookie, err := r.Cookie(c.Keys.cookieName())
	if err != nil {
		return ""
	}
	return c.Keys.session.bearer(cookie.Value, time.Now())
}

type loginView struct {
	HasPassword bool
	Problem     string
}

func (c *Console) loginPage(v *visit, status int, problem string) *page {
	view := loginView{HasPassword: c.Keys.password != nil, Problem: problem}
	return &page{template: "login", Title: v.t("login.title"), status: status, Body: view}
}

func (c *Console) signIn(v *visit, name string) *page {
	c.setCookie(v, c.Keys.cookieName(), c.Keys.session.issue(name, time.Now().Add(sessionLife)), sessionLife)
	return &page{redirect: "/"}
}

func (c *Console) loginByLink(v *visit) (*page, error) {
	token := v.Form.Get("token")
	switch name := c.Keys.link.bearer(token, time.Now()); {
	case name != "":
		return c.signIn(v, name), nil
	case v.operator != "":
		return &page{redirect: "/"}, nil
	case token != "":
		return c.loginPage(v, http.StatusUnauthorized, v.t("login.bad_link")), nil
	}
	return c.loginPage(v, http.StatusOK, ""), nil
}

func (c *Console) loginByPassword(v *visit) (*page, error) {
	switch name := strings.TrimSpace(v.PostForm.Get("name")); {
	case !c.guesses.Allow():
		return c.loginPage(v, http.StatusTooManyRequests, v.t("login.too_many")), nil
	case name == "" || len(name) > MaxName || !utf8.ValidString(name):
		return c.loginPage(v, http.StatusBadRequest, v.t("login.no_name")), nil
	case !c.Keys.isPassword(v.PostForm.Get("password")):
		return c.loginPage(v, http.StatusUnauthorized, v.t("login.bad_password")), nil
	default:
		return c.signIn(v, name), nil
	}
}

func (c *Console) logout(v *visit) (*page, error) {
	c.setCookie(v, c.Keys.cookieName(), "", -time.Second)
	return &page{redirect: "/login"}, nil
}
