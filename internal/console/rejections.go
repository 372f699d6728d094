package console

import (
	"regexp"
	"strings"
	"sync"

	"scoutmail/internal/words"
)

// rejectionPhrases maps a phrase of one of the importer's causes to the key of its message.
var rejectionPhrases = sync.OnceValue(func() map[string]string {
	// Package words has already panicked if its files cannot be read.
	messages, _ := words.Messages(words.English)
	keys := map[string]string{}
	for _, message := range messages {
		if key, ours := strings.CutPrefix(message.ID, messagePrefix+"rejection."); ours {
			keys[message.Other] = key
		}
	}
	return keys
})

// placeOfCause matches the file, the line and the column with which a cause may start.
var placeOfCause = regexp.MustCompile(`^(.*?:\d+: )?(\w+: )?`)

// rejection translates why the importer rejected a row. It keeps the place, by which the row is found in its file.
func (l *language) rejection(cause string) string {
	if l.lang == words.English {
		return cause
	}
	place, longest := placeOfCause.FindString(cause), ""
	for phrase := range rejectionPhrases() {
		if len(phrase) > len(longest) && strings.Contains(cause[len(place):], phrase) {
			longest = phrase
		}
	}
	if longest == "" {
		return l.original(cause)
	}
	return place + l.name("rejection", rejectionPhrases()[longest])
}
