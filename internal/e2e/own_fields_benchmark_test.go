package e2e

import (
	"slices"
	"testing"

	"scoutmail/internal/synthetic"
)

// BenchmarkOwnFields times the same market with no own fields and with 20, on a first run and on some next days.
// A shared host's speed drifts, so the two take turns, and the median of the next days' ratios counts.
func BenchmarkOwnFields(b *testing.B) {
	options := synthetic.Options{Seed: 1, Jobs: *benchJobs, Candidates: *benchCandidates, Today: now()}
	plain, plainMarket := newSite(b), synthetic.New(options)
	options.OwnFields = 20
	own, ownMarket := newSite(b), synthetic.New(options)
	plain.loadMarket(plainMarket)
	own.loadMarket(ownMarket)
	ratio := func(name string) float64 {
		without := plain.timeMatch(name + ", without")
		return own.timeMatch(name+", with").took.Seconds() / without.took.Seconds()
	}

	b.ReportMetric(ratio("first run"), "first-x-without")
	b.ReportMetric(float64(own.currentRun().Pairs)/float64(plain.currentRun().Pairs), "pairs-x-without")
	own.sampleAgreesWithOracle(ownMarket)
	var ratios [nextDays]float64
	for day := range ratios {
		plain.change(plainMarket, day, changedEvery)
		own.change(ownMarket, day, changedEvery)
		ratios[day] = ratio("next day")
	}
	slices.Sort(ratios[:])
	b.ReportMetric(ratios[nextDays/2], "next-day-x-without")
	b.ReportMetric(0, "ns/op")
}
