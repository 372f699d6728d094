package words

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// placeholder takes an action's last value, since {{or .Text .Name}} needs only Name.
var placeholder = regexp.MustCompile(`\{\{[^}]*\.(\w+)`)

// placeholders returns, for each message of a language, the values that it uses.
func placeholders(t *testing.T, lang Language) map[string][]string {
	messages, err := Messages(lang)
	require.NoError(t, err)
	used := map[string][]string{}
	for _, message := range messages {
		require.NotContains(t, used, message.ID, "it is defined twice in %s", lang)
		require.NotEmpty(t, message.Other, "%s in %s", message.ID, lang)
		names := []string{}
		for _, found := range placeholder.FindAllStringSubmatch(message.Other, -1) {
			names = append(names, found[1])
		}
		slices.Sort(names)
		used[message.ID] = slices.Compact(names)
	}
	return used
}

func TestEveryMessageIsTranslatedWithTheSameValues(t *testing.T) {
	english := placeholders(t, English)
	require.NotEmpty(t, english)
	require.Equal(t, english, placeholders(t, Japanese))
}
