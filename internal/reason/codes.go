package reason

// Quoted is someone else's words, such as a relay's reply.
const Quoted Code = "quoted"

// Why a person gets no mail.
const (
	Removed          Code = "removed"
	AddressForgotten Code = "address_forgotten"
	Forgotten        Code = "forgotten"
	Withdrawn        Code = "withdrawn"
	Paused           Code = "paused"
	NoConsent        Code = "no_consent"
	Unsubscribed     Code = "unsubscribed"
	Bounced          Code = "bounced"
	Complained       Code = "complained"
	OnHold           Code = "on_hold"
	OneADay          Code = "one_a_day"
	NotAllowed       Code = "not_allowed"
	OutsideCohort    Code = "outside_cohort"
	DailyCap         Code = "daily_cap"
	SharedAddress    Code = "shared_address"
	NoJobLeft        Code = "no_job_left"
)

// Why a job is in a mail, or is not.
const (
	Chosen           Code = "chosen"
	Spread           Code = "spread"
	JobClosed        Code = "job_closed"
	Blocked          Code = "blocked"
	EmployerStopped  Code = "employer_stopped"
	NoLongerEligible Code = "no_longer_eligible"
	PairCooldown     Code = "pair_cooldown"
	EmployerCooldown Code = "employer_cooldown"
	LowScore         Code = "low_score"
	SameEmployer     Code = "same_employer"
	Outranked        Code = "outranked"
	Displaced        Code = "displaced"
	JobQuota         Code = "job_quota"
	EmployerQuota    Code = "employer_quota"
)

// What became of a mail.
const (
	Refused                Code = "refused"
	RenderFailed           Code = "render_failed"
	SlotCancelled          Code = "slot_cancelled"
	RanOut                 Code = "ran_out"
	RanOutPaused           Code = "ran_out_paused"
	RanOutHeld             Code = "ran_out_held"
	EndedWhileFrozen       Code = "ended_while_frozen"
	WorkerLost             Code = "worker_lost"
	MaybeSentBeforeRestore Code = "maybe_sent_before_restore"
)

// Why a slot waits, is stopped or was given up.
const (
	OperatorPaused         Code = "operator_paused"
	FirstSlot              Code = "first_slot"
	OddRun                 Code = "odd_run"
	MayHaveBeenHeld        Code = "may_have_been_held"
	SourceUnread           Code = "source_unread"
	SourceNeverRead        Code = "source_never_read"
	SourceStale            Code = "source_stale"
	SourceRefused          Code = "source_refused"
	RelayRefusesMail       Code = "relay_refuses_mail"
	RelayRefusesConnection Code = "relay_refuses_connection"
	RelaySilent            Code = "relay_silent"
	RelayCallsAllDead      Code = "relay_calls_all_dead"
	RelayCallsDomainDead   Code = "relay_calls_domain_dead"
	RelayBusy              Code = "relay_busy"
	SenderStopped          Code = "sender_stopped"
	AwaitingRetry          Code = "awaiting_retry"
	QuietHours             Code = "quiet_hours"
	Blackout               Code = "blackout"
	NoTimeToSend           Code = "no_time_to_send"
	TooLate                Code = "too_late"
	MatchTooLate           Code = "match_too_late"
	TrialRun               Code = "trial_run"
	Restored               Code = "restored"
	SentBeforeRestore      Code = "sent_before_restore"
)
