package digest

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"scoutmail/internal/scout"
)

func TestAddedHeadersAreSignedUnlessTheyAreForTheRelay(t *testing.T) {
	key := keys()["ed25519"]
	opts := signingWith(key)
	opts.Headers = Headers{
		ReplyTo: "help@example.com", FeedbackID: "samplejobs",
		Extra: []string{"X-SES-CONFIGURATION-SET: scouts", "List-Id: <scouts.example.com>"},
	}
	m := sampleMail(scout.Japanese)
	m.Slot = "morning"
	raw := string(must(newRenderer(t, opts).Render(m)))
	for line, signed := range map[string]bool{
		"Reply-To: <help@example.com>\r\n":                     true,
		"Feedback-ID: 2026-04-01:morning:scout:samplejobs\r\n": true,
		"List-Id: <scouts.example.com>\r\n":                    true,
		"X-SES-CONFIGURATION-SET: scouts\r\n":                  false,
	} {
		require.Contains(t, raw, line)
		require.Equal(t, !signed, verify(strings.Replace(raw, line, "", 1), key.Public()), line)
	}
	m.Slot = "朝"
	require.Equal(t, "2026-04-01:slot:scout:samplejobs", feedbackID(&m, "samplejobs"))
}

func TestNoSettingReplacesOrInjectsAHeader(t *testing.T) {
	full := Options{Headers: Headers{ReplyTo: "help@example.com", FeedbackID: "samplejobs"}}
	ours, _ := receive(must(newRenderer(t, full).Render(sampleMail(scout.English))))
	bad := []Headers{
		{ReplyTo: "a@example.com\r\nBcc: b@example.com"}, {FeedbackID: "a:b:cdef"}, {FeedbackID: "abc"},
		{Extra: []string{"X-A: 1", "x-a: 2"}},
	}
	lines := []string{"X-A: 1\r\nBcc: b@example.com", "X-A: 1\n", "X-A:", "X A: 1", "To : b", "X-A: 値", "bcc: b"}
	for name := range ours {
		lines = append(lines, strings.ToUpper(name)+": 1")
	}
	for _, line := range append(lines, "X-A: "+strings.Repeat("a", 1000)) {
		bad = append(bad, Headers{Extra: []string{line}})
	}
	for _, headers := range bad {
		_, err := New(Options{Sender: sampleSender, Headers: headers})
		require.Error(t, err, "%q", headers)
	}
}

func TestToFitsWhatSESAllowsAndKeepsTheStartOfTheName(t *testing.T) {
	r, toField := newRenderer(t, Options{}), regexp.MustCompile(`(?m)^To: .*\n( .*\n)*`)
	rapid.Check(t, func(t *rapid.T) {
		m := sampleMail(scout.Japanese)
		letters := rapid.SampledFrom([]string{`a"\`, "見本𠮷aé"}).Draw(t, "letters")
		m.Candidate.Name = rapid.StringOfN(rapid.RuneFrom([]rune(letters)), 1, 200, -1).Draw(t, "name")
		m.Candidate.Email = "a@" + strings.Repeat("abcdefghi.", rapid.IntRange(1, 24).Draw(t, "labels")) + "example"
		raw := must(r.Render(m))
		require.LessOrEqual(t, len(toField.Find(raw)), 320)
		header, _ := receive(raw)
		to := must(header.AddressList("To"))[0]
		require.Equal(t, m.Candidate.Email, to.Address)
		require.True(t, utf8.ValidString(to.Name))
		require.True(t, strings.HasPrefix(m.Candidate.Name, strings.TrimSuffix(to.Name, "…")), to.Name)
		require.NotEmpty(t, to.Name)
	})
}
