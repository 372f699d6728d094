package scout

import "strings"

// SearchKey returns a text as staff's search compares it: without case, width, spaces, or the difference between the
// two kinds of kana. Keys are stored, so a change here needs a migration that computes them again.
func SearchKey(text string) string {
	return strings.Map(func(r rune) rune {
		if 'ぁ' <= r && r <= 'ゖ' {
			return r - 'ぁ' + 'ァ'
		}
		return dropSpacing(r)
	}, Fold(text))
}
