package console

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestATokenServesOnePurposeUntilItExpires(t *testing.T) {
	keys, now := newConsole(t, "").Keys, time.Now()
	token := keys.link.issue("運用", now.Add(linkLife))
	if name := newConsole(t, "a password, set later").Keys.link.bearer(token, now); name != "運用" {
		t.Errorf("another server reads %q", name)
	}
	stranger, err := NewKeys(secret+"!", "")
	must(t, err)
	oldSession, newKeys := keys.session.issue("a", now.Add(time.Hour)), newConsole(t, "a new password").Keys
	for what, name := range map[string]string{
		"an expired link":            keys.link.bearer(token, now.Add(linkLife)),
		"a link used as a session":   keys.session.bearer(token, now),
		"another secret's link":      stranger.link.bearer(token, now),
		"an old password's sessions": newKeys.session.bearer(oldSession, now),
	} {
		if name != "" {
			t.Errorf("%s signs in", what)
		}
	}
	for i := range token {
		other := "A"
		if token[i] == 'A' {
			other = "B"
		}
		if keys.link.bearer(token[:i]+other+token[i+1:], now) != "" || keys.link.bearer(token[:i], now) != "" {
			t.Errorf("a token that is changed or cut at %d signs in", i)
		}
	}
}

func TestWhoGetsIn(t *testing.T) {
	const password = "a sample password"
	c := newConsole(t, password)
	ask := func(c *Console, method, target, form string, header ...string) *httptest.ResponseRecorder {
		r, w := httptest.NewRequest(method, target, strings.NewReader(form)), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		for pair := range slices.Chunk(header, 2) {
			r.Header.Set(pair[0], pair[1])
		}
		c.Handler().ServeHTTP(w, r)
		return w
	}
	const login, right = "https://console.example/login", "name=ops&password=a+sample+password"
	for what, c := range map[string]struct {
		reply  *httptest.ResponseRecorder
		status int
	}{
		"a page with no session":      {ask(c, "GET", "http://127.0.0.1:8080/candidate?id=c1", ""), 401},
		"a preview with no session":   {ask(c, "GET", "http://[::1]/preview?id=c1", ""), 401},
		"an order with no session":    {ask(c, "POST", "http://localhost/do/optout?candidate=c1", ""), 401},
		"another host's name":         {ask(c, "GET", "http://other.example/login", ""), 421},
		"a form from another site":    {ask(c, "POST", login, right, "Sec-Fetch-Site", "cross-site"), 403},
		"a form from another port":    {ask(c, "POST", login, right, "Origin", "https://console.example:8025"), 403},
		"a wrong password":            {ask(c, "POST", login, "name=ops&password=wrong"), 401},
		"no password, if none is set": {ask(newConsole(t, ""), "POST", login, "name=ops&password="), 401},
		"no name":                     {ask(c, "POST", login, "password=a+sample+password"), 400},
		"a huge form":                 {ask(c, "POST", login, right+strings.Repeat("&a=b", maxRequestBytes)), 400},
		"an expired link":             {ask(c, "GET", c.Keys.Link(c.URL, "ops", time.Now().Add(-linkLife)), ""), 401},
	} {
		header := c.reply.Header()
		guarded := header.Get("Cache-Control") == "no-store" &&
			strings.Contains(header.Get("Content-Security-Policy"), "default-src 'none'")
		if c.reply.Code != c.status || header.Get("Set-Cookie") != "" || !guarded {
			t.Errorf("%s gets %d, with %v", what, c.reply.Code, header)
		}
	}

	wantSession := func(reply *httptest.ResponseRecorder) {
		t.Helper()
		cookie, err := http.ParseSetCookie(reply.Header().Get("Set-Cookie"))
		must(t, err)
		guarded := cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode
		if !guarded || c.Keys.session.bearer(cookie.Value, time.Now()) != "ops" {
			t.Errorf("the cookie is %s", cookie)
		}
	}
	wantSession(ask(c, "POST", login, right, "Sec-Fetch-Site", "same-origin"))
	synctest.Test(t, func(t *testing.T) {
		c := newConsole(t, password)
		for range guessBurst {
			ask(c, "POST", login, "name=ops&password=wrong")
		}
		if reply := ask(c, "POST", login, right); reply.Code != http.StatusTooManyRequests {
			t.Errorf("one attempt too many gets %d", reply.Code)
		}
		if reply := ask(c, "GET", c.Keys.Link(c.URL, "ops", time.Now()), ""); reply.Code != http.StatusSeeOther {
			t.Errorf("a link then gets %d", reply.Code)
		}
	})
	wantSession(ask(c, "GET", c.Keys.Link(c.URL, "ops", time.Now()), ""))
}
