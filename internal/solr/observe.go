package solr

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"

	"scoutmail/internal/tracing"
)

// Probe sends the cheapest possible query to one replica of the collection.
func (c *Client) Probe(ctx context.Context) error {
	// Each node gets its share of the time, so that one that hangs is taken out and another answers.
	timeout := queryTimeout
	if deadline, limited := ctx.Deadline(); limited {
		timeout = time.Until(deadline) / time.Duration(len(c.nodes.nodes))
	}
	return c.query(ctx, request{
		params:  url.Values{"q": {"*:*"}, "rows": {"0"}, "distrib": {"false"}},
		timeout: timeout,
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
		otelhttp.WithSpanNameFormatter(func(_ string, r *http.Request) string {
			return "Solr " + path.Base(r.URL.Path)
		}))
}
