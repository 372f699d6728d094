package console

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/health"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/sso"
	"scoutmail/internal/sso/ssotest"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/storetest"
)

// asked is a page that needs nothing but MySQL.
const asked = "/audit?text=a%26b"

// wantSignedIn checks that an answer is the page that was asked for, and whom it is shown to.
func wantSignedIn(t *testing.T, got answer, origin, account string) {
	t.Helper()
	require.Equal(t, http.StatusOK, got.status, got.html)
	assert.Equal(t, origin+asked, got.url)
	assert.Contains(t, got.html, "Signed in as "+account)
}

// signedIn returns a client that was asked to sign in, and has done so by a new link.
func signedIn(t *testing.T, c *Console, name string, role scout.Access) *client {
	t.Helper()
	b := newClient(t, c)
	require.Equal(t, http.StatusUnauthorized, b.get(local+asked).status)
	b.get(local + "/favicon.ico")
	wantSignedIn(t, b.get(linkTo(c, local, name, role)), local, name)
	return b
}

func (b *client) withCopiedCookies(c *Console) *client {
	at, _ := url.Parse(local) // It is a constant.
	other := newClient(b.t, c)
	other.Jar.SetCookies(at, b.Jar.Cookies(at))
	return other
}

func TestSessions(t *testing.T) {
	db, sql := storetest.OpenWithSQL(t)
	provider := ssotest.Start(t)
	newServer := func() *Console {
		c := newConsole(t, password)
		c.Store, c.OIDC = db, &sso.Client{
			Issuer: provider.URL, ID: ssotest.ClientID, Secret: ssotest.ClientSecret,
			Roles: sso.Roles{Accounts: map[string]scout.Access{"desk@example.com": scout.Support}},
		}
		return c
	}
	first, second := newServer(), newServer()
	statusOf := func(b *client) int { return b.get(local + asked).status }

	t.Run("a link works once, whoever races for it", func(t *testing.T) {
		link := linkTo(first, local, "racer", scout.Operator) + "&next=/audit"
		var racers sync.WaitGroup
		var winners atomic.Int32
		for _, server := range []*Console{first, second, first, second, first, second} {
			racers.Go(func() {
				if newClient(t, server).get(link).status == http.StatusOK {
					winners.Add(1)
				}
			})
		}
		racers.Wait()
		assert.EqualValues(t, 1, winners.Load())
		must(t, db.Sessions.EndAll(t.Context(), audit.Staff{Actor: "ops"}, "racer"))
		assert.Contains(t, newClient(t, second).get(link).html, "This link has been used")
	})

	t.Run("fetching a link does not use it up", func(t *testing.T) {
		link := linkTo(first, local, "reader", scout.Support) + "&next=" + url.QueryEscape(asked)
		scanner := newClient(t, first)
		scanner.Jar = nil
		scanner.get(link)
		assert.Contains(t, newClient(t, first).ask("GET", link, "", "Sec-Purpose", "prefetch").html, "It works once")
		b := newClient(t, second)
		wantSignedIn(t, b.get(link), local, "reader")
		wantSignedIn(t, b.get(link), local, "reader")
	})

	t.Run("a link that a scanner could reach waits for a button", func(t *testing.T) {
		link, b := linkTo(first, home, "remote", scout.Support), newClient(t, first)
		newClient(t, first).get(link)
		b.get(home + asked)
		form, hidden := url.Values{}, regexp.MustCompile(`name="(\w+)" value="(.*?)"`)
		for _, field := range hidden.FindAllStringSubmatch(b.get(link).html, -1) {
			form.Set(field[1], html.UnescapeString(field[2]))
		}
		wantSignedIn(t, b.ask("POST", home+"/login", form.Encode()), home, "remote")
	})

	t.Run("signing out ends a copied cookie, and no other session", func(t *testing.T) {
		b, elsewhere := signedIn(t, first, "leaver", scout.Support), signedIn(t, first, "leaver", scout.Support)
		copied := b.withCopiedCookies(second)
		require.Equal(t, http.StatusOK, statusOf(copied))
		b.ask("POST", local+"/logout", "")
		assert.Equal(t, http.StatusUnauthorized, statusOf(b))
		assert.Equal(t, http.StatusUnauthorized, statusOf(copied))
		assert.Equal(t, http.StatusOK, statusOf(elsewhere))
	})

	t.Run("an operator ends an account's sessions", func(t *testing.T) {
		lost, ops := signedIn(t, first, "lost", scout.Support), signedIn(t, second, "ops", scout.Operator)
		const order = "/do/end-sessions?account=lost"
		require.Contains(t, ops.get(local+"/sessions").html, order)
		assert.NotContains(t, ops.ask("POST", local+order, "").html, order)
		assert.Equal(t, http.StatusUnauthorized, statusOf(lost))
		assert.Equal(t, http.StatusConflict, ops.ask("POST", local+order, "").status)
		assert.Contains(t, ops.get(local+"/audit?account=ops").html, "Ended the sessions of lost.")
	})

	t.Run("the password gives its role, and no real account's name", func(t *testing.T) {
		b := newClient(t, first)
		b.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		given := b.ask("POST", home+"/login", passwordForm+"&next="+url.QueryEscape(asked))
		cookie, err := http.ParseSetCookie(given.header.Get("Set-Cookie"))
		must(t, err)
		assert.True(t, cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode, cookie)
		wantSignedIn(t, b.get(home+given.header.Get("Location")), home, "ops (shared password)")
		assert.Equal(t, http.StatusForbidden, b.get(home+"/sessions").status)
	})

	t.Run("the provider signs in only those who have a role", func(t *testing.T) {
		b := newClient(t, first)
		button := regexp.MustCompile(`href="(https:.*?)"`).FindStringSubmatch(b.get(home + asked).html)[1]
		provider.Answers(ssotest.Verified("stranger@example.com"))
		assert.Contains(t, b.get(button).html, "stranger@example.com has no role")
		provider.Answers(ssotest.Answer{Error: "access_denied"})
		assert.Equal(t, http.StatusUnauthorized, b.get(button).status)
		provider.Answers(ssotest.Answer{WrongKey: true})
		assert.Equal(t, http.StatusBadGateway, b.get(button).status)
		assert.Equal(t, http.StatusUnauthorized, b.get(home+"/audit").status)

		provider.Answers(ssotest.Verified("desk@example.com"))
		b.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
			if r.URL.Path == oidcCallbackPath {
				another := newClient(t, first)
				assert.Equal(t, http.StatusBadRequest, another.get(r.URL.String()).status)
				b.console = second
			}
			return nil
		}
		wantSignedIn(t, b.get(button), home, "desk@example.com")
	})

	t.Run("a server that has never seen a session explains an outage to it", func(t *testing.T) {
		cutOff := newServer()
		cutOff.Health = health.NewMonitor([]health.Check{failing(reason.MySQLDown)})
		go cutOff.Health.Run(t.Context())
		b := signedIn(t, first, "watcher", scout.Support).withCopiedCookies(cutOff)
		// The lock makes MySQL as silent as a frozen one.
		lock, err := sql.Connx(t.Context())
		must(t, err)
		defer lock.Close()
		_, err = lock.ExecContext(t.Context(), `LOCK TABLES console_sessions WRITE`)
		must(t, err)
		shown := b.get(local + asked)
		_, err = lock.ExecContext(t.Context(), `UNLOCK TABLES`)
		must(t, err)
		assert.Equal(t, http.StatusServiceUnavailable, shown.status)
		assert.Contains(t, shown.html, "db.internal is silent")
	})

	t.Run("sessions expire, and are then pruned", func(t *testing.T) {
		old, recent := signedIn(t, first, "old", scout.Support), signedIn(t, first, "recent", scout.Support)
		sql.MustExec(`UPDATE console_sessions SET expires_at = NOW(6) WHERE account <> 'recent'`)
		assert.Equal(t, http.StatusUnauthorized, statusOf(old))
		_, err := db.Retention.Prune(t.Context(), 20000, retention.Limits{}, func(int) {})
		must(t, err)
		var left []string
		must(t, sql.Select(&left, `SELECT account FROM console_sessions`))
		assert.Equal(t, []string{"recent"}, left)
		assert.Equal(t, http.StatusOK, statusOf(recent))
	})
}
