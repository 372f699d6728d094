package console

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/words"
)

func TestARejectionIsTranslatedAndKeepsItsPlace(t *testing.T) {
	for cause, want := range map[string]string{
		"a b.csv:12: email: the address has no @": "a b.csv:12: email: メールアドレスに @ がありません",
		"salary_min: it is above salary_max":      "salary_min: 下限が上限を超えています",
		"title: something new":                    "エラーの原文: title: something new",
	} {
		assert.Equal(t, want, languageFor(words.Japanese).rejection(cause))
		assert.Equal(t, cause, languageFor(words.English).rejection(cause))
	}
}

func TestTheImporterStillUsesEveryPhraseThatIsTranslated(t *testing.T) {
	var code strings.Builder
	read := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := os.ReadFile(name)
		code.Write(source)
		return err
	}
	require.NoError(t, filepath.WalkDir("../importer", read))
	require.NoError(t, filepath.WalkDir("../scout", read))
	require.NotEmpty(t, rejectionPhrases())
	for phrase := range rejectionPhrases() {
		assert.True(t, strings.Contains(code.String(), phrase), phrase)
	}
}
