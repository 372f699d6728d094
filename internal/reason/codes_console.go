package reason

// Why the console could not show a page, or carry out an order.
const (
	NoSuchPage       Code = "no_such_page"
	UnreadableForm   Code = "unreadable_form"
	BadDate          Code = "bad_date"
	BadSlotName      Code = "bad_slot_name"
	BadMailState     Code = "bad_mail_state"
	BadCompanyID     Code = "bad_company_id"
	WrongSlotState   Code = "wrong_slot_state"
	SlotLedgerGone   Code = "slot_ledger_gone"
	ShadowModeOn     Code = "shadow_mode_on"
	NothingToRedrive Code = "nothing_to_redrive"
	NotSuppressed    Code = "not_suppressed"
	MatchEnded       Code = "match_ended"
	NotTodaysSlot    Code = "not_todays_slot"
	MatchRunning     Code = "match_running"
	ServiceFailed    Code = "service_failed"
)

// What would make a run faster.
const (
	StartWorkerEarlier Code = "start_worker_earlier"
	EnlargeSolr        Code = "enlarge_solr"
	AddWorkers         Code = "add_workers"
	EnlargeMySQL       Code = "enlarge_mysql"
)

// Why a job fits a candidate, as a mail says it.
const (
	FitsSkills     Code = "fits_skills"
	FitsTitle      Code = "fits_title"
	FitsPlace      Code = "fits_place"
	FitsOccupation Code = "fits_occupation"
	FitsIndustry   Code = "fits_industry"
	FitsWishes     Code = "fits_wishes"
	FitsPayAbove   Code = "fits_pay_above"
	FitsPayReaches Code = "fits_pay_reaches"
	FitsYears      Code = "fits_years"
	FitsConditions Code = "fits_conditions"
)
