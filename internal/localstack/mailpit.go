package localstack

import (
	"context"
	"net/http"
)

func prepareMailpit(_ context.Context, at site) (command, error) {
	return at.command("mailpit",
		"--database=mailpit.db",
		"--listen="+at.addr(mailpitUIPort),
		"--smtp="+at.addr(smtpPort),
		"--max=10000",
		"--smtp-disable-rdns",
		"--disable-version-check",
		"--quiet",
	), nil
}

func mailpitReady(ctx context.Context, at site) error {
	if _, err := fetch(ctx, http.MethodGet, at.url(mailpitUIPort)+"/readyz", ""); err != nil {
		return err
	}
	return awaitGreeting(ctx, at.addr(smtpPort))
}
