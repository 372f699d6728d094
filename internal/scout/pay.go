package scout

// PayPeriod is the time that an amount of pay is for. Empty means PerYear.
type PayPeriod string

// The periods of pay.
const (
	PerYear  PayPeriod = "year"
	PerMonth PayPeriod = "month"
	PerHour  PayPeriod = "hour"
)

var payPeriodChoices = []Choice{
	{string(PerYear), "yearly|annual|annually|per year|yr|年|年収|年俸|年俸制|年額|年給"},
	{string(PerMonth), "monthly|per month|mo|月|月給|月給制|月収|月額|月俸"},
	{string(PerHour), "hourly|per hour|hr|時|時間|時給|時給制|時間給|時間額"},
}
