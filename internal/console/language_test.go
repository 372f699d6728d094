package console

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

// messagesOf returns the text of each of the console's messages, by its key.
func messagesOf(t *testing.T, lang words.Language) map[string]string {
	all, err := words.Messages(lang)
	require.NoError(t, err)
	texts := map[string]string{}
	for _, message := range all {
		if key, ours := strings.CutPrefix(message.ID, messagePrefix); ours {
			texts[key] = message.Other
		}
	}
	return texts
}

// sourceLines returns the lines of the console's code and templates, without its tests.
func sourceLines(t *testing.T) (lines []string) {
	for _, pattern := range []string{"*.go", "templates/*.html", "templates/pages/*.html"} {
		names, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, name := range names {
			source, err := os.ReadFile(name)
			require.NoError(t, err)
			if !strings.HasSuffix(name, "_test.go") {
				lines = append(lines, strings.Split(string(source), "\n")...)
			}
		}
	}
	return lines
}

func TestEveryKeyInUseHasAMessageAndIsGivenItsValues(t *testing.T) {
	placeholder := regexp.MustCompile(`\{\{\.(\w+)`)
	for _, lang := range words.Languages {
		messages := messagesOf(t, lang)
		sections := map[string]bool{}
		for key := range messages {
			section, _, _ := strings.Cut(key, ".")
			sections[section] = true
		}
		// A key is any argument of t, and any other literal that starts with a section's name.
		known := strings.Join(slices.Collect(maps.Keys(sections)), "|")
		literal := regexp.MustCompile(`\bt[ (]"([\w.-]*\w)"|"((?:` + known + `)\.[\w-]+)"`)
		uses := 0
		for _, line := range sourceLines(t) {
			for _, found := range literal.FindAllStringSubmatch(line, -1) {
				key := found[1] + found[2]
				uses++
				assert.NotEmpty(t, messages[key], "%s has no message in %s", key, lang)
				for _, value := range placeholder.FindAllStringSubmatch(messages[key], -1) {
					assert.Contains(t, line, `"`+value[1]+`"`, "%s is not given this value", key)
				}
				if strings.HasPrefix(key, "plot.") {
					assert.NotEmpty(t, messages[key+"_caption"], "%s has no caption in %s", key, lang)
				}
			}
		}
		require.Greater(t, uses, 200)
		for name := range actions {
			for _, suffix := range []string{"", "_ask", "_effect", "_done"} {
				assert.NotEmpty(t, messages["action."+name+suffix], "action.%s%s in %s", name, suffix, lang)
			}
		}
	}
}

func TestEveryRuleHasATitle(t *testing.T) {
	languages := newConsole(t, "").languages
	for _, l := range languages {
		for _, condition := range scout.BuiltIn.Conditions {
			assert.NotContains(t, l.rule(scout.BuiltIn, match.Rule(condition.Name)), condition.Name)
		}
	}
	assert.Equal(t, "Required skills", languages[words.English].rule(scout.BuiltIn, "scout_skills"))
	assert.Equal(t, "Years of experience", languages[words.English].rule(scout.BuiltIn, "scout_years"))
}

func TestTheBrowserChoosesTheLanguage(t *testing.T) {
	for header, want := range map[string]words.Language{
		"ja,en-US;q=0.9": words.Japanese, "en-GB,ja;q=0.5": words.English, "fr": words.English, "": words.English,
	} {
		assert.Equal(t, want, words.Preferred(header), header)
	}
}
