package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/explain"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/testbed"
)

func readFromRoot(t *testing.T, path string) string {
	text, err := os.ReadFile(root + "/" + path)
	must(t, err)
	return string(text)
}

func TestTheWorkedExampleMailsWhatItsPageSays(t *testing.T) {
	t.Parallel()
	platform, err := mysql.ParseDSN(testbed.MySQL(t))
	must(t, err)
	relay := relaytest.Start(t, relaytest.Options{})
	s := newSite(t, append(senderEnv(relay.URL()),
		"SCOUTMAIL_SOURCE_DSN="+platform.FormatDSN(), "SCOUTMAIL_PACING=adaptive", "SCOUTMAIL_MIN_FIT=50")...)
	must(t, os.CopyFS(s.dir, os.DirFS(root+"/examples/platform")))
	platform.MultiStatements = true
	_, err = openSQL(t, platform.FormatDSN()).ExecContext(t.Context(), readFromRoot(t, "examples/platform/tables.sql"))
	must(t, err)
	s.worker()

	// A command that has a prompt is followed by its output. The site takes the place of the local stack.
	page := readFromRoot(t, "docs/worked-example.md")
	commands := regexp.MustCompile("(?m)^scoutmail (.*)|^\\$ scoutmail (.*)\n([^`]*)")
	for _, found := range commands.FindAllStringSubmatch(page, -1) {
		if command := found[1] + found[2]; command != "up" && command != "down" {
			said := s.ok(strings.Fields(command)...)
			require.Contains(t, said, found[3], command)
		}
	}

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
	s.signIn(console).sees("/pair?candidate=1&job=103", "fails English sought, at least")
}
