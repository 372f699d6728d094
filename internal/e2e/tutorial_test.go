package e2e

import (
	"regexp"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/explain"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/testbed"
)

// Steps 1 to 3 start stacks of their own, so the tests of the demo and of the local stack follow them.
func TestTheTutorialSendsAFirstRealSlot(t *testing.T) {
	t.Parallel()
	platform, err := mysql.ParseDSN(testbed.MySQL(t))
	must(t, err)
	relay := relaytest.Start(t, relaytest.Options{})
	// These variables override the addresses that the tutorial writes into its file. The relay counts as a real one.
	s := newSite(t, append(senderEnv(relay.URL()),
		"SCOUTMAIL_TEST_RELAY=", "SCOUTMAIL_SOURCE_DSN="+platform.FormatDSN(),
		"SCOUTMAIL_PUBLIC_ADDR=127.0.0.1:0", "SCOUTMAIL_CONSOLE_ADDR=127.0.0.1:0",
		"SCOUTMAIL_PACING=adaptive", "SCOUTMAIL_MIN_FIT=50")...)
	s.copyExamples()
	platform.MultiStatements = true
	_, err = openSQL(t, platform.FormatDSN()).ExecContext(t.Context(), readFromRoot(t, "examples/platform/tables.sql"))
	must(t, err)
	page := tutorialSteps(t, 4, 7)
	s.follow(page)
	s.dir += "/careers"

	want, got, texts := map[string][]string{}, map[string][]string{}, map[string]string{}
	for _, row := range regexp.MustCompile(`(?m)^\| (\S+@\S+) \| (\d+) \|`).FindAllStringSubmatch(page, -1) {
		want[row[1]] = []string{row[2]}
	}
	for _, mail := range relay.Messages() {
		texts[mail.To] = relaytest.TextPart(t, mail.Data)
		for _, link := range regexp.MustCompile(`jobs\.example\.com/(\d+)`).FindAllStringSubmatch(texts[mail.To], -1) {
			got[mail.To] = append(got[mail.To], link[1])
		}
	}
	require.Len(t, want, 5)
	require.Equal(t, want, got)
	require.Contains(t, texts["alex@example.com"], "Dear Alex Sample,")
	require.NotRegexp(t, `\p{Han}|\b[JC]\d`, texts["alex@example.com"], "English mail shows no kanji and no code")
	s.wantDecision("4 105", explain.LowFit, "")
	require.Equal(t, []string{"300", "1", "299"}, s.export("quotas", "--company", "mihon")[0][4:])

	_, _, console := s.serve()
	s.signIn(console).sees("/pair?candidate=1&job=103", "Fails English sought, at least")
}
