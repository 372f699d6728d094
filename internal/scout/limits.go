package scout

// Limits of one record's fields, in characters. Each fits its column whatever the characters are.
const (
	MaxIDLength    = 255
	MaxLabelLength = 255     // an item of a list, or an exclusion's reason
	MaxLineLength  = 8_000   // a name, title or URL
	MaxTextLength  = 500_000 // a resume or description
	MaxListItems   = 10_000
)
