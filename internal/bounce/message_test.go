package bounce

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/japanese"

	"scoutmail/internal/scout"
)

const (
	ourID    = "12-345.0123456789abcdef"
	ourToken = "0123456789-abcdefghijklmnopqrstuvwxyz_0123456789"
	// original has words in its subject and body that must not be read as a cause.
	original = "From: scout@example.com\nSubject: Spam policy analyst\nMessage-ID: <" + ourID + "@example.com>\n\n" +
		"No such user? Too many jobs?\n"
	daemon = "From: MAILER-DAEMON@example.net\n"
	failed = "Final-Recipient: rfc822; a@example.net\nAction: failed\nStatus: "
)

func multipart(header string, typesAndBodies ...string) string {
	text := header + "Content-Type: multipart/mixed;\n boundary=b\n\n"
	for part := range slices.Chunk(typesAndBodies, 2) {
		text += "--b\nContent-Type: " + part[0] + "\n\n" + part[1] + "\n"
	}
	return text + "--b--\n"
}

func dsn(notice, fields string) string {
	return multipart(daemon, "text/plain", notice, "message/delivery-status", fields, "message/rfc822", original)
}

func arf(feedbackType string) string {
	return multipart("From: abuse@example.net\n",
		"message/feedback-report", "Feedback-Type: "+feedbackType, "text/rfc822-headers", original)
}

func freeText(subject, notice string) string {
	return daemon + "Subject: " + subject + "\n\n" + notice + "\n\n--- The mail follows.\n\n" + original
}

type sample struct {
	message string
	want    scout.ReportKind
}

// samples are model-written, like those in testdata. Each quotes ourID.
func samples(t testing.TB) map[string]sample {
	const hard, soft, none = scout.HardBounce, scout.SoftBounce, scout.NotAReport
	jis, err := japanese.ISO2022JP.NewEncoder().String("宛先のユーザーが存在しません。")
	require.NoError(t, err)
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	const inBase64 = "\nContent-Transfer-Encoding: base64"
	const reply = "From: a@example.net\nIn-Reply-To: <" + ourID + "@example.com>\n"
	const unknown = "5.0.0\nDiagnostic-Code: smtp; 550 <a@example.net>: User unknown"
	inner := strings.NewReplacer("--b", "--i", "=b", "=i").Replace(dsn("", failed+"5.1.1"))
	all := map[string]sample{
		"status alone":     {dsn("", failed+"5.1.1 (bad mailbox)"), hard},
		"piped":            {"From MAILER-DAEMON Wed Apr  1 08:00:00 2026\n" + dsn("", failed+"5.1.1"), hard},
		"vague":            {dsn("", failed+"5.0.0"), soft},
		"gave up":          {dsn("", failed+"4.1.1\nDiagnostic-Code: smtp; 550 User unknown"), soft},
		"advice":           {dsn("It may be spam, or a policy.", failed+unknown), hard},
		"filter, Postfix":  {dsn("550 User unknown (in reply to end of\n DATA command)", failed+unknown), soft},
		"filter, Sendmail": {dsn(">>> DATA\n<<< 550 User unknown\n554 5.0.0 Unavailable", failed+unknown), soft},
		"pipelined":        {dsn(">>> DATA\n<<< 550 User unknown\n<<< 503 Need RCPT", failed+unknown), hard},
		"delayed":          {dsn("", "Action: delayed\nStatus: 5.1.1"), scout.Delayed},
		"delivered":        {dsn("", "Action: delivered\nStatus: 2.0.0"), scout.Delivered},
		"relayed":          {dsn("", "Action: relayed\nStatus: 2.0.0"), none},
		"two recipients":   {dsn("", "Action: Delayed\nStatus: 4.4.1\n\n"+failed+"5.1.1"), hard},
		"wrong boundary":   {strings.Replace(dsn("", failed+"5.1.1"), "boundary=b", "boundary=x", 1), hard},
		"bad part header": {multipart(daemon, "text/plain", "Hello", "text/plain\nno field", "User unknown",
			"message/rfc822", original), hard},
		"cut short":       {strings.TrimSuffix(dsn("", failed+"5.1.1"), "--b--\n"), hard},
		"unfolded header": {"Received: by a\nwith SMTP\n" + dsn("", failed+"5.1.1"), hard},
		"misnamed parts":  {multipart(daemon, "text/plain", failed+"5.1.1", "text/plain", original), hard},
		"encoded": {multipart(daemon, "message/global-delivery-status"+inBase64, encoded(failed+"5.1.1"),
			"message/rfc822"+inBase64, encoded(original)), hard},
		"HTML":           {multipart(daemon, "text/html", "<p>No <b>such</b> user", "message/rfc822", original), hard},
		"JIS":            {multipart(daemon, "text/plain; charset=ISO-2022-JP", jis, "message/rfc822", original), hard},
		"undeclared JIS": {freeText("Error", jis), hard},
		"qmail":          {freeText("failure notice", "<a@example.net>:\nSorry, no mailbox here by that name."), hard},
		"summary first":  {freeText("Failed", "  Message-id: <x@example.com>\n\nIllegal host name"), hard},
		"no cause":       {freeText("failure notice", "It went wrong."), soft},
		"Exim, sender":   {freeText("Failed", "error after MAIL FROM:<s@example.com>:\n  550 Unknown user"), soft},
		"Exim, warning":  {freeText("Warning: message delayed 24 hours", "Host not found"), scout.Delayed},
		"success":        {freeText("Delivery report", "Your message was successfully delivered."), none},
		"return address": {daemon + "To: bounces+" + ourID + "@example.com\n\nUser unknown\n", hard},
		"complaint":      {arf("Abuse"), scout.Complained},
		"not spam":       {arf("not-spam"), none},
		"DMARC":          {arf("auth-failure"), none},
		"auto-reply":     {reply + "Return-Path: <>\nSubject: Away\n\n550 5.1.1 My old address does not exist\n", none},
		"a reply":        {reply + "Subject: Re: Undeliverable\n\nUser unknown\n", none},
		"forwarded":      {multipart(reply, "text/plain", "See", "message/rfc822", inner), none},
		"SNS by mail": {"From: no-reply@example.net\n\n" + `{"notificationType":"Complaint","mail":{"source":"b+` +
			ourID + `@example.com"},"complaint":{"complained!` + "\n " + `Recipients":[{}]}}` + "\n--\nBye",
			scout.Complained},
	}
	files, err := filepath.Glob("testdata/*.eml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	fill := strings.NewReplacer("{{TO}}", "a@example.net", "{{MESSAGE_ID}}", "<"+ourID+"@example.com>",
		"{{LIST_UNSUBSCRIBE}}", "<https://example.com/u/"+ourToken+">", "\r", "")
	kinds := map[string]scout.ReportKind{
		"docomo-filter-is-not-dead.eml": soft, "hotmail-complaint.eml": scout.Complained,
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		want, listed := kinds[filepath.Base(file)]
		if !listed {
			want = hard
		}
		all[file] = sample{fill.Replace(string(data)), want}
	}
	return all
}

func TestParseMessage(t *testing.T) {
	for name, s := range samples(t) {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			report, err := ParseMessage([]byte(strings.ReplaceAll(s.message, "\n", newline)))
			require.NoError(t, err, name)
			assert.Equal(t, s.want, report.Kind, "%s: %s", name, report.Cause)
			assert.Equal(t, []string{ourID}, report.MailIDs, name)
		}
	}
}

func TestCluesOfAMailWhoseIDWasReplaced(t *testing.T) {
	report, err := ParseMessage([]byte(daemon + "\nMessage-ID: <0100-relay-id@email.example>\n" +
		"List-Unsubscribe: <https://example.com/u/" + ourToken[:9] + "\n " + ourToken[9:] + ">\n"))
	require.NoError(t, err)
	assert.Equal(t, Clues{RelayIDs: []string{"0100-relay-id"}, Tokens: []string{ourToken}}, report.Clues)
}

func TestWhatIsNoMessageIsRefusedWithoutQuotingIt(t *testing.T) {
	for _, text := range []string{"", "taro@example.net\n", "\x00\x01taro"} {
		_, err := ParseMessage([]byte(text))
		assert.Equal(t, errNotMail, err)
	}
}

func TestAddressesAreFoundHoweverTheyAreWritten(t *testing.T) {
	body := base64.StdEncoding.EncodeToString([]byte(`<"Ta..ro"@docomo.ne.jp>... 550-'a@example.net'`))
	assert.Equal(t, []string{"a@example.net", "ta..ro@docomo.ne.jp"},
		Addresses([]byte("Content-Transfer-Encoding: base64\n\n"+body)))
}

func TestEachInMbox(t *testing.T) {
	const from = "From MAILER-DAEMON Wed Apr  1 08:00:00 2026\n"
	first, huge := from+daemon+"\nText\n\nFrom here on\n\n", from+daemon+"\n"+strings.Repeat("x", MaxBytes)+"\n\n"
	for input, want := range map[string][]string{
		first + huge + from + daemon: {first, huge[:MaxBytes], from + daemon},
		daemon + "\n" + from:         {daemon + "\n" + from},
	} {
		var got []string
		require.NoError(t, EachInMbox(strings.NewReader(input), func(message []byte) error {
			got = append(got, string(message))
			return nil
		}))
		assert.True(t, slices.Equal(want, got))
	}
}

// checkAnyInput holds for all input: nothing panics, and a report is consistent and bounded.
func checkAnyInput(t *testing.T, raw []byte) {
	Addresses(raw)
	report, err := ParseMessage(raw)
	if err != nil {
		return
	}
	require.NotEmpty(t, report.Kind)
	require.Equal(t, report.Kind.IsBounce(), report.Cause != "")
	require.Equal(t, report.Kind == scout.HardBounce, report.Cause.Dead())
	require.LessOrEqual(t, max(len(report.MailIDs), len(report.Tokens), len(report.RelayIDs)), maxClues)
}

func FuzzParseMessage(f *testing.F) {
	for _, s := range samples(f) {
		f.Add([]byte(s.message))
	}
	f.Fuzz(checkAnyInput)
}

func TestSplicedMessages(t *testing.T) {
	var messages []string
	for _, s := range samples(t) {
		messages = append(messages, s.message)
	}
	slices.Sort(messages)
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		head, tail := messages[random.IntN(len(messages))], messages[random.IntN(len(messages))]
		raw := []byte(head[:random.IntN(len(head))+1] + tail[random.IntN(len(tail)):])
		raw[random.IntN(len(raw))] = byte(random.Uint32())
		checkAnyInput(t, raw)
	}
}

func TestAJobsTitleMakesNoComplaint(t *testing.T) {
	for _, prefix := range []string{"Automatic reply: ", "Out of office - ", "Re: ", "Undeliverable: ", "返信："} {
		report, err := ParseMessage([]byte(freeText(prefix+"Customer Feedback Reporting Analyst", "I am away.")))
		require.NoError(t, err)
		require.NotEqual(t, scout.Complained, report.Kind, prefix)
	}
}
