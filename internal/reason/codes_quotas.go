package reason

// Why a monthly quota keeps a job out of a mail: all of it is used, or all that the date may have of it.
const (
	JobMonthlyQuota      Code = "job_monthly_quota"
	JobMonthlyShare      Code = "job_monthly_share"
	EmployerMonthlyQuota Code = "employer_monthly_quota"
	EmployerMonthlyShare Code = "employer_monthly_share"
)
