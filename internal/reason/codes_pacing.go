package reason

// When a person may next be mailed. Each has one of the causes below.
const (
	NotDue Code = "not_due"
	DueNow Code = "due_now"
)

// What sets the day on which a person is due.
const (
	MailPaused      Code = "mail_paused"
	OneAWeek        Code = "one_a_week"
	Unpaced         Code = "unpaced"
	NoRecentMail    Code = "no_recent_mail"
	RecentlyActive  Code = "recently_active"
	Idle            Code = "idle"
	ActivityUnknown Code = "activity_unknown"
	Unanswered      Code = "unanswered"
	NewBestJob      Code = "new_best_job"
	ManyGoodJobs    Code = "many_good_jobs"
	OnlyRelatedWork Code = "only_related_work"
	FewJobsLeft     Code = "few_jobs_left"
	AwaitsJob       Code = "awaits_job"
)

// Why a job never goes to a person again.
const (
	Applied   Code = "applied"
	Dismissed Code = "dismissed"
)

// What is wrong with an order in the console.
const (
	BadFrequency Code = "bad_frequency"
	BadPause     Code = "bad_pause"
)
