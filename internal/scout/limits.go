package scout

// Limits of one record's fields, in characters. Each fits its column whatever the characters are.
const (
	MaxIDLength    = 255
	MaxLabelLength = 255     // an item of a list, or an exclusion's reason
	MaxLineLength  = 8_000   // a name, title or URL
	MaxTextLength  = 500_000 // a resume or description
	MaxListItems   = 10_000
	// MaxMessageLength keeps a mail of several jobs short enough to be read.
	MaxMessageLength = 2_000
)

// The highest quota and the highest boost.
const (
	MaxQuota = 1_000_000_000
	MaxBoost = 100
)

// Limits of what a platform declares.
const (
	MaxOwnFields       = 100 // of both sides together
	MaxFieldNameLength = 40
	MaxLabels          = 50_000 // of all fields together
	MaxOwnNumber       = 1e12   // above or below zero
	MaxLabelDepth      = 10
)
