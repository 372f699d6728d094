package e2e

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// BenchmarkConsole times the pages after a match and a slot. -jobs and -candidates size it.
func BenchmarkConsole(b *testing.B) {
	s := newSite(b, senderEnv(relaytest.Start(b, relaytest.Options{CountOnly: true}).URL())...)
	s.loadSynthetic()
	s.worker()
	s.ok("mail", "--slot", "morning")
	b.ReportMetric(0, "ns/op")
	s.timeConsole(b)
}

// timeConsole starts a server on a site that has sent a slot, lets it warm up, and times each page. The job is
// the one with the largest audience.
func (s *site) timeConsole(b *testing.B) {
	const visits = 9
	ctx, run, key := b.Context(), s.currentRun(), s.latestSlot().SlotKey
	sizes, err := s.store.AudienceSizes(ctx, run)
	must(b, err)
	job := url.QueryEscape(slices.MaxFunc(sizes, func(x, y store.AudienceSize) int { return cmp.Compare(x.Matched, y.Matched) }).JobID)
	slot, err := s.store.Slot(ctx, key)
	must(b, err)
	mails, err := s.store.DeliveryPage(ctx, slot, scout.Sent, 0, 1)
	must(b, err)
	candidate := url.QueryEscape(mails[0].CandidateID)

	began := time.Now()
	server, _, console := s.serve()
	defer server.kill()
	o, runPage := s.signIn(console), fmt.Sprint("/runs/", run.ID)
	o.sees(runPage, "Shortlisted pairs")
	var (
		report  strings.Builder
		slowest time.Duration
	)
	fmt.Fprintf(&report, "the console was warm after %.1f s; first, median and slowest of %d visits, in ms:", time.Since(began).Seconds(), visits)
	for _, path := range []string{
		"/", "/history", runPage, "/slots/" + key.Date.String() + "/" + key.Name, "/problems", "/audit", "/search?q=" + candidate[:1],
		"/job?id=" + job, "/candidate?id=" + candidate, "/preview?id=" + candidate, "/pair?candidate=" + candidate + "&job=" + job,
		"/do/block?company=none&candidate=" + candidate,
	} {
		times := make([]time.Duration, visits)
		for i := range times {
			began := time.Now()
			o.get(path)
			times[i] = time.Since(began)
		}
		first := times[0]
		slices.Sort(times)
		slowest = max(slowest, times[visits-1])
		fmt.Fprintf(&report, "\n%5d %5d %5d  %s", first.Milliseconds(), times[visits/2].Milliseconds(), times[visits-1].Milliseconds(), path)
	}
	// Not Log, which cuts a benchmark's output at ten lines.
	fmt.Println(&report)
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-page-ms")
	b.ReportMetric(server.peakMiB(), "serve-MiB")
}
