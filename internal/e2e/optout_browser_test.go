//go:build browser

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

// area is where a button or link is, in pixels from the top left of its page.
type area struct{ Left, Right, Top, Bottom float64 }

func (b *browser) areas(selector string) []area {
	b.t.Helper()
	found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]area](fmt.Sprintf(`scrollTo(0, 0),
		[...document.querySelectorAll(%q)].map(e => e.getBoundingClientRect().toJSON())`, selector)))
	must(b.t, err)
	return found
}

// taps presses a control, and checks that on the next page nothing is under the finger.
func (b *browser) taps(selector string, anyScroll bool) {
	b.t.Helper()
	tapped := b.areas(selector)[0]
	b.clicks(selector, "")
	for _, next := range b.areas("button, a") {
		sameColumn := next.Left < tapped.Right && tapped.Left < next.Right
		sameRow := next.Top < tapped.Bottom && tapped.Top < next.Bottom
		if sameColumn && (sameRow || anyScroll) {
			b.t.Errorf("after %s at %v, a control is at %v", selector, tapped, next)
		}
	}
}

func TestASecondTapOnTheOptOutPageHitsNothing(t *testing.T) {
	s, relay := mailSite(t, 0, relaytest.Options{}, "SCOUTMAIL_JOBS_PER_MAIL=5")
	consented := time.Unix(1e9, 0)
	s.put([]scout.Job{
		{ID: "j0", CompanyID: "co0", CompanyName: "株式会社サンプル", Title: "バックエンドエンジニア"},
		{ID: "j1", CompanyID: "co1", CompanyName: strings.Repeat("Sample", 12), Title: strings.Repeat("Engineer ", 9)},
	}, []scout.Candidate{
		{ID: "ja", Email: "ja@a.example", Locale: scout.Japanese, ConsentedAt: consented},
		{ID: "en", Email: "en@a.example", Locale: scout.English, ConsentedAt: consented},
	})
	s.worker()
	s.ok("mail", "--slot", "morning")
	_, public, _ := s.serve()
	b := openBrowser(t)
	for _, sent := range relay.Messages() {
		language := sent.To[:2]
		b.do(chromedp.Navigate(optOutLink(t, sent, public)))
		for _, action := range []string{"block&job=2", "one-a-day", "unsubscribe"} {
			for _, width := range []int64{320, 375} {
				b.do(chromedp.EmulateViewport(width, 667))
				b.taps(`form[action="?do=`+action+`"] button`, true)
				b.taps("button.undo", true)
				b.taps("nav a", false)
			}
			b.taps(`form[action="?do=`+action+`"] button`, true)
			b.looks("optout-" + language + "-" + action[:3])
			b.taps("nav a", false)
			b.looks("optout-" + language + "-all-" + action[:3])
		}
	}
	if blocks, optOuts := s.export("blocks"), s.export("optouts"); len(blocks) != 2 || len(optOuts) != 2 {
		t.Fatalf("the blocks are %v and the opt-outs %v", blocks, optOuts)
	}
}
