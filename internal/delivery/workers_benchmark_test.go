package delivery

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
)

// BenchmarkSecondWorker sends a slot through a slow relay with one sender and with two, each on 32 connections.
// It reports the median of three ratios.
func BenchmarkSecondWorker(b *testing.B) {
	timeWith := func(senders int) time.Duration {
		w := newWorld(b, 3, *domainMails, nil)
		w.opts.Connections, w.opts.DomainConnections = 32, 32
		slow := always(relaytest.EndOfData, relaytest.Action{Delay: *relayLatency})
		w.serve(relaytest.Options{CountOnly: true, Script: slow})
		key, began := w.morning(), time.Now()
		var waits []func() Report
		for n := range senders {
			waits = append(waits, w.start(w.ctx, Order{Slot: key, Claim: fmt.Sprint("sender ", n)}))
		}
		for _, wait := range waits {
			wait()
		}
		took := time.Since(began)
		w.wantEnd(key, allSent(*domainMails))
		b.Logf("%d senders: %.0f mails a second", senders, float64(*domainMails)/took.Seconds())
		return took
	}
	var ratios [3]float64
	for i := range ratios {
		ratios[i] = timeWith(1).Seconds() / timeWith(2).Seconds()
	}
	slices.Sort(ratios[:])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratios[1], "two-x-one")
}
