package bounce

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"
)

// Report says what happened to one mail.
type Report struct {
	Kind scout.ReportKind
	// Cause is given for a bounce.
	Cause Cause
	Clues
	// Recipient is the address that the report names, if any. Anyone can forge that in a returned message.
	Recipient string
	// At is the time of an event, or zero.
	At time.Time
	// Fingerprint is the same when a report is sent again. It is 0 where that cannot be told.
	Fingerprint uint64
}

// cluesInKeptID reads the Message-ID in an event of a provider that never replaces it.
func cluesInKeptID(messageID string) Clues {
	clues := CluesIn(messageID)
	clues.Foreign = messageID != "" && len(clues.MailIDs) == 0
	return clues
}

// Clues are what a report quotes of its mail. Only those who have seen the mail know any of them.
type Clues struct {
	// MailIDs have the form of scout.Slot.MailID, from a Message-ID or a return address.
	MailIDs []string
	// RelayIDs may be the id that the relay gave the mail in place of ours.
	RelayIDs []string
	// Foreign reports a Message-ID that is not ours, from a provider that keeps the sender's.
	Foreign bool
	// Tokens may be that of the mail's opt-out link.
	Tokens []string
}

// maxClues bounds the look-ups that one report can cause.
const maxClues = 8

var (
	mailID = regexp.MustCompile(`(\d{1,18}-\d{1,10}\.[0-9a-f]{16})@`)
	// Servers fold long fields anywhere, even in a link.
	unsubscribeField = regexp.MustCompile(`(?i)List-Unsubscribe:\s*<[^>]{1,1000}>`)
	linkToken        = regexp.MustCompile(`/u/([\w-]{40,})`)
	messageIDField   = regexp.MustCompile(`(?i)(?:Message-ID|In-Reply-To|References):\s*<?([\w.-]{8,100})@`)
)

// search adds the clues that a text holds.
func (c *Clues) search(text string) {
	c.MailIDs = appendMatches(c.MailIDs, mailID, text)
	c.RelayIDs = appendMatches(c.RelayIDs, messageIDField, text)
	for _, field := range unsubscribeField.FindAllString(text, maxClues) {
		c.Tokens = appendMatches(c.Tokens, linkToken, strings.Join(strings.Fields(field), ""))
	}
	c.Tokens = appendMatches(c.Tokens, linkToken, text)
}

func appendMatches(found []string, pattern *regexp.Regexp, text string) []string {
	for _, match := range pattern.FindAllStringSubmatch(text, 4*maxClues) {
		if len(found) < maxClues && !slices.Contains(found, match[1]) {
			found = append(found, match[1])
		}
	}
	return found
}

// CluesIn returns the clues in some header fields' values.
func CluesIn(values ...string) (clues Clues) {
	clues.search(strings.Join(values, "\n"))
	return clues
}

// fail makes the report a bounce.
func (r *Report) fail(cause Cause) {
	r.Kind, r.Cause = scout.SoftBounce, cause
	if cause.Dead() {
		r.Kind = scout.HardBounce
	}
}

// feedbackKind reads an RFC 5965 feedback type. Those about authentication come from servers, not from people.
func feedbackKind(feedbackType string) scout.ReportKind {
	switch strings.ToLower(feedbackType) {
	case "not-spam", "auth-failure", "dkim", "spf":
		return scout.NotAReport
	}
	return scout.Complained
}

var anyAddress = regexp.MustCompile(`[\w.+'-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+`)

// addressIn returns the first address in a text, or "".
func addressIn(text string) string {
	if email, err := scout.ParseEmail(text); err == nil {
		return scout.Address(email)
	}
	return strings.ToLower(anyAddress.FindString(text))
}
