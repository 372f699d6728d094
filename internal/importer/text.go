package importer

import (
	"slices"
	"strings"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

// plainText is the text that a reader would see in a cell, in the form that it has on every system.
func (in *input) plainText() string { return trim(value.Normalize(value.PlainText(in.Text))) }

func textUpTo(limit int) func(input) (string, error) {
	return func(in input) (string, error) {
		text := in.plainText()
		return text, checkLength(text, limit)
	}
}

// lineUpTo reads a name or a title. The line breaks that its tags would make become spaces.
func lineUpTo(limit int) func(input) (string, error) {
	return func(in input) (string, error) {
		text := in.plainText()
		if strings.Contains(text, "\n") && strings.Contains(in.Text, "<") {
			text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), " ")
		}
		return text, checkLength(text, limit)
	}
}

// sameText reports whether stored text differs from normalized text at most in its form.
func sameText(stored, normalized string) bool {
	return stored == normalized || value.Normalize(stored) == normalized
}

// intoText is into for normalized text. Stored text may be in another form, and stays if it is otherwise the same.
// A new version would only cost a write and reindexing.
func intoText[R any](at scout.TextAt[R], parse func(input) (string, error)) access[R] {
	a := into(words, at, parse)
	a.copy = func(to, from *R) {
		if !sameText(*at(to), *at(from)) {
			at.Copy(to, from)
		}
	}
	return a
}

// intoTexts is intoText for a list.
func intoTexts[R any](at scout.ListAt[R], parse func(input) ([]string, error)) access[R] {
	a := into(list, at, parse)
	a.copy = func(to, from *R) {
		if !slices.EqualFunc(*at(to), *at(from), sameText) {
			at.Copy(to, from)
		}
	}
	return a
}
