// Package bounce reads what mail servers and providers say about a mail: SMTP replies, returned messages and events.
// One classifier finds the cause in all three. It does no I/O.
package bounce

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Cause is why a mail failed. Causes are stored, and each has the sentence reason.CAUSE.
type Cause string

// The causes that make a hard bounce.
const (
	NoSuchMailbox Cause = "no_such_mailbox"
	NoSuchDomain  Cause = "no_such_domain"
	NoRoute       Cause = "no_route"
)

// The causes that make a soft bounce.
const (
	MailboxFull      Cause = "mailbox_full"
	MailboxSuspended Cause = "mailbox_suspended"
	// Filtered is a refusal by a live mailbox's own settings.
	Filtered      Cause = "filtered"
	RateLimited   Cause = "rate_limited"
	Policy        Cause = "policy_refusal"
	SenderRefused Cause = "sender_refused"
	// Undeliverable is trouble with a server, the network or the message itself.
	Undeliverable Cause = "undeliverable"
	Unclear       Cause = "unclear_failure"
)

// Dead reports whether no later mail can reach the address either.
func (c Cause) Dead() bool { return c == NoSuchMailbox || c == NoSuchDomain || c == NoRoute }

// Failure is what a server said when it refused a mail, or gave up on it.
type Failure struct {
	// Status is an RFC 3463 code such as 5.1.1, or empty. A more exact one in Text takes its place.
	Status string
	Text   string
	// AfterData reports that the server had accepted the recipient, and then refused the message.
	AfterData bool
}

// maxFailureBytes bounds the work of the rules. Servers give the cause first.
const maxFailureBytes = 8 << 10

// Classify returns a failure's cause. A suppression does not expire, so an address counts as dead only if nothing
// suggests another cause.
func Classify(f Failure) Cause {
	f.Text = f.Text[:min(len(f.Text), maxFailureBytes)]
	status, words := f.status(), plainWords(f.Text)
	found := rule{cause: Unclear}
	if i := slices.IndexFunc(rules, func(r rule) bool { return r.matches(status, words) }); i >= 0 {
		found = rules[i]
	}
	switch {
	case found.mayBeFilter && f.refusedAfterLookup(status):
		return Filtered
	case (found.cause.Dead() || found.cause == Unclear) && !found.final && f.temporary(status):
		return Undeliverable
	}
	return found.cause
}

// refusedAfterLookup reports whether the server had found the mailbox. docomo and au answer "unknown user" then too,
// when the owner's filter refuses a mail. 5.2.x is about a mailbox that exists, and 5.1.x about the address.
func (f Failure) refusedAfterLookup(status string) bool {
	return strings.HasPrefix(status, "5.2.") || f.AfterData && !strings.HasPrefix(status, "5.1.")
}

// mayBeAboutMailbox reports an address's status, or one of the reply codes from 550 on.
func (f Failure) mayBeAboutMailbox() bool {
	code := replyCode.FindStringSubmatch(f.Text)
	return strings.HasPrefix(f.status(), "5.1.") || code != nil && code[1] >= "550"
}

func (f Failure) temporary(status string) bool {
	code := replyCode.FindStringSubmatch(f.Text)
	return strings.HasPrefix(status, "4.") || strings.HasPrefix(findStatus(f.Status), "4.") ||
		code != nil && code[1][0] == '4'
}

var (
	// dottedNumber takes in every dot, so that a part of an IP address is not read as a status.
	dottedNumber = regexp.MustCompile(`\d+(?:\.\d+)+`)
	statusCode   = regexp.MustCompile(`^[245]\.\d\.\d{1,3}$`)
	// replyCode finds where an SMTP reply starts, in the ways that servers quote one.
	replyCode = regexp.MustCompile(
		`(?m)(?:^|[:;<'"(\[#]|\s-|said|returned|error|code)\s*(4[25][0-9]|5[0-7][0-9])(?:[ :,-]|$)`)
)

// findStatus returns the most exact status in a text. Gateways put a general one before the one that they were given.
func findStatus(text string) (status string) {
	for _, number := range dottedNumber.FindAllString(text, -1) {
		switch {
		case !statusCode.MatchString(number):
		case status == "", strings.HasSuffix(status, ".0.0"):
			status = number
		case status == "5.1.0" && !strings.HasSuffix(number, ".0.0"):
			status = number
		}
	}
	return status
}

func (f Failure) status() string {
	quoted, given := findStatus(f.Text), findStatus(f.Status)
	if quoted == "" || strings.HasSuffix(quoted, ".0.0") {
		return cmp.Or(given, quoted)
	}
	return quoted
}

var (
	// names are addresses, links and hosts, whose words say nothing of the cause.
	names = regexp.MustCompile(`[!-;=?-~]+@[!-;=?-~]+|https?://\S+|\b(?:[a-z0-9-]+\.)+` +
		`(?:com|net|org|edu|gov|info|biz|example|invalid|test|local|[a-z]{2})\b`)
	// gatewayLabel is what IronPort puts before the reply that it quotes. It tells nothing of the cause.
	gatewayLabel = regexp.MustCompile(`unknown address error|other mail system problem`)
	// repeatedCodes start each line of a long reply, even in the middle of a sentence.
	repeatedCodes = regexp.MustCompile(`\b[45]\d\d[ -]+#?[45]\.\d\.\d+\b|\b[45]\d\d-`)
	punctuation   = strings.NewReplacer("’", "'", "<", " ", ">", " ", "_", " ", "e-mail", "email")
)

// plainWords returns a text as the rules read it: one line in lower case, with no names.
func plainWords(text string) string {
	text = names.ReplaceAllString(strings.ToLower(text), " ")
	text = repeatedCodes.ReplaceAllString(text, " ")
	text = strings.Join(strings.Fields(punctuation.Replace(text)), " ")
	return gatewayLabel.ReplaceAllString(text, "")
}
