package solr

import (
	"context"
	"net/http"
	"net/url"
	"path"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"

	"scoutmail/internal/tracing"
)

// Probe asks the collection the cheapest question there is, of one replica.
func (c *Client) Probe(ctx context.Context) error {
	return c.do(ctx, request{
		path:    "/" + c.collection + "/select",
		params:  url.Values{"q": {"*:*"}, "rows": {"0"}, "distrib": {"false"}},
		timeout: queryTimeout,
		read:    acknowledged,
	})
}

// traced gives each request of a trace a span. Keywords and resumes travel in bodies, which spans leave out.
func traced(transport http.RoundTripper) http.RoundTripper {
	if !tracing.On() {
		return transport
	}
	return otelhttp.NewTransport(transport,
		otelhttp.WithFilter(func(r *http.Request) bool { return tracing.Within(r.Context()) }),
		otelhttp.WithSpanNameFormatter(func(_ string, r *http.Request) string { return "Solr " + path.Base(r.URL.Path) }))
}
