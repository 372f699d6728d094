package reason

// The highest pay of a job that is not paid by the year.
const (
	PaysMonthlyUpTo Code = "pays_monthly_up_to"
	PaysHourlyUpTo  Code = "pays_hourly_up_to"
)
