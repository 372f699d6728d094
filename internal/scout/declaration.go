package scout

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Side says whose field something is.
type Side string

// The two sides of a match.
const (
	OfCandidate Side = "candidate"
	OfJob       Side = "job"
)

// OwnType is the type that a platform gives to a field of its own.
type OwnType string

// The types of a platform's own fields.
const (
	OwnLabel  OwnType = "label"
	OwnLevel  OwnType = "level"
	OwnNumber OwnType = "number"
	OwnText   OwnType = "text"
)

// Blank says what a missing value does to a rule that asks for one. If it is empty, a job's rule fails and a
// candidate's rule passes.
type Blank string

// The choices of Blank.
const (
	BlankFails  Blank = "fails"
	BlankPasses Blank = "passes"
)

// Declaration is a field that a platform adds to candidates or to jobs.
type Declaration struct {
	Name    string  `json:"name"`
	Of      Side    `json:"of"`
	Type    OwnType `json:"type"`
	Title   string  `json:"title,omitempty"`
	TitleEN string  `json:"title_en,omitempty"`
	Blank   Blank   `json:"blank,omitempty"`
}

// TitleIn returns the field's title in a language, or else in the other language, or else its name.
func (d *Declaration) TitleIn(locale Locale) string {
	return inLocale(locale, d.Title, d.TitleEN, d.Name)
}

func inLocale(locale Locale, japanese, english, fallback string) string {
	if locale == English {
		return cmp.Or(english, japanese, fallback)
	}
	return cmp.Or(japanese, english, fallback)
}

// BlankPasses reports whether a missing value passes the other side's rules.
func (d *Declaration) BlankPasses() bool {
	return d.Blank == BlankPasses || d.Blank == "" && d.Of == OfJob
}

var (
	fieldName = regexp.MustCompile(`^\pL[\pL\pN_]*$`)
	// protectedWord is a whole word of a name, so that "language" and "managed" are allowed.
	protectedWord = regexp.MustCompile(`^(min|max)?(ages?|aged|sex|genders?|dob|born|male|female|nenrei|seibetsu|` +
		`birth(day|date|year)?|(date|year)ofbirth|age(min|max|group|range|band|limit|bracket))$`)
	protectedText = regexp.MustCompile(`年齢|年令|年代|世代$|性別|男女|生年|誕生[日年]|ジェンダー|^(男性|女性|歳)$|years?.?old`)
)

// IsProtected reports whether a name or a title speaks of age or sex, which the law bars as conditions.
func IsProtected(name string) bool {
	folded := Fold(name)
	for word := range strings.FieldsFuncSeq(folded, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if protectedWord.MatchString(word) {
			return true
		}
	}
	return protectedText.MatchString(folded)
}

// Check reports what is wrong with a declaration, whatever the others are.
func (d *Declaration) Check() error {
	switch {
	case IsProtected(d.Name) || IsProtected(d.Title) || IsProtected(d.TitleEN):
		return errors.New("age and sex cannot be fields, because the law bars them as conditions of recruiting")
	case !fieldName.MatchString(d.Name) || d.Name != Fold(d.Name) || len([]rune(d.Name)) > MaxFieldNameLength:
		return fmt.Errorf("name: use up to %d lower-case letters, digits and underscores, and start with a letter",
			MaxFieldNameLength)
	case d.Of != OfCandidate && d.Of != OfJob:
		return errors.New("of: expected candidate or job")
	case ownFieldTypes[d.Type] == 0:
		return errors.New("type: expected label, level, number or text")
	case d.Blank != "" && d.Blank != BlankFails && d.Blank != BlankPasses:
		return errors.New("blank: expected fails or passes")
	}
	return nil
}

// ColumnKey is the form in which the names of columns compare: letters and digits only, folded.
func ColumnKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, Fold(name))
}
