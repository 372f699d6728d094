package display

import (
	"strings"
	"unicode/utf8"
)

// SheetCell puts a ' before text that a spreadsheet would take for a formula.
func SheetCell(text string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, " "))
	if strings.ContainsRune("=+-@\t\r\n＝＋－＠", first) {
		return "'" + text
	}
	return text
}
