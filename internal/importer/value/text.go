package value

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var noBreakSpaces = strings.NewReplacer("\u00A0", " ", "\u2007", " ", "\u202F", " ")

// Normalize gives text the one form that it has on every system: composed, and with ordinary spaces.
func Normalize(text string) string {
	if !mayVary(text) {
		return text
	}
	text = noBreakSpaces.Replace(text)
	// NFC would replace the compatibility kanji, which people choose for their names, so it goes round them.
	var composed strings.Builder
	start := 0
	for i, r := range text {
		if r >= '\uF900' && unicode.Is(unicode.Han, r) {
			composed.WriteString(norm.NFC.String(text[start:i]))
			composed.WriteRune(r)
			start = i + len(string(r))
		}
	}
	return composed.String() + norm.NFC.String(text[start:])
}

// mayVary is a quick test that plain Japanese and English text fails. It looks for accents, the parts of Hangul,
// the voicing marks of kana, and the no-break spaces.
func mayVary(text string) bool {
	for _, r := range text {
		if r < '\u00A0' || r > '\u309A' {
			continue
		}
		if r >= '\u3099' || '\u0300' <= r && r < '\u2000' || r == '\u00A0' || r == '\u2007' || r == '\u202F' {
			return true
		}
	}
	return false
}
