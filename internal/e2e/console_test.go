package e2e

import (
	"html"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

// operator is signed in to a console.
type operator struct {
	t      testing.TB
	base   string
	client *http.Client
}

func (s *site) signIn(console string) *operator {
	return openLink(s.t, s.ok("login", "--by", "ops", "--console-url", console))
}

var signInLink = regexp.MustCompile(`(http://\S+)(/login\S+)`)

// openLink signs in by the link in what a command has printed.
func openLink(t testing.TB, printed string) *operator {
	link := signInLink.FindStringSubmatch(printed)
	if link == nil {
		t.Fatalf("there is no sign-in link in\n%s", printed)
	}
	jar, err := cookiejar.New(nil)
	must(t, err)
	o := &operator{t, link[1], &http.Client{Jar: jar}}
	o.get(link[2])
	return o
}

// ask returns a page's HTML, after any redirect.
func (o *operator) ask(status int, method, path string, form url.Values) string {
	o.t.Helper()
	request, err := http.NewRequestWithContext(o.t.Context(), method, o.base+path, strings.NewReader(form.Encode()))
	must(o.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply, err := o.client.Do(request)
	must(o.t, err)
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	must(o.t, err)
	if reply.StatusCode != status {
		o.t.Fatalf("%s %s gave %s, want %d:\n%s", method, path, reply.Status, status, page)
	}
	return string(page)
}

func (o *operator) get(path string) string {
	o.t.Helper()
	return o.ask(http.StatusOK, http.MethodGet, path, nil)
}

var markup = regexp.MustCompile(`(\s|<[^>]*>)+`)

// sees waits until a page says all of the texts, and returns its HTML.
func (o *operator) sees(path string, texts ...string) string {
	o.t.Helper()
	for deadline := time.Now().Add(patience / 3); ; time.Sleep(100 * time.Millisecond) {
		page := o.get(path)
		said := html.UnescapeString(markup.ReplaceAllString(page, " "))
		missing := slices.IndexFunc(texts, func(text string) bool { return !strings.Contains(said, text) })
		if missing < 0 {
			return page
		}
		if time.Now().After(deadline) {
			o.t.Fatalf("%s does not say %q:\n%s", path, texts[missing], said)
		}
	}
}

// orders opens the page that confirms an action, and confirms it.
func (o *operator) orders(action string) {
	o.t.Helper()
	o.sees("/do/"+action, "audit log under the name ops")
	o.ask(http.StatusOK, http.MethodPost, "/do/"+action, url.Values{"note": {"asked for"}})
}

// markedUp is imported text that would show as bold, if it were taken for HTML.
const markedUp = `<b class="imported">&'"`

var localLink = regexp.MustCompile(`(?:href|src)="(/[^"]*)`)

// pageFault finds live imported text, an opt-out link, a message that lacks a value, and a key with no message.
var pageFault = regexp.MustCompile(
	`<b class="imported">|jobs\.example/u/|&lt;no value|\b(console|reason|fields)\.[a-z]+[._][a-z]`)

// follows opens every page that links lead to, and returns how many there are.
func (o *operator) follows(language string) int {
	paths := []string{"/?lang=" + language, "/search"}
	for i := 0; i < len(paths); i++ {
		page := o.get(paths[i])
		if fault := pageFault.FindString(page); fault != "" {
			o.t.Errorf("%s has %q:\n%s", paths[i], fault, page)
		}
		for _, link := range localLink.FindAllStringSubmatch(page, -1) {
			if path, _, _ := strings.Cut(html.UnescapeString(link[1]), "#"); !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return len(paths)
}

func TestADayAtTheConsole(t *testing.T) {
	t.Parallel()
	relay, full := fullMailbox()
	s, server := mailSite(t, 4, relay,
		"SCOUTMAIL_TEST_RELAY=smtp://another.example", "SCOUTMAIL_TEMPORAL_UI=https://temporal.example")
	s.put([]scout.Job{
		{
			ID: "j/" + markedUp, CompanyID: markedUp, CompanyName: markedUp, Title: markedUp,
			Locations: []string{markedUp}, DailyQuota: scout.Some(9),
		},
		{
			ID: "senior", CompanyID: "co9", Title: "Lead",
			Scout: scout.Conditions{MinYears: scout.Some(10.0), Keywords: "-intern"},
		},
		{ID: "broken", CompanyID: "co9", Title: "Lead", Scout: scout.Conditions{Keywords: "(unclosed"}},
	}, []scout.Candidate{
		{ID: "c?" + markedUp, Email: "odd@d9.example", Name: markedUp, Title: markedUp, ConsentedAt: time.Unix(1e9, 0)},
	})
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	_, _, first := s.serve("--temporal-address", silent.Addr().String())
	_, _, second := s.serve()
	o := s.signIn(first)
	o.sees("/", "Temporal does not answer")
	// The session is good on any server.
	o.base = second
	o.sees("/", "No match has run yet", "No worker is running")
	o.follows("en")

	s.worker()
	s.fails(1, "dead", "match")
	o.sees("/", "The latest match failed")
	o.sees("/problems", "broken")
	o.sees("/runs/1", "Failed", "broken")
	s.put([]scout.Job{{ID: "broken", CompanyID: "co9", Title: "Lead", Closed: true}}, nil)
	o.orders("redrive-dead")
	o.sees("/history", "Run 2 Published")

	s.fails(1, "5 mails to real people", "mail", "--slot", "morning")
	key := s.latestSlot().SlotKey
	slot, slotPage := "?slot=morning&date="+key.Date.String(), "/slots/"+key.Date.String()+"/morning"
	today := o.sees("/", "The morning slot is held", "5 mails to real people")
	if !strings.Contains(today, "https://temporal.example/namespaces/"+s.namespace) {
		t.Error("Today has no link to Temporal")
	}
	o.sees("/do/release"+slot, "Pending 5")
	o.ask(http.StatusConflict, http.MethodPost, "/do/resume"+slot, nil)
	if server.Dials() != 0 {
		t.Fatal("the relay was reached before the release was confirmed")
	}
	o.orders("release" + slot)
	o.sees(slotPage, "Finished", "4 of 5 mails sent", "Mailbox full")
	o.sees("/problems", "morning Failed 1", "Mailbox full (1)")
	o.sees("/runs/2", "Timeline of chunks", "Eligible pairs 30", "Shortlisted 30", "Mails sent 4")
	o.sees("/job?id=senior", "0 of 5 candidates", "Years of experience Relaxing this adds most from 10 years 5 5 0")
	o.sees("/pair?candidate=c1&job=senior", "Not mailed: not eligible", "meets these keywords", "Not found")
	o.sees("/search?q=C1@D1", "c1@d1.example")
	o.sees("/search?q=%25", "Candidates Nothing found")
	sent, err := s.store.Ledger.Slot(t.Context(), key)
	must(t, err)
	messageID := "<" + sent.MessageID(2, "jobs.example") + ">"
	o.sees("/search?q="+url.QueryEscape(messageID), "c1@d1.example", "Consent then 2001-09-09")
	o.sees("/preview?id=c1", "Engineer")
	for _, language := range []string{"ja", "en"} {
		if pages := o.follows(language); pages < 60 {
			t.Errorf("links lead to only %d pages", pages)
		}
	}
	for _, path := range []string{
		"/job?id=none", "/candidate", "/runs/9", "/runs/x", "/slots/2020-01-01/morning", "/do/nothing", "/nothing",
		"/static/nothing",
	} {
		o.ask(http.StatusNotFound, http.MethodGet, path, nil)
	}
	for _, path := range []string{
		slotPage + "?state=claimed", "/job?id=%ff",
		"/do/block?candidate=c1&company=a,b", "/do/redrive" + slot + "&state=sent",
	} {
		o.ask(http.StatusBadRequest, http.MethodGet, path, nil)
	}

	full.Store(false)
	o.orders("redrive" + slot + "&state=failed")
	o.sees("/", "Mail has gone today: 5 sent")
	wantNoSecondCopy(t, server)

	who, err := s.store.Records.SubjectOf(t.Context(), "c3")
	must(t, err)
	must(t, s.store.Consent.Suppress(t.Context(), who, scout.Bounce, "import"))
	o.orders("optout?candidate=c1")
	o.orders("block?candidate=c2&company=co4")
	o.orders("unsuppress?candidate=c3")
	o.sees("/candidate?id=c1", "Gets no mail")
	o.sees("/candidate?id=c2", "Blocked co4")
	o.sees("/candidate?id=c3", "Gets mail")

	evening := scout.SlotKey{Date: key.Date, Name: "evening"}
	_, err = s.store.Ledger.OpenSlot(t.Context(), evening, time.Now().Add(time.Hour))
	must(t, err)
	o.orders("pause?slot=evening&date=" + key.Date.String())
	o.sees("/", "The evening slot is paused")
	s.ok("slot", "cancel", "--slot", "evening", "--date", key.Date.String(), "--by", "cli")
	o.sees("/history", "evening Cancelled")
	o.orders("stop-employer?company=co0")
	require.Contains(t, o.ask(http.StatusOK, http.MethodPost, "/do/stop-employer?company=co0", nil), "was so already")
	require.Contains(t, s.ok("employer", "stop", "co0"), "Nothing was changed")
	require.Contains(t, s.ok("slot", "cancel", "--slot", "evening", "--date", key.Date.String()), "Nothing was changed")
	o.sees("/job?id=j0", "Stopped", "Resume employer")
	o.sees("/", "Employers that are stopped: 1")
	_, err = s.store.Runs.Freeze(t.Context(), "ownerless", key.Date, s.currentRun().Settings, "")
	must(t, err)
	o.sees("/do/cancel-match?run=3", "Cancel this match?")
	o.ask(http.StatusConflict, http.MethodPost, "/do/cancel-match?run=2", nil)

	var log []string
	for _, row := range s.export("audit") {
		if row[2] != "look" {
			log = append(log, row[1]+" "+row[2])
		}
	}
	if want := []string{
		"ops sign-in", "ops redrive-dead", "ops release", "ops redrive", "ops optout", "ops block", "ops unsuppress",
		"ops pause", "cli cancel", "ops stop-employer",
	}; !slices.Equal(log, want) {
		t.Errorf("the audit log has %q", log)
	}
	o.sees("/audit?action=orders", "ops Blocked the company co4 for c2. Note: asked for", "Redrove 1 mail of the slot")
	o.sees("/audit?person=c1", "ops Looked at the profile of c1.")
	require.Regexp(t, `ops +operator +link`, s.ok("session", "list"))
	s.ok("session", "end", "ops")
	o.ask(http.StatusUnauthorized, http.MethodGet, "/", nil)
}
