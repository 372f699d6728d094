package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/scout"
)

const (
	password     = "a sample password"
	passwordForm = "name=ops&password=a+sample+password"
)

func TestATokenServesOnePurposeUntilItExpires(t *testing.T) {
	keys, now := newConsole(t, "").Keys, time.Now()
	given := link{"id", scout.Account{Name: "運用", Role: scout.Viewer}}
	token := keys.link.issue(given, now.Add(linkLife))
	later := newConsole(t, "a password, set later").Keys
	assert.Equal(t, &given, later.link.read(token, now), "another server")

	stranger, err := NewKeys(secret+"!", "")
	must(t, err)
	assert.Nil(t, keys.link.read(token, now.Add(linkLife)), "an expired link")
	assert.Nil(t, keys.session.read(token, now), "a link used as a session")
	assert.Nil(t, stranger.link.read(token, now), "another secret's link")
	assert.Nil(t, later.session.read(keys.session.issue(sessionCookie{}, now.Add(time.Hour)), now), "an old password")
	for i := range token {
		other := "A"
		if token[i] == 'A' {
			other = "B"
		}
		if keys.link.read(token[:i]+other+token[i+1:], now) != nil || keys.link.read(token[:i], now) != nil {
			t.Errorf("a token that is changed or cut at %d signs in", i)
		}
	}
}

func TestWhoIsTurnedAway(t *testing.T) {
	c := newConsole(t, password)
	b, noPassword := newClient(t, c), newClient(t, newConsole(t, ""))
	const login = home + "/login"
	expired := c.Keys.Link(c.URL, scout.Account{Name: "ops", Role: scout.Operator}, time.Now().Add(-linkLife))
	for what, want := range map[string]struct {
		answer answer
		status int
	}{
		"a page with no session":      {b.get(local + "/candidate?id=c1"), 401},
		"a preview with no session":   {b.get("http://[::1]/preview?id=c1"), 401},
		"an order with no session":    {b.ask("POST", "http://localhost/do/optout?candidate=c1", ""), 401},
		"another host's name":         {b.get("http://other.example/login"), 421},
		"a form from another site":    {b.ask("POST", login, passwordForm, "Sec-Fetch-Site", "cross-site"), 403},
		"a form from another port":    {b.ask("POST", login, passwordForm, "Origin", home+":8025"), 403},
		"a wrong password":            {b.ask("POST", login, "name=ops&password=wrong"), 401},
		"no password, if none is set": {noPassword.ask("POST", login, "name=ops&password="), 401},
		"no name":                     {b.ask("POST", login, "password=a+sample+password"), 400},
		"a huge form":                 {b.ask("POST", login, passwordForm+strings.Repeat("&", maxRequestBytes)), 400},
		"an expired link":             {b.get(expired), 401},
		"a provider, if none is set":  {b.get(home + oidcPath), 404},
	} {
		header := want.answer.header
		assert.Equal(t, want.status, want.answer.status, what)
		assert.NotContains(t, strings.Join(header.Values("Set-Cookie"), "\n"), c.Keys.cookieName()+"=", what)
		assert.Equal(t, "no-store", header.Get("Cache-Control"), what)
		assert.Contains(t, header.Get("Content-Security-Policy"), "default-src 'none'", what)
	}

	synctest.Test(t, func(t *testing.T) {
		b := newClient(t, newConsole(t, password))
		for range guessBurst {
			b.ask("POST", login, "name=ops&password=wrong")
		}
		assert.Equal(t, http.StatusTooManyRequests, b.ask("POST", login, passwordForm).status)
	})
}

func TestSigningInLeadsOnlyToThisConsole(t *testing.T) {
	for _, page := range []string{"/", "/candidate?id=a%2Fb&mail=x", "/slots/2026-04-01/%E6%9C%9D?state=failed"} {
		assert.Equal(t, page, ownPage(page))
	}
	assert.Equal(t, "/", ownPage("/login?token=x"))
	assert.Equal(t, "/", ownPage("/?q="+strings.Repeat("a", maxNextBytes)))
	base, _ := url.Parse(home + "/login")
	pieces := []string{"", "/", `\`, "%2F", "%5C", ".", "..", "\t", "?", "#", "@", "https:", "other.example"}
	targets := []string{""}
	for range 4 {
		var longer []string
		for _, target := range targets {
			for _, piece := range pieces {
				longer = append(longer, target+piece)
			}
		}
		targets = longer
	}
	for _, target := range targets {
		// A browser takes a backslash for a slash.
		led, err := base.Parse(strings.ReplaceAll(ownPage(target), `\`, "/"))
		if err != nil || led.Host != base.Host || strings.HasPrefix(ownPage(target), "//") {
			t.Fatalf("%q leads to %q", target, ownPage(target))
		}
	}
}
