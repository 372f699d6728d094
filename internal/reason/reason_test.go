package reason

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/words"
)

// declaredCodes reads the constants from the source, so that a new code cannot be left out of the test.
func declaredCodes(t *testing.T) (codes []Code) {
	files, err := filepath.Glob("codes*.go")
	require.NoError(t, err)
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok {
				code, err := strconv.Unquote(literal.Value)
				require.NoError(t, err)
				require.NotContains(t, codes, Code(code))
				codes = append(codes, Code(code))
			}
		}
	}
	return codes
}

func TestEveryCodeHasASentenceInEveryLanguage(t *testing.T) {
	codes := declaredCodes(t)
	require.Contains(t, codes, Quoted)
	for _, code := range codes {
		for _, lang := range words.Languages {
			sentence := Reason{Code: code, Text: "text"}.Because(Of(NoConsent)).In(lang)
			require.NotEmpty(t, sentence, "%s in %s", code, lang)
			require.NotContains(t, sentence, "reason.", "%s in %s", code, lang)
		}
	}
}

func TestAReasonSurvivesItsColumn(t *testing.T) {
	quota := Reason{Code: JobQuota, Limit: 2}
	joined := Join(Reason{}, Join(Of(NoJobLeft).Because(quota), Quote("{{.Text}} <b>")), Of(OperatorPaused))
	require.Equal(t, "no job is left: the job's daily_quota of 2 went to other candidates; also, {{.Text}} <b>; "+
		"also, an operator paused it", joined.String())
	for _, want := range []Reason{{}, quota, joined} {
		got := Of(Removed)
		require.NoError(t, got.Scan([]byte(want.Stored())))
		require.Equal(t, want, got)
	}
}
