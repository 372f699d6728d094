//go:build browser

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/sample"
	"scoutmail/internal/scout"
)

var screenshots = flag.String("screenshots", "", "folder in which the browser test saves each page that it looks at")

// browser is a tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	must(t, err)
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("accept-lang", "en"), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(deskWidth, 760)))

	var watching sync.WaitGroup
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || strings.Contains(message.Text, "Content Security Policy")) {
				t.Errorf("the browser complains: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watching.Wait()
	})
	return &browser{t, ctx}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

// holds waits until a script's expression is true. It fails now and then while a page loads.
func (b *browser) holds(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience / 3); ; time.Sleep(100 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(b.ctx, 10*time.Second)
		const loaded = "!document.left && document.readyState == 'complete' && "
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool](loaded+expression))
		if cancel(); err == nil && holds {
			return
		}
		if time.Now().After(deadline) {
			text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			b.t.Fatalf("gave up waiting until %s, on this page (%v):\n%s", expression, err, text)
		}
	}
}

func (b *browser) says(text string) {
	b.t.Helper()
	b.holds(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// clicks finds and clicks in one step, since a live page may replace an element between two. It marks the page, so
// that only the next one counts.
func (b *browser) clicks(selector, thenSays string) {
	b.t.Helper()
	const click = "(e => e !== null && (document.left = true) && setTimeout(() => e.click()) > 0)"
	b.holds(fmt.Sprintf("%s(document.querySelector(%q))", click, selector))
	b.says(thenSays)
}

const phoneWidth, deskWidth = 375, 1200

// looks checks that the page fits a phone and a desk.
func (b *browser) looks(name string) {
	b.t.Helper()
	b.fits(name, phoneWidth)
	b.fits(name, deskWidth)
}

// fits checks that the page fits a window, and leaves the window at that width.
func (b *browser) fits(name string, width int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 760))
	spill, err := chromedp.Run(b.ctx, chromedp.Evaluate[int]("document.documentElement.scrollWidth - innerWidth"))
	if must(b.t, err); spill > 0 {
		b.t.Errorf("%s is %d pixels wider than a window of %d", name, spill, width)
	}
	if *screenshots != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		must(b.t, err)
		file := filepath.Join(*screenshots, fmt.Sprintf("%s-%d.png", name, width))
		must(b.t, os.WriteFile(file, picture, 0o644))
	}
}

func TestTheConsoleInABrowser(t *testing.T) {
	var recipients atomic.Int32
	gate := make(chan struct{})
	relay := relaytest.Start(t, relaytest.Options{Script: func(step relaytest.Step, _ string) relaytest.Action {
		if step != relaytest.Rcpt {
			return relaytest.Action{}
		}
		switch n := recipients.Add(1); {
		case n > 600:
			return relaytest.Action{Wait: gate}
		case n%200 == 50:
			return relaytest.Action{Reply: "552 5.2.2 Mailbox full"}
		}
		return relaytest.Action{}
	}})
	s := newSite(t, append(senderEnv(relay.URL()),
		"SCOUTMAIL_TEST_RELAY=smtp://another.example", "SCOUTMAIL_SMTP_TIMEOUT=5m",
		"SCOUTMAIL_CONSOLE_PASSWORD=a sample password",
		"SCOUTMAIL_TEMPORAL_UI=https://temporal.example", "SCOUTMAIL_CHUNK_JOBS=40")...)
	s.worker()
	server, _, console := s.serve()
	b := openBrowser(t)
	b.do(chromedp.Navigate(console), chromedp.SendKeys("[name=name]", "ops"),
		chromedp.SendKeys("[name=password]", "a sample password"))
	b.looks("login")
	b.clicks("button.main", "No match has run yet")
	b.looks("empty")

	// The demo's market. Today shows each step by itself, and leaves alone what is being typed.
	b.do(chromedp.SendKeys("[name=q]", "backend"))
	market := sample.New(300, 1000, time.Now())
	must(t, market.Load(t.Context(), s.store))
	s.fails(1, "real people", "mail", "--slot", "morning")
	b.says("The morning slot is held")
	b.holds("document.activeElement.value == 'backend'")
	b.looks("held")
	b.clicks("a[href^='/do/release']", "Release this slot?")
	b.looks("confirm")
	b.clicks("button.main", "The slot is released")
	b.clicks("nav a", "Forecast")
	b.looks("sending")
	eventually(t, "the relay stalls", func() bool { return recipients.Load() > 600 })
	b.clicks("a[href^='/do/pause']", "Pause this slot?")
	b.clicks("button.main", "The slot is paused")
	close(gate)
	b.clicks("a[href^='/do/resume']", "Resume this slot?")
	b.clicks("button.main", "Finished")
	b.clicks("a[href$='state=failed'].key", "Mailbox full")
	b.looks("slot")
	b.clicks("nav a[href='/problems']", "Dead letters")
	b.looks("problems")
	b.says("Mailbox full")
	b.clicks("a[href^='/do/redrive']", "of these mails again?")
	b.clicks("button.main", "The mail is pending again")
	b.clicks("nav a", "Mail has gone today")
	b.looks("today")
	b.clicks("a[href='/runs/1']", "Job exposure in mail")
	b.looks("run")

	b.do(chromedp.SendKeys("[name=q]", market.Job(0).ID+"\r"))
	b.says("Finds any part")
	b.looks("search")
	b.clicks("a[href^='/job']", "What each condition removes")
	b.looks("job")
	b.clicks("a[href^='/candidate']", "Delivery history")
	// The preview has loaded with the session, and the page cannot reach into it.
	b.holds("performance.getEntriesByType('resource').some(r => r.name.includes('/preview'))")
	b.holds("document.querySelector('iframe').contentDocument === null")
	b.looks("candidate")
	b.clicks("a[href^='/pair']", "Rules")
	b.looks("pair")
	b.clicks("nav a[href='/history']", "Matches")
	b.looks("history")
	b.clicks("nav a[href='/audit']", "Redrove")
	b.looks("audit")

	b.clicks("a[lang=ja]", "操作記録")
	for name, path := range map[string]string{
		"run":       "/runs/1",
		"job":       "/job?id=" + market.Job(1).ID,
		"candidate": "/candidate?id=" + market.Candidate(1).ID,
	} {
		b.do(chromedp.Navigate(console + path))
		b.looks(name + "-ja")
	}
	today := scout.DateOf(time.Now(), time.UTC)
	_, err := s.store.Runs.Freeze(t.Context(), "doomed", today, s.currentRun().Settings, "")
	must(t, err)
	b.clicks("nav a", "マッチングを中止")
	b.looks("running-ja")
	// Today goes on renewing itself while a link has the focus and text is selected.
	b.holds("!document.querySelector('main h2 a').focus() && !getSelection().selectAllChildren(document.body)")
	must(t, s.store.Runs.Abandon(t.Context(), "doomed", scout.RunFailed, "Solr did not answer"))
	b.says("直近のマッチングが失敗しました")
	b.holds("document.activeElement.matches('main h2 a') && !getSelection().isCollapsed")
	server.kill()
	b.says("コンソールが応答しない")
	b.looks("failed-ja")
}

func TestPastMailInABrowser(t *testing.T) {
	s, morning := mailThenChangeFeed(t)
	s.fails(3, "", "import", "optouts", s.write("optouts.csv",
		"email,at\nsomeone.with.a.long.address@a-long-domain.example,some day\nother@d9.example,2020-01-01\n"))
	s.ok("rollout", "allowlist", "@d3.example")
	_, _, console := s.serve()
	b := openBrowser(t)
	b.do(chromedp.Navigate(signInLink.FindString(s.ok("login", "--by", "ops", "--console-url", console))))
	looksAt := func(pages map[string]string) {
		for name, path := range pages {
			for _, language := range []string{"en", "ja"} {
				b.do(chromedp.Navigate(console + path + "&lang=" + language))
				b.looks(name + "-" + language)
			}
		}
	}
	looksAt(map[string]string{
		"holds":             "/problems?",
		"barred":            "/candidate?id=c0",
		"removed-candidate": "/candidate?id=c1",
		"removed-job":       "/job?id=j1",
		"earlier-address":   "/search?q=c2@d2.example",
		"pair-slots":        "/pair?candidate=c0&job=j2&date=" + morning.Date.String(),
		"not-found":         "/job?id=none",
	})
	s.ok("shadow", "start")
	s.ok("mail", "--slot", "morning")
	looksAt(map[string]string{"trial-history": "/history?", "trial-run": "/runs/" + s.currentRunID() + "?"})
}

func TestACancelledSlotInABrowser(t *testing.T) {
	s, _ := mailSite(t, 4, relaytest.Options{})
	s.worker()
	key := s.cancelHeldSlot()
	_, _, console := s.serve()
	b := openBrowser(t)
	b.do(chromedp.Navigate(signInLink.FindString(s.ok("login", "--by", "ops", "--console-url", console))))
	for language, warning := range map[string]string{"en": "held again", "ja": "再び保留"} {
		b.do(chromedp.Navigate(fmt.Sprintf("%s/slots/%s/morning?lang=%s", console, key.Date, language)))
		b.looks("cancelled-" + language)
		b.clicks("h2 a[href*='state=cancelled']", warning)
		b.looks("redrive-held-" + language)
	}
}
