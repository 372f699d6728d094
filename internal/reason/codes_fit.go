package reason

// Why a job's work does not suit a person enough to be mailed.
const (
	LowFit         Code = "low_fit"
	TooLittleKnown Code = "too_little_known"
)

// What gave a pair its fit.
const (
	ByWish                Code = "by_wish"
	ByOccupation          Code = "by_occupation"
	ByInferredOccupation  Code = "by_inferred_occupation"
	ByPastOccupation      Code = "by_past_occupation"
	JobOccupationInferred Code = "job_occupation_inferred"
	BySinglingOut         Code = "by_singling_out"
	ByText                Code = "by_text"
)

// Why a job fits a candidate, as a mail says it.
const (
	FitsRelatedWork Code = "fits_related_work"
	FitsPreferred   Code = "fits_preferred"
)
