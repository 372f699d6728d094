package digest

import (
	"bytes"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"mime/quotedprintable"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEncodedTextDecodesToItselfInShortLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pieces := []string{"a", " ", "  ", "\t", "=", ".", "\n", "\n\n", "é", "求人", "\x00", strings.Repeat("word", 18)}
	for range 3000 {
		var text []byte
		for range random.IntN(40) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		quoted, based := appendQuotedPrintable(nil, text), appendBase64(nil, text)
		for _, decoder := range []io.Reader{
			quotedprintable.NewReader(bytes.NewReader(quoted)),
			base64.NewDecoder(base64.StdEncoding, bytes.NewReader(based)),
		} {
			decoded, err := io.ReadAll(decoder)
			require.NoError(t, err)
			require.Equal(t, strings.ReplaceAll(string(text), "\n", "\r\n"), string(decoded))
		}
		for line := range strings.Lines(string(quoted) + string(based)) {
			require.Regexp(t, `^([ -~]{0,75}[!-~])?\r\n$`, line)
		}
	}
}
