package console

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/forecast"
	"scoutmail/internal/health"
	"scoutmail/internal/scout"
	"scoutmail/internal/testbed"
)

const secret = "a-secret-that-is-only-for-these-tests"

func TestMain(m *testing.M) { testbed.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newConsole has no store, so it serves only those who bring no cookie or link.
func newConsole(t *testing.T, password string) *Console {
	keys, err := NewKeys(secret, password)
	must(t, err)
	c, err := New(Options{
		Keys: keys, URL: &url.URL{Scheme: "https", Host: "console.example"}, Log: slog.New(slog.DiscardHandler),
		PasswordRole: scout.Support,
		Health:       health.NewMonitor(nil),
		Forecasts:    forecast.Reader{Calendar: scout.Calendar{Zone: time.UTC}},
	})
	must(t, err)
	return c
}

// home is where newConsole is, and local is the same console through a tunnel.
const home, local = "https://console.example", "http://127.0.0.1:8080"

// client is a browser that reaches a console with no network between them.
type client struct {
	t *testing.T
	*http.Client
	// console answers, and a test may replace it as a load balancer would.
	console *Console
}

func newClient(t *testing.T, c *Console) *client {
	jar, err := cookiejar.New(nil)
	must(t, err)
	b := &client{t: t, console: c}
	b.Client = &http.Client{Jar: jar, Transport: b}
	return b
}

// RoundTrip leaves requests for other hosts, such as a provider's, to the network.
func (b *client) RoundTrip(r *http.Request) (*http.Response, error) {
	if origin := r.URL.Scheme + "://" + r.URL.Host; origin != local && r.URL.Hostname() == "127.0.0.1" {
		return http.DefaultTransport.RoundTrip(r)
	}
	served := httptest.NewRequestWithContext(r.Context(), r.Method, r.URL.String(), r.Body)
	served.Header = r.Header
	recorder := httptest.NewRecorder()
	b.console.Handler().ServeHTTP(recorder, served)
	reply := recorder.Result()
	reply.Request = r
	return reply, nil
}

// answer is what a client is shown, after any redirect.
type answer struct {
	status    int
	url, html string
	header    http.Header
}

// ask takes the names of headers, each followed by its value.
func (b *client) ask(method, target, form string, headers ...string) answer {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, target, strings.NewReader(form))
	must(b.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	reply, err := b.Do(request)
	must(b.t, err)
	defer reply.Body.Close()
	html, err := io.ReadAll(reply.Body)
	must(b.t, err)
	return answer{reply.StatusCode, reply.Request.URL.String(), string(html), reply.Header}
}

func (b *client) get(target string) answer {
	b.t.Helper()
	return b.ask(http.MethodGet, target, "")
}

// linkTo returns a link as `scoutmail login` prints it.
func linkTo(c *Console, origin, name string, role scout.Access) string {
	at, _ := url.Parse(origin) // It is one of the constants.
	return c.Keys.Link(at, scout.Account{Name: name, Role: role}, time.Now())
}
