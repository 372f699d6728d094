package e2e

import (
	"strings"
	"testing"

	"scoutmail/internal/relay/relaytest"
)

func TestPreviewSaysWhyAMailWouldNotBeSent(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 5, relaytest.Options{})
	s.importRows("candidates", "id,email", "never,never@d0.example")
	s.importRows("candidates", "id,email,consented_at", "twin,c0@d0.example,2020-01-01")
	s.worker()
	s.ok("match")
	wantPreview := func(candidate, why string) {
		t.Helper()
		p := s.start("preview", candidate).exits(0)
		want := ""
		if why != "" {
			want = "This mail would not be sent: " + why + ".\n"
		}
		if got := p.stderr.String(); got != want {
			t.Errorf("the preview of %s says %q, want %q", candidate, got, want)
		}
		mail := p.stdout.String()
		if !strings.HasPrefix(mail, "Subject: ") || !strings.Contains(mail, "Engineer") {
			t.Errorf("the preview of %s shows:\n%s", candidate, mail)
		}
	}
	wantPreview("c0", "")
	wantPreview("twin", "the mail goes to another candidate at this address")
	s.fails(1, "would get no mail: no consent", "preview", "never")

	s.ok("support", "optout", "--candidate", "c1")
	wantPreview("c1", "opted out: unsubscribe")
	s.importRows("candidates", "id,email,consented_at", "c2,c2@d2.example,")
	wantPreview("c2", "no consent")
	s.importRows("exclusions", "candidate_id,job_id", "c3,j0", "c3,j1", "c3,j2", "c3,j3", "c3,j4")
	s.fails(1, "no mail: blocked or excluded", "preview", "c3")

	for _, limit := range []struct{ set, lift, why string }{
		{"rollout allowlist @other.example", "rollout allowlist off", "not on the allowlist"},
		{"rollout cohort 0%", "rollout cohort 100%", "outside the cohort"},
		{"rollout cap 0", "rollout cap off", "the daily cap is reached"},
		{"shadow start", "shadow stop", "shadow mode is on"},
	} {
		s.ok(strings.Fields(limit.set)...)
		wantPreview("c4", limit.why)
		s.ok(strings.Fields(limit.lift)...)
	}
	wantPreview("c4", "")
}
