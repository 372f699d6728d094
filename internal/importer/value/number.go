// Package value reads numbers, pay and times as people write them. Its errors never repeat the text,
// which may be personal where columns have slipped.
package value

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

// maxBytes is far above any real spelling, and keeps the cost of a bad one small.
const maxBytes = 200

var (
	errTooLong   = fmt.Errorf("the value is longer than %d bytes", maxBytes)
	errNotNumber = errors.New("this is not a number such as 5, 2.5 or 5,000,000")

	plainNumber = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$`)
	// Each of these has the whole part, then the fraction.
	groupedNumbers = []*regexp.Regexp{
		regexp.MustCompile(`^([1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:[ '’]\d{3})+)(?:[.,](\d+))?$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$`),
		regexp.MustCompile(`^(\d+),(\d{1,2})$`),
	}
	groupMarks = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "")
)

// None reports whether text is a usual way to say that a number or date has no value.
func None(text string) bool {
	switch strings.ToLower(text) {
	case "", "-", "－", "ー", "—", "–", "n/a", "na", "nan", "none", "なし", "無し", "不問", "未定", "未設定", "応相談", "非公開":
		return true
	}
	return strings.HasPrefix(text, "0000-00-00")
}

// decimal reads folded text as a number that is not negative.
func decimal(text string) (float64, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "+")
	if plainNumber.MatchString(text) {
		return strconv.ParseFloat(text, 64)
	}
	for _, spelling := range groupedNumbers {
		if parts := spelling.FindStringSubmatch(text); parts != nil {
			return strconv.ParseFloat(groupMarks.Replace(parts[1])+"."+parts[2], 64)
		}
	}
	if strings.HasPrefix(text, "-") {
		return 0, errors.New("the number is negative")
	}
	return 0, errNotNumber
}

// Number reads a number from 0 to limit, which may be followed by one of the units.
func Number(text string, limit float64, units ...string) (float64, error) {
	if len(text) > maxBytes {
		return 0, errTooLong
	}
	text = scout.Fold(text)
	for _, unit := range units {
		if bare, found := strings.CutSuffix(text, unit); found {
			text = bare
			break
		}
	}
	number, err := decimal(text)
	if err == nil && number > limit {
		return 0, fmt.Errorf("the number is above %.0f", limit)
	}
	return number, err
}

// pointAndThree is 1.234, which is a whole number in some countries and not in others.
var (
	pointAndThree = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
	errAmbiguous  = errors.New("the point could mark thousands or decimals; write the number without it")
)

// Count is Number for a whole one.
func Count(text string, limit int, units ...string) (int, error) {
	number, err := Number(text, float64(limit), units...)
	switch {
	case err != nil:
		return 0, err
	case pointAndThree.MatchString(scout.Fold(text)):
		return 0, errAmbiguous
	case number != math.Trunc(number):
		return 0, errors.New("the number is not whole")
	}
	return int(number), nil
}
