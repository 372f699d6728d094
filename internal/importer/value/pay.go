package value

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

const (
	// minPay is the least that is believed of a year's pay in yen. Less is an hour's or a month's, or lacks its unit.
	minPay = 500_000
	maxPay = 1e12

	// A bare number in this range can only be 万円 a year: it is too little for an hour's pay in yen, and too much
	// for a month's in 万円. From 1,000 it could be an hour's pay, or a year's in 千円.
	minBareManYen = 100
	maxBareManYen = 999
	manYen        = 1e4
)

// NoUnit is the unit under a header that names none.
const NoUnit = 0

var (
	errNotPay    = errors.New("this is not a yearly amount such as 5,000,000, 500万円 or 300万円～500万円")
	errNotYearly = errors.New("this is monthly, weekly, daily or hourly pay, and salaries must be yearly")
	errTooLittle = errors.New("this is too little for a year's pay in yen, which is at least 500,000; " +
		"give a yearly amount with its unit, such as 1200万円, or put the unit in the header, such as 年収(万円)")

	namesYen  = regexp.MustCompile(`[¥\\円]|jpy|yen`)
	notYearly = regexp.MustCompile(`[月週日時]|month|week|daily|day|hour|/ ?(mo?|hr?|wk?|d)\b`)
	payWords  = regexp.MustCompile(`(想定|希望|予定)?年[収俸額]:?|[/ ] ?(年|year|yr)$|` +
		`per year|a year|yearly|annually|annual|\(?税込み?\)?|程度|[¥\\円]|jpy|yen`)
	payRange = regexp.MustCompile(`[~〜–—−]|から| to |-`)
	payUnits = []struct {
		mark string
		size float64
	}{{"億", 1e8}, {"千万", 1e7}, {"百万", 1e6}, {"million", 1e6}, {"m", 1e6}, {"万", 1e4}, {"千", 1e3}, {"k", 1e3}}
)

// Pay is a yearly amount, for which Low equals High, or a range, which may lack either end.
// An amount of 0 is how databases say that there is none, so it lacks both.
type Pay struct {
	Low, High scout.Opt[int64]
}

// PayUnit returns what a bare number stands for under a header such as 年収(万円).
func PayUnit(header string) (float64, error) {
	header = scout.Fold(header)
	switch {
	case notYearly.MatchString(header):
		return 0, errNotYearly
	case strings.Contains(header, "百万"):
		return 1e6, nil
	case strings.Contains(header, "万"):
		return 1e4, nil
	case strings.Contains(header, "千"):
		return 1e3, nil
	case namesYen.MatchString(header):
		return 1, nil
	}
	return NoUnit, nil
}

// ParsePay reads an amount or a range. A number with no unit of its own is multiplied by unit. With NoUnit it is
// yen, or 万円 where it can be nothing else.
func ParsePay(text string, unit float64) (Pay, error) {
	pay, err := parsePay(text, max(unit, 1))
	if err == nil && unit == NoUnit && pay.within(minBareManYen, maxBareManYen) {
		if !namesYen.MatchString(scout.Fold(text)) {
			pay, err = parsePay(text, manYen)
		}
	}
	if err != nil {
		return Pay{}, err
	}
	if !pay.within(minPay, maxPay) {
		return Pay{}, errTooLittle
	}
	pay.Low.Valid, pay.High.Valid = pay.Low.V > 0, pay.High.V > 0
	return pay, nil
}

// within reports whether each end that is above 0 lies between the limits.
func (p Pay) within(least, most int64) bool {
	fits := func(yen int64) bool { return yen == 0 || least <= yen && yen <= most }
	return fits(p.Low.V) && fits(p.High.V)
}

func parsePay(text string, unit float64) (Pay, error) {
	if yen, err := strconv.ParseUint(text, 10, 32); err == nil && unit == 1 {
		return Pay{scout.Some(int64(yen)), scout.Some(int64(yen))}, nil
	}
	if len(text) > maxBytes {
		return Pay{}, errTooLong
	}
	if text = scout.Fold(text); notYearly.MatchString(text) {
		return Pay{}, errNotYearly
	}
	if strings.Contains(text, "円") {
		unit = 1
	}
	text = strings.TrimSpace(payWords.ReplaceAllString(text, ""))
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "−") {
		return Pay{}, errors.New("the amount is negative")
	}
	if !payRange.MatchString(text) {
		text = strings.Replace(text, "以上", "~", 1)
	}
	if high, found := strings.CutSuffix(text, "以下"); found && !payRange.MatchString(high) {
		text = "~" + high
	}
	ends := payRange.Split(strings.NewReplacer("以上", "", "以下", "").Replace(text), 3)
	if len(ends) > 2 || strings.TrimSpace(strings.Join(ends, "")) == "" {
		return Pay{}, errNotPay
	}
	high, highUnit, err := amount(ends[len(ends)-1], unit)
	if err != nil {
		return Pay{}, err
	}
	// In 300～500万円 the unit covers both ends, and in 3,000,000～500万円 it cannot.
	low, _, err := amount(ends[0], highUnit)
	if err != nil || high.Valid && low.V > high.V && highUnit != unit && len(ends[0]) > len("9,999") {
		low, _, err = amount(ends[0], unit)
	}
	if err == nil && high.Valid && low.V > high.V {
		err = errors.New("the range starts above its end")
	}
	return Pay{low, high}, err
}

// amount reads a sum such as 1億2,000万, and returns the unit that it ends in.
func amount(text string, bareUnit float64) (yen scout.Opt[int64], lastUnit float64, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return yen, bareUnit, nil
	}
	total := 0.0
	for _, unit := range payUnits {
		digits, rest, found := strings.Cut(text, unit.mark)
		if !found {
			continue
		}
		number, err := decimal(digits)
		if err != nil {
			return yen, 0, errNotPay
		}
		total, text, lastUnit = total+number*unit.size, strings.TrimSpace(rest), unit.size
	}
	if text != "" {
		number, err := decimal(text)
		switch {
		case err != nil:
			return yen, 0, errNotPay
		case lastUnit != 0:
			total += number
		case bareUnit == 1 && pointAndThree.MatchString(text):
			return yen, 0, errAmbiguous
		case bareUnit > 1 && number >= 1e6:
			return yen, 0, errors.New("the amount is too large for its unit; end an amount in yen with 円")
		default:
			total, lastUnit = number*bareUnit, bareUnit
		}
	}
	if total > maxPay {
		return yen, 0, errors.New("the amount is above a trillion")
	}
	return scout.Some(int64(math.Round(total))), lastUnit, nil
}
