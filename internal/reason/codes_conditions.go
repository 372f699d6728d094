package reason

// What a job or a candidate asks for, under one rule of eligibility.
const (
	AsksOpen         Code = "asks_open"
	AsksClosed       Code = "asks_closed"
	AsksUntil        Code = "asks_until"
	AsksConsent      Code = "asks_consent"
	AsksEmployer     Code = "asks_employer"
	AsksAnyOf        Code = "asks_any_of"
	AsksAllOf        Code = "asks_all_of"
	AsksNoneOf       Code = "asks_none_of"
	AsksAtLeast      Code = "asks_at_least"
	AsksAtMost       Code = "asks_at_most"
	AsksYearsBetween Code = "asks_years_between"
	AsksYearsFrom    Code = "asks_years_from"
	AsksYearsUpTo    Code = "asks_years_up_to"
	AsksUpTo         Code = "asks_up_to"
	AsksByCandidates Code = "asks_by_candidates"
	AsksSince        Code = "asks_since"
)

// What a candidate has, under one rule of eligibility.
const (
	HasNoValue             Code = "has_no_value"
	HasConsent             Code = "has_consent"
	HasConsentButPaused    Code = "has_consent_but_paused"
	HasConsentButWithdrawn Code = "has_consent_but_withdrawn"
	HasConsentButOptedOut  Code = "has_consent_but_opted_out"
	HasNoBlock             Code = "has_no_block"
	HasThisEmployer        Code = "has_this_employer"
	HasBlockedCompany      Code = "has_blocked_company"
	HasOtherBlock          Code = "has_other_block"
	HasLeastPay            Code = "has_least_pay"
	HasYears               Code = "has_years"
	HasKeywords            Code = "has_keywords"
	HasNoKeywords          Code = "has_no_keywords"
)
