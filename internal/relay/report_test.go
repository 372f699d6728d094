package relay

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
)

const original = "To: Taro <\"ta..ro\"@docomo.ne.jp>\nMessage-ID: <m1@example.com>\n" +
	"List-Unsubscribe:\n <https://example.com/u/t1>\n"

func returned(mediaType, fields string) string {
	return "From: postmaster@example.net\nContent-Type: multipart/report;\n boundary=b\n\n" +
		"--b\nContent-Type: text/plain; charset=iso-2022-jp\n\nSome words.\n" +
		"--b\nContent-Type: " + mediaType + "\n\n" + fields + "\n" +
		"--b\nContent-Type: text/rfc822-headers\n\n" + original + "--b--\n"
}

func dsn(recipients ...string) string {
	return returned("message/delivery-status", "Reporting-MTA: dns; example.net\n\n"+strings.Join(recipients, "\n\n"))
}

func arf(fields string) string { return returned("message/feedback-report", "Version: 1\n"+fields) }

func about(kind ReportKind) Report { return Report{kind, "m1@example.com", "https://example.com/u/t1"} }

func TestReports(t *testing.T) {
	const (
		a      = "a@example.net"
		final  = "Final-Recipient: rfc822; " + a + "\n"
		failed = final + "Action: failed\nStatus: "
	)
	none := Report{Kind: NotAReport}
	for name, c := range map[string]struct {
		message string
		want    Report
	}{
		"dead":        {dsn(failed + "5.1.1 (bad mailbox)"), about(HardBounce)},
		"piped":       {"From MAILER-DAEMON Wed Apr  1 08:00:00 2026\n" + dsn(failed+"5.1.1"), about(HardBounce)},
		"vague":       {dsn(failed + "5.0.0"), about(SoftBounce)},
		"diagnosed":   {dsn(failed + "5.0.0\nDiagnostic-Code: smtp; 550\n Unknown user"), about(HardBounce)},
		"policy":      {dsn(failed + "5.0.0\nDiagnostic-Code: smtp; 550 5.7.1 User unknown"), about(SoftBounce)},
		"full":        {dsn(failed + "5.2.2"), about(SoftBounce)},
		"gave up":     {dsn(failed + "4.1.1\nDiagnostic-Code: smtp; 450 User unknown"), about(SoftBounce)},
		"delivered":   {dsn(final + "Action: delivered\nStatus: 2.0.0"), about(NotAReport)},
		"complaint":   {arf("Feedback-Type: Abuse\nOriginal-Rcpt-To: <" + a + ">"), about(Complaint)},
		"no rcpt":     {arf("Feedback-Type: abuse"), about(Complaint)},
		"not spam":    {arf("Feedback-Type: not-spam\nOriginal-Rcpt-To: " + a), about(NotAReport)},
		"DMARC":       {arf("Feedback-Type: auth-failure\nOriginal-Rcpt-To: " + a), about(NotAReport)},
		"auto-reply":  {"Auto-Submitted: auto-replied\nSubject: Undeliverable\n\n" + failed + "5.1.1\n", none},
		"read notice": {returned("message/disposition-notification", final), about(NotAReport)},
		"forwarded": {"Content-Type: multipart/mixed; boundary=f\n\n--f\nContent-Type: message/rfc822\n\n" +
			dsn(failed+"5.1.1") + "--f--\n", none},
		"two recipients": {
			dsn(final+"Action: Delayed\nStatus: 4.4.1", failed+"5.1.1"),
			about(HardBounce),
		},
		"encoded": {
			returned("message/global-delivery-status\nContent-Transfer-Encoding: base64",
				base64.StdEncoding.EncodeToString([]byte(failed+"5.1.1"))),
			about(HardBounce),
		},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			got, err := ParseReport(strings.NewReader(strings.ReplaceAll(c.message, "\n", newline)))
			if err != nil || got != c.want {
				t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
			}
		}
	}
}

func TestBadReportsAreRefusedByCause(t *testing.T) {
	var nested strings.Builder
	for _, boundary := range "abcdef" {
		fmt.Fprintf(&nested, "Content-Type: multipart/mixed; boundary=%[1]s\n\n--%[1]s\n", string(boundary))
	}
	for message, cause := range map[string]string{
		"":                   "not a mail message",
		"taro@example.net\n": "not a mail message",
		dsn("taro, no more"): "malformed",
		nested.String():      "nested",
	} {
		_, err := ParseReport(strings.NewReader(message))
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "taro") {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	_, err := ParseReport(strings.NewReader(strings.Repeat("x", MaxReportBytes+1)))
	if !errors.Is(err, ErrReportTooLarge) {
		t.Errorf("got %v", err)
	}
}
