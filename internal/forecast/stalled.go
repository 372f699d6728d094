package forecast

import "time"

// Stalled returns the report as it should be shown while an outage keeps a running run from moving. The steps so
// far then say nothing of when it will finish, or of what holds it up. A warning that it will be late stays.
func (r Report) Stalled() Report {
	if r.Forecast == nil {
		return r
	}
	forecast := *r.Forecast
	if !forecast.Misses {
		forecast.Finish = time.Time{}
	}
	return Report{Forecast: &forecast}
}
