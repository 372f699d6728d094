package reason

// Resting is why an address whose mail keeps bouncing gets none for a time.
const Resting Code = "resting"

// Why a mail bounced. These are the causes of package bounce.
const (
	NoSuchMailbox    Code = "no_such_mailbox"
	NoSuchDomain     Code = "no_such_domain"
	NoRoute          Code = "no_route"
	MailboxFull      Code = "mailbox_full"
	MailboxSuspended Code = "mailbox_suspended"
	Filtered         Code = "filtered"
	RateLimited      Code = "rate_limited"
	PolicyRefusal    Code = "policy_refusal"
	SenderRefused    Code = "sender_refused"
	Undeliverable    Code = "undeliverable"
	UnclearFailure   Code = "unclear_failure"
)
