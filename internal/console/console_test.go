package console

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"scoutmail/internal/outlook"
	"scoutmail/internal/scout"
)

const secret = "a-secret-that-is-only-for-these-tests"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newConsole has no store, so it serves only what comes before signing in.
func newConsole(t *testing.T, password string) *Console {
	keys, err := NewKeys(secret, password)
	must(t, err)
	c, err := New(Options{
		Keys: keys, URL: &url.URL{Scheme: "https", Host: "console.example"}, Log: slog.New(slog.DiscardHandler),
		Outlook: outlook.Reader{Calendar: scout.Calendar{Zone: time.UTC}},
	})
	must(t, err)
	return c
}

func TestBothLanguagesHaveEveryWord(t *testing.T) {
	languages, verb := newConsole(t, "").languages, regexp.MustCompile(`%[^a-z%]*[a-z%]`)
	verbs := func(l *language) map[string]string {
		all := map[string]string{}
		for section, words := range l.words {
			for key, format := range words {
				all[section+"_"+key] = strings.Join(verb.FindAllString(format, -1), "")
			}
		}
		return all
	}
	english, japanese := verbs(languages[scout.English]), verbs(languages[scout.Japanese])
	for _, key := range slices.Concat(slices.Collect(maps.Keys(english)), slices.Collect(maps.Keys(japanese))) {
		en, inEnglish := english[key]
		if ja, inJapanese := japanese[key]; !inEnglish || !inJapanese || en != ja {
			t.Errorf("%s is missing from a language, or takes %q in one and %q in the other", key, en, ja)
		}
	}

	var used []string
	for name := range actions {
		used = append(used, "action."+name, "action."+name+".ask", "action."+name+".effect", "action."+name+".done")
	}
	sections := strings.Join(slices.Collect(maps.Keys(languages[scout.English].words)), "|")
	literal, folder := regexp.MustCompile(`"((?:`+sections+`)\.[a-z_.-]*[a-z])"`), os.DirFS(".")
	for _, pattern := range []string{"*.go", "templates/*.html", "templates/pages/*.html"} {
		names, err := fs.Glob(folder, pattern)
		must(t, err)
		for _, name := range names {
			source, err := fs.ReadFile(folder, name)
			must(t, err)
			for _, found := range literal.FindAllSubmatch(source, -1) {
				used = append(used, string(found[1]))
			}
		}
	}
	for _, key := range used {
		if _, known := english[strings.ReplaceAll(key, ".", "_")]; !known {
			t.Errorf("%s is used, and has no words", key)
		}
	}
	if len(used) < 200 {
		t.Errorf("only %d uses of words were found", len(used))
	}
}

func TestStoredReasonsAreTranslated(t *testing.T) {
	languages := newConsole(t, "").languages
	for _, c := range [][2]string{
		{"2026-05-03 is a blackout date", "2026-05-03 は配信休止日です"},
		{"any of $1, Go", "$1, Go のいずれか"},
		{"RCPT TO: 552 Mailbox full", "RCPT TO: 552 Mailbox full"},
	} {
		if en, ja := languages[scout.English].reason(c[0]), languages[scout.Japanese].reason(c[0]); en != c[0] || ja != c[1] {
			t.Errorf("%q shows as %q and %q", c[0], en, ja)
		}
	}
	for header, want := range map[string]scout.Locale{"ja,en-US;q=0.9": "ja", "en-GB,ja;q=0.5": "en", "fr": "en", "": "en"} {
		if got := preferredLocale(header); got != want {
			t.Errorf("%q gives %s", header, got)
		}
	}
}

func TestATokenServesOnePurposeUntilItExpires(t *testing.T) {
	keys, now := newConsole(t, "").Keys, time.Now()
	token := keys.link.issue("運用", now.Add(linkLife))
	if name := newConsole(t, "a password, set later").Keys.link.bearer(token, now); name != "運用" {
		t.Errorf("another server reads %q", name)
	}
	stranger, err := NewKeys(secret+"!", "")
	must(t, err)
	for what, name := range map[string]string{
		"an expired link":            keys.link.bearer(token, now.Add(linkLife)),
		"a link used as a session":   keys.session.bearer(token, now),
		"another secret's link":      stranger.link.bearer(token, now),
		"an old password's sessions": newConsole(t, "a new password").Keys.session.bearer(keys.session.issue("a", now.Add(time.Hour)), now),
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
		if header := c.reply.Header(); c.reply.Code != c.status || header.Get("Set-Cookie") != "" || header.Get("Cache-Control") != "no-store" ||
			!strings.Contains(header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s gets %d, with %v", what, c.reply.Code, header)
		}
	}

	wantSession := func(reply *httptest.ResponseRecorder) {
		t.Helper()
		cookie, err := http.ParseSetCookie(reply.Header().Get("Set-Cookie"))
		must(t, err)
		if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode || c.Keys.session.bearer(cookie.Value, time.Now()) != "ops" {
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

func TestASlowCountNeverHoldsAPageUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			m       memo[string, int]
			loads   int
			failure error
		)
		get := func() (int, error) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			value, err := m.get(ctx, "key", time.Minute, func(context.Context) (int, error) {
				time.Sleep(time.Second)
				loads++
				return loads, failure
			})
			if value == nil {
				return 0, err
			}
			return *value, err
		}
		for i, step := range []struct {
			after   time.Duration
			failure error
			want    int
			fails   bool
		}{
			{0, nil, 0, false}, {0, nil, 0, false}, {time.Second, nil, 1, false}, {time.Minute, nil, 1, false}, {time.Second, nil, 2, false},
			{time.Minute, errors.New("down"), 2, false}, {time.Second, nil, 0, true}, {retryAfter, nil, 0, true}, {time.Second, nil, 4, false},
		} {
			time.Sleep(step.after)
			synctest.Wait()
			failure = step.failure
			if got, err := get(); got != step.want || (err != nil) != step.fails {
				t.Errorf("step %d gets %d, %v", i, got, err)
			}
		}
	})
}

func TestTheDayInOneSentence(t *testing.T) {
	v, now := &visit{language: newConsole(t, "").languages[scout.English]}, time.Now()
	slot := func(s scout.Slot, tally scout.Tally, finish time.Time) *todayView {
		s.Name = "morning"
		return &todayView{Slots: []*slotCard{{Slot: &s, Tally: &tally, Finish: finish, Deadline: now.Add(time.Hour)}}}
	}
	run := func(r scout.Run, f *outlook.Forecast) *todayView {
		return &todayView{Run: &runCard{Run: &r, Outlook: outlook.Outlook{Forecast: f}}}
	}
	sending, finished := scout.Slot{State: scout.SlotSending}, scout.Slot{State: scout.SlotFinished, EndedAt: now}
	for _, c := range []struct {
		view    *todayView
		workers int
		tone    tone
		says    string
	}{
		{&todayView{}, 1, idle, "No match has run"},
		{run(scout.Run{State: scout.RunPublished}, nil), 1, idle, "No mail has gone"},
		{run(scout.Run{State: scout.RunFailed}, nil), 1, bad, "failed"},
		{run(scout.Run{}, &outlook.Forecast{Finish: now}), 1, busy, "on time"},
		{run(scout.Run{}, &outlook.Forecast{Slot: "morning", Misses: true}), 1, bad, "not be ready for the morning"},
		{slot(sending, scout.Tally{Sent: 5}, now), 1, busy, "on time"},
		{slot(sending, scout.Tally{Sent: 5}, now), 0, bad, "No worker"},
		{slot(sending, scout.Tally{Sent: 5}, now.Add(2*time.Hour)), 1, bad, "will not finish"},
		{slot(scout.Slot{Brake: scout.HeldFirst}, scout.Tally{}, time.Time{}), 1, warn, "is held"},
		{slot(finished, scout.Tally{Sent: 5}, time.Time{}), 1, good, "1,200 sent"},
		{slot(finished, scout.Tally{Sent: 5, Unknown: 2}, time.Time{}), 1, warn, "2 unknown"},
		{&todayView{Upcoming: []upcomingSlot{{Name: "evening", missed: true}}}, 1, bad, "has not started"},
	} {
		first := v.notices(c.view, &Pulse{Workers: c.workers}, nil, 1200*len(c.view.Slots))[0]
		if first.Tone != c.tone || !strings.Contains(first.Text, c.says) {
			t.Errorf("got %+v, want %s and %q", first, c.tone, c.says)
		}
	}
}
