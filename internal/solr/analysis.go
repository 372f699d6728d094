package solr

import (
	"strings"

	"scoutmail/internal/keyword"
)

// Package keyword finds the words. Here they are only written down as the schema reads them.

// formSeparator stands between the forms of one word. The schema splits on it.
const formSeparator = '|'

// analyzeText prepares a document's text: a value per line, since no phrase spans two values.
func analyzeText(lines [][]keyword.Word) []string {
	var values []string
	for _, line := range lines {
		var value strings.Builder
		for _, word := range line {
			value.WriteString(word.Form)
			for _, form := range word.OtherForms {
				value.WriteByte(formSeparator)
				value.WriteString(form)
			}
			value.WriteByte(' ')
		}
		values = append(values, value.String())
	}
	return values
}

// analyzeTerm returns the phrases that stand for a keyword, if there is a word in it.
func analyzeTerm(term string) []string {
	var phrases []string
	for _, phrase := range keyword.Phrases(term) {
		phrases = append(phrases, strings.Join(phrase, " "))
	}
	return phrases
}
