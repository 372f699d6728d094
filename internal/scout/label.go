package scout

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Fold returns the form in which labels and keywords compare: without regard to case, width or outer spaces.
func Fold(label string) string {
	return strings.ToLower(strings.TrimSpace(norm.NFKC.String(label)))
}
