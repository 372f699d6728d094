package delivery

import (
	"context"
	"flag"
	"fmt"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

var (
	domainMails  = flag.Int("mails", 20_000, "mails in the slot of a benchmark")
	relayLatency = flag.Duration("latency", 20*time.Millisecond, "how long its relay takes over each mail")
)

// BenchmarkTroubledDomain times the mail to all other domains while the largest, with 40% of the slot, is healthy,
// stalls, or defers everything. The next two have 20% and 10%, and fifty share the rest.
func BenchmarkTroubledDomain(b *testing.B) {
	others := func(trouble relaytest.Action) time.Duration {
		w := newWorld(b, 3, *domainMails, nil)
		w.opts.Connections, w.opts.RetryDelay = 32, 5*time.Second
		taken := make(chan struct{}, *domainMails)
		act := func(step relaytest.Step, recipient string) relaytest.Action {
			largest := scout.Domain(recipient) == "mail.example"
			switch {
			case step == relaytest.Rcpt && largest:
				return trouble
			case step != relaytest.EndOfData:
				return relaytest.Action{}
			case !largest:
				taken <- struct{}{}
			}
			return relaytest.Action{Delay: *relayLatency}
		}
		w.serve(relaytest.Options{CountOnly: true, Script: act})
		rest := 0
		for i := range w.candidates {
			if share := i % 10; share >= 4 {
				domain := []string{"second", "second", "third"}[min(share-4, 2)]
				if rest++; share >= 7 {
					domain = fmt.Sprint("small", i/10%50)
				}
				w.candidates[i].Email = fmt.Sprintf("c%d@%s.example", i, domain)
			}
		}
		key := w.morning()
		ctx, cancel := context.WithCancel(w.ctx)
		began, wait := time.Now(), w.start(ctx, Order{Slot: key, Claim: "benchmark"})
		for range rest {
			<-taken
		}
		took := time.Since(began)
		cancel()
		w.server.Close()
		wait()
		return took
	}
	healthy := others(relaytest.Action{})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(healthy.Seconds(), "undisturbed-s")
	b.ReportMetric(others(relaytest.Action{Hang: true}).Seconds()/healthy.Seconds(), "stalling-x")
	b.ReportMetric(others(relaytest.Action{Reply: "451 4.7.0 Later"}).Seconds()/healthy.Seconds(), "deferring-x")
}
