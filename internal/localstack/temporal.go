package localstack

import (
	"context"
	"net/http"
)

var temporalSettings = []string{
	"frontend.enableServerVersionCheck=false",
	// Partitions spread load over hosts. On one host they only make tasks wait where nobody polls.
	"matching.numTaskqueueReadPartitions=1",
	"matching.numTaskqueueWritePartitions=1",
	// The server has a single history shard, whose 20 reads a second would delay each step of every workflow.
	"history.transferProcessorMaxPollRPS=200",
}

func prepareTemporal(_ context.Context, at site) (command, error) {
	args := []string{
		"server", "start-dev",
		"--db-filename=temporal.db",
		"--sqlite-pragma=journal_mode=WAL",
		"--ip=" + loopback,
		"--port=" + at.port(temporalPort),
		"--ui-port=" + at.port(temporalUIPort),
		"--http-port=" + at.port(temporalHTTPPort),
		"--metrics-port=" + at.port(temporalMetricsPort),
	}
	if at.Volatile {
		args = append(args, "--sqlite-pragma=synchronous=OFF")
	}
	for _, setting := range temporalSettings {
		args = append(args, "--dynamic-config-value="+setting)
	}
	return at.command("temporal", args...), nil
}

// temporalReady proves that the server can write by setting the default namespace's retention to 30 days. start-dev
// has no flag for that, and would forget a run after one day.
func temporalReady(ctx context.Context, at site) error {
	if _, err := fetch(ctx, http.MethodGet, at.url(temporalUIPort), ""); err != nil {
		return err
	}
	_, err := fetch(ctx, http.MethodPost, at.url(temporalHTTPPort)+"/api/v1/namespaces/default/update",
		`{"config": {"workflowExecutionRetentionTtl": "2592000s"}}`)
	return err
}
