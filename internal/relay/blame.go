package relay

import (
	"regexp"
	"strings"
)

// culprit is who caused a permanent failure.
type culprit int

const (
	blameUnclear culprit = iota
	blameSender
	blameRecipient
	blameDeadMailbox
)

var (
	// Postfix reports an unknown sender at RCPT TO, in the words and codes of an unknown recipient.
	senderWords = regexp.MustCompile(`(?i)\b(sender (address|domain|verif|rejected|denied|unknown)|` +
		`(unknown|invalid) sender|from address|` +
		`relay(ing)? (access |is )?(denied|not|prohibited)|(not \w+|unable) to relay)`)
	policyWords = regexp.MustCompile(`(?i)\b(spam|policy|blocked|(block|black) ?list|reputation|` +
		`authenticat|not verified|sending (quota|limit))`)
	fullWords = regexp.MustCompile(`(?i)\b(mailbox (is )?full|over ?quota|quota exceeded)`)
	deadWords = regexp.MustCompile(`(?i)\b(user (is )?unknown|unknown (user|recipient|mailbox)|` +
		`no such (user|mailbox|recipient)|(user|mailbox|recipient) (does ?n[o']t exist|not found))`)
	// These count only with 5.2.1, since the account may otherwise be ours. 5.2.1 alone is also used for rate limits.
	closedWords = regexp.MustCompile(`(?i)\b(disabled|inactive)`)
)

// blame reads an RFC 3463 status, which may be empty, and the words beside it.
// A suppression does not expire, so a mailbox counts as dead only if nothing suggests another cause.
func blame(status, text string) culprit {
	text = strings.Join(strings.Fields(anyAddress.ReplaceAllString(text, "")), " ")
	under := func(subject string) bool { return strings.HasPrefix(status, subject) }
	switch {
	case under("5.7."), status == "5.1.7", status == "5.1.8", status == "5.4.5", senderWords.MatchString(text):
		return blameSender
	case status == "5.2.2", fullWords.MatchString(text):
		return blameRecipient
	case policyWords.MatchString(text):
		if under("5.1.") || under("5.2.") {
			return blameRecipient
		}
		return blameSender
	case status == "5.1.1", status == "5.1.2", status == "5.1.6", status == "5.1.10",
		status == "5.2.1" && closedWords.MatchString(text), deadWords.MatchString(text):
		return blameDeadMailbox
	case under("5.1."), under("5.2."), under("5.4."):
		return blameRecipient
	}
	return blameUnclear
}
