package reason

// What explain and compare say about a pair, besides the decisions that they quote.
const (
	InMail            Code = "in_mail"
	InSlot            Code = "in_slot"
	Inferred          Code = "inferred"
	RunPruned         Code = "run_pruned"
	MailHas           Code = "mail_has"
	OptedOutInRun     Code = "opted_out_in_run"
	LeftOutOfRun      Code = "left_out_of_run"
	FailsRules        Code = "fails_rules"
	ShortlistFull     Code = "shortlist_full"
	InHistory         Code = "in_history"
	AwaitingSlot      Code = "awaiting_slot"
	PassesEveryRule   Code = "passes_every_rule"
	JobNotInRun       Code = "job_not_in_run"
	CandidateNotInRun Code = "candidate_not_in_run"
	SizesDiffer       Code = "sizes_differ"
	ClosedOrDead      Code = "closed_or_dead"
	RuleRemoves       Code = "rule_removes"
)
