package e2e

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// timeReading times explain, and each page of a server that has warmed up, on a site that has sent a slot. The
// job is the one with the largest audience.
func (s *site) timeReading(b *testing.B) {
	ctx, run, key := b.Context(), s.currentRun(), s.latestSlot().SlotKey
	sizes, err := s.store.Runs.AudienceSizes(ctx, run)
	must(b, err)
	bySize := func(x, y runs.AudienceSize) int { return cmp.Compare(x.Matched, y.Matched) }
	jobID := slices.MaxFunc(sizes, bySize).JobID
	slot, err := s.store.Ledger.Slot(ctx, key)
	must(b, err)
	mails, err := s.store.Ledger.DeliveryPage(ctx, slot, scout.Sent, 0, 1)
	must(b, err)
	job, candidate := url.QueryEscape(jobID), url.QueryEscape(mails[0].CandidateID)
	for unit, args := range map[string][]string{
		"explain-pair-ms": {mails[0].CandidateID, jobID},
		"explain-job-ms":  {"--job", jobID},
	} {
		began := time.Now()
		s.ok(append([]string{"explain"}, args...)...)
		b.ReportMetric(float64(time.Since(began).Milliseconds()), unit)
	}

	began := time.Now()
	server, _, console := s.serve()
	defer server.kill()
	o, runPage := s.signIn(console), fmt.Sprint("/runs/", run.ID)
	o.sees(runPage, "Shortlisted pairs")
	fmt.Printf("the console was warm after %.1f s\n", time.Since(began).Seconds())
	o.timePages(b,
		"/", "/history", runPage, "/slots/"+key.Date.String()+"/"+key.Name, "/problems", "/audit",
		"/search?q="+candidate[:1], "/search?q=nobody@nowhere.example", "/refusals", "/imports", "/job?id="+job,
		"/candidate?id="+candidate, "/preview?id="+candidate,
		"/pair?candidate="+candidate+"&job="+job,
		"/do/block?company=none&candidate="+candidate,
	)
	b.ReportMetric(server.peakMiB(), "serve-MiB")
}

// timePages visits each page several times, and reports the slowest visit.
func (o *operator) timePages(b *testing.B, paths ...string) {
	const visits = 9
	var (
		report  strings.Builder
		slowest time.Duration
	)
	fmt.Fprintf(&report, "first, median and slowest of %d visits, in ms:", visits)
	for _, path := range paths {
		times := make([]time.Duration, visits)
		for i := range times {
			began := time.Now()
			o.get(path)
			times[i] = time.Since(began)
		}
		first := times[0]
		slices.Sort(times)
		slowest = max(slowest, times[visits-1])
		fmt.Fprintf(&report, "\n%5d %5d %5d  %s",
			first.Milliseconds(), times[visits/2].Milliseconds(), times[visits-1].Milliseconds(), path)
	}
	// Not Log, which cuts a benchmark's output at ten lines.
	fmt.Println(&report)
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-page-ms")
}
