package scout

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// spreadsheetText is how a spreadsheet marks digits as text: ="0042" or '0042.
	spreadsheetText = regexp.MustCompile(`^(?:="(.*)"|'(.*))$`)
	wholeNumber     = regexp.MustCompile(`^0*(\d+?)(?:\.0+)?$`)
	japaneseForm    = regexp.MustCompile(`(株式|有限|合同|合資|合名|相互)会社|\((株|有|同|資|名|医|社|財|学|福)\)|` +
		`((一般|公益)?(社団|財団)|医療|学校|社会福祉|独立行政|特定非営利活動|npo)法人(社団|財団)?`)
	englishForm = regexp.MustCompile(
		`([ ,]+(inc|incorporated|corp|corporation|co|company|ltd|limited|llc|plc|gmbh|k\.?k|g\.?k)\.?)+$`)
)

// CompanyKey returns what is left of a company's id or name without the differences that people and spreadsheets
// make in writing it: case, width, spaces, legal form and leading zeros. It is "" if nothing is left.
// Keys are stored, so a change here needs a migration that computes them again.
func CompanyKey(text string) string {
	key := spreadsheetText.ReplaceAllString(Fold(text), "$1$2")
	if digits := wholeNumber.FindStringSubmatch(key); digits != nil {
		key = digits[1]
	} else {
		key = englishForm.ReplaceAllString(japaneseForm.ReplaceAllString(key, ""), "")
		key = strings.Map(dropSpacing, key)
	}
	meaningful := strings.ContainsFunc(key, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	if !meaningful || utf8.RuneCountInString(key) > MaxIDLength {
		return ""
	}
	return key
}

func dropSpacing(r rune) rune {
	if unicode.IsSpace(r) || r == '・' || r == ',' {
		return -1
	}
	return r
}

// BlockMeanings gives, for each block that is no company's id, the ids of the companies that have the same key.
type BlockMeanings map[string][]string
