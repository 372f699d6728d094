package telemetry

import (
	"slices"
	"time"

	"scoutmail/internal/scout"
)

// startGrace keeps the count up from a scheduled time until the work shows in MySQL.
const startGrace = 5 * time.Minute

// Demand says how many workers there should be.
type Demand struct {
	Idle, Busy int
	// Lead is how long before each of the daily Times the count rises, since new workers are slow to come.
	Lead  time.Duration
	Times []scout.TimeOfDay
	Zone  *time.Location
}

// workers takes whether a match or a slot is under way, and whether other work waits or runs in Temporal.
func (d Demand) workers(now time.Time, working, other bool) int {
	switch {
	case working || slices.ContainsFunc(d.Times, func(at scout.TimeOfDay) bool { return d.near(now, at) }):
		return d.Busy
	case other:
		return max(d.Idle, 1)
	}
	return d.Idle
}

func (d Demand) near(now time.Time, at scout.TimeOfDay) bool {
	year, month, day := now.In(d.Zone).Date()
	return slices.ContainsFunc([]int{day - 1, day, day + 1}, func(day int) bool {
		until := time.Date(year, month, day, at.Hour, at.Minute, 0, 0, d.Zone).Sub(now)
		return -startGrace <= until && until <= d.Lead
	})
}
