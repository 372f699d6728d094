package tracing

import (
	"net/url"
	"testing"
)

func TestTracingIsOffUnlessAskedFor(t *testing.T) {
	for variables, want := range map[string]bool{
		"":                                     false,
		"OTEL_SERVICE_NAME=x":                  false,
		"OTEL_TRACES_EXPORTER=otlp":            true,
		"OTEL_EXPORTER_OTLP_ENDPOINT=x":        true,
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=x": true,
		"OTEL_EXPORTER_OTLP_ENDPOINT=x&OTEL_TRACES_EXPORTER=none": false,
		"OTEL_EXPORTER_OTLP_ENDPOINT=x&OTEL_SDK_DISABLED=TRUE":    false,
	} {
		if values, err := url.ParseQuery(variables); err != nil || asked(values.Get) != want {
			t.Errorf("with %q, want %t (%v)", variables, want, err)
		}
	}
}
