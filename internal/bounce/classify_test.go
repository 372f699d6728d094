package bounce

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"scoutmail/internal/reason"
	"scoutmail/internal/words"
)

// replies are model-written and model-labelled, after what each kind of server says.
var replies = map[Cause][]string{
	NoSuchMailbox: {
		"550 5.1.1 <a@spam.example.com>: Recipient address rejected: User unknown in virtual mailbox table",
		"550-5.1.1 The email account that you tried to reach does\n550-5.1.1 not exist. https://example.com/policy",
		"550 5.2.1 The email account that you tried to reach is disabled.",
		"554 delivery error: dd This user doesn't have a yahoo.co.jp account (a@yahoo.co.jp) [-5]",
		"554 delivery error: dd Sorry your message cannot be delivered. This account has been disabled or discontinued",
		"552 1 Requested mail action aborted, mailbox not found",
		"550 Invalid recipient: <a@softbank.ne.jp>",
		"550 Unknown user a@docomo.ne.jp",
		"550 5.5.0 Requested action not taken: mailbox unavailable (S2017062302).",
		"550 5.4.1 Recipient address rejected: Access denied. AS(201806281)",
		"550 5.1.10 RESOLVER.ADR.RecipientNotFound; Recipient not found by SMTP address lookup",
		"550 5.1.1 <a@icloud.com>: user does not exist",
		"550 5.7.1 No such user!",
		"550 Message was not accepted -- invalid mailbox. Local mailbox a@mail.ru is unavailable: user not found",
		"Sorry, no mailbox here by that name. (#5.1.1)",
		"5.1.0 - Unknown address error 550-'5.1.1 <a@example.com>... Who?' (delivery attempts: 0)",
		"User Taro (a@example.com) not listed in Domino Directory",
		"5.3.0 - Other mail system problem 550-'No such user'",
		"550 5.4.1 Recipient address rejected",
		"551 5.1.6 Recipient has moved",
		"送信先メールアドレスが見つかりませんでした。",
	},
	NoSuchDomain: {
		"Host or domain name not found. Name service error for name=example.com type=AAAA: Host not found",
		"Sorry, I couldn't find any host named example.com. (#5.1.2)",
		"550 a@example.com... Host unknown",
		"4.0.0 DNS Error: DNS type 'mx' lookup of example.com responded with code NXDOMAIN",
		"556 5.1.10 Domain example.com does not accept mail (nullMX)",
		"521 5.3.2 example.com does not accept mail",
		"4.0.0 DNS type 'a' lookup of example.com had no relevant answers.",
		"550 5.4.310 DNS domain example.com does not exist",
	},
	NoRoute:          {"Unrouteable address", "554 5.4.4 Unable to route"},
	MailboxFull:      {"552 5.2.2 User unknown", "550 5.1.1 user is over quota", "メールボックスが一杯です"},
	MailboxSuspended: {"550 Account suspended", "550 invalid mailbox: account is disabled"},
	Filtered:         {"550 5.2.0 Unknown user", "550 5.1.1 Refused due to recipient preferences"},
	RateLimited: {
		"550 5.2.1 The user you are trying to contact is receiving mail at a rate that prevents delivery",
		"550 5.1.1 Too many invalid recipients",
	},
	Policy: {
		"550 5.1.1 Blocked as spam", "550 5.7.1 User unknown", "554 5.7.1 Recipient address rejected: Access denied",
		"5.1.0 - Unknown address error 550-'5.7.1 No thanks'",
	},
	SenderRefused: {
		"550 5.1.0 <a@example.com>: Sender address rejected: User unknown", "553 5.1.8 Domain not found",
		"550 Domain of sender address a@example.com does not exist", "550 5.1.1 Relaying denied",
		"550 Client host rejected: cannot find your hostname", "550 Your domain does not exist",
		"550 Invalid address in header", "550 Requested action not taken: mailbox unavailable, invalid DNS record",
	},
	Undeliverable: {
		"450 4.1.1 User unknown", "450 No such user", "554 5.4.6 Too long a way", "552 5.3.4 No",
		"Host not found, and the message has been in the queue too long",
	},
	Unclear: {
		"", "550 Mailbox unavailable", "554 Transaction failed at 10.5.1.1", "5.1.0 - Unknown address error 550-'No'",
		"送信先のメールアドレスが見つからないか、送信先メールサーバの事由により送信できませんでした。",
	},
}

func TestClassify(t *testing.T) {
	for want, texts := range replies {
		for _, text := range texts {
			assert.Equal(t, want, Classify(Failure{Text: text}), text)
		}
		assert.NotContains(t, reason.Of(reason.Code(want)).In(words.Japanese), "reason.")
	}
}

func TestUnknownUserAfterDataIsAFilter(t *testing.T) {
	for text, want := range map[string]Cause{
		"550 Unknown user a@docomo.ne.jp":                     Filtered,
		"550 <a@ezweb.ne.jp>: User unknown":                   Filtered,
		"550 5.1.1 User unknown":                              NoSuchMailbox,
		"554 dd This user doesn't have a yahoo.co.jp account": NoSuchMailbox,
	} {
		assert.Equal(t, want, Classify(Failure{Text: text, AfterData: true}), text)
	}
}

func TestALimitOrAPolicyIsNeverDeadWhateverItsCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		status := rapid.StringMatching(`[45]\.[0-7]\.(10|[0-9])`).Draw(t, "status")
		start := rapid.SampledFrom([]string{"550 ", "550 Recipient address rejected: "}).Draw(t, "start")
		text := rapid.SampledFrom([]string{
			"Rate limit exceeded", "Refused by local policy", "Listed in a blocklist", "Please slow down",
			"High mail volume", "Taken for junk", "No bulk mail", "Users' complaints",
			"192.0.2.1 is listed at example.org",
		}).Draw(t, "text")
		assert.False(t, Classify(Failure{Status: status, Text: start + text}).Dead())
	})
}
