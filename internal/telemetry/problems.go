package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"scoutmail/internal/health"
)

var problem = gauge("problem", "1 while this cause of trouble holds.", "part", "cause")

// Problems is a Prometheus collector of a process's diagnosis.
type Problems struct{ Monitor *health.Monitor }

// Describe names the one metric.
func (Problems) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- problem }

// Collect gives every cause, as 0 if it does not hold.
func (p Problems) Collect(metrics chan<- prometheus.Metric) {
	diagnosis := p.Monitor.Latest()
	for _, cause := range health.Causes {
		sink(metrics).flag(problem, diagnosis.Has(cause.Code), string(cause.Part), string(cause.Code))
	}
}
