package scout

// QuotaUse counts the mails that carry a job, or one of a company's jobs, on a date and in that date's whole month.
type QuotaUse struct {
	Day, Month int
}

// Plus returns the sum of two counts.
func (u QuotaUse) Plus(other QuotaUse) QuotaUse {
	return QuotaUse{Day: u.Day + other.Day, Month: u.Month + other.Month}
}

// QuotaUses holds the counts of some jobs and companies. One that is missing has used nothing.
type QuotaUses struct {
	Jobs      map[JobNum]QuotaUse
	Companies map[string]QuotaUse
}

// NewQuotaUses returns counts that are all zero.
func NewQuotaUses() QuotaUses {
	return QuotaUses{Jobs: map[JobNum]QuotaUse{}, Companies: map[string]QuotaUse{}}
}

// CompanyTerms is what a platform has agreed with a company. The quotas cover the company's own jobs, and not those of
// its subsidiaries.
type CompanyTerms struct {
	Name         string
	DailyQuota   Opt[int]
	MonthlyQuota Opt[int]
}

// HasQuota reports whether either quota is set.
func (t CompanyTerms) HasQuota() bool { return t.DailyQuota.Valid || t.MonthlyQuota.Valid }

// KeepRefusals takes the lower quotas of other terms. It reports whether there were any.
func (t *CompanyTerms) KeepRefusals(other CompanyTerms) bool {
	lowerDaily := lowerQuota(&t.DailyQuota, other.DailyQuota)
	lowerMonthly := lowerQuota(&t.MonthlyQuota, other.MonthlyQuota)
	return lowerDaily || lowerMonthly
}

// Company is all that `import companies` sets.
type Company struct {
	Affiliation
	CompanyTerms
}
