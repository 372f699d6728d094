// Package tracing exports OpenTelemetry traces when the standard variables ask for it. Until then
// nothing is wrapped, so it costs nothing.
package tracing

import (
	"context"
	"os"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

func asked(getenv func(string) string) bool {
	if strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") {
		return false
	}
	if exporter := getenv("OTEL_TRACES_EXPORTER"); exporter != "" {
		return strings.Contains(strings.ToLower(exporter), "otlp")
	}
	return getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
}

// Start turns tracing on for the process, if it is asked for, and returns a function that sends the last spans.
// onError is called when spans cannot be sent.
func Start(ctx context.Context, onError func(error)) (stop func(context.Context) error, err error) {
	if !asked(os.Getenv) {
		return func(context.Context) error { return nil }, nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(onError))
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	// The provider adds OTEL_RESOURCE_ATTRIBUTES itself; merging here lets OTEL_SERVICE_NAME win too.
	defaults := resource.NewSchemaless(attribute.String("service.name", "scoutmail"))
	service, err := resource.Merge(defaults, resource.Environment())
	if err != nil {
		return nil, err
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	otel.SetTracerProvider(provider)
	otel.SetTextMapPropagator(propagation.TraceContext{})
	return provider.Shutdown, nil
}

// On reports whether Start has turned tracing on.
func On() bool {
	_, on := otel.GetTracerProvider().(*sdk.TracerProvider)
	return on
}

// Within reports whether ctx is part of a trace. Probes and scrapes are not, and start none.
func Within(ctx context.Context) bool { return trace.SpanContextFromContext(ctx).IsValid() }
