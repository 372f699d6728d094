package value

import (
	"errors"
	"math"
	"regexp"
	"strings"
)

const maxPay = 1e12

var (
	errNotPay = errors.New("this is not pay such as 5,000,000, 300万円～500万円, 月給24万円 or 1,200/hour")

	payRange = regexp.MustCompile(`[~〜–—−]|から| to |-`)
	atLeast  = regexp.MustCompile(`^(?:from|over|at least) (.*)$|^(.*?)(?:以上|\+| or more)$`)
	atMost   = regexp.MustCompile(`^up to (.*)$|^(.*?)(?:以下|未満|まで)$`)
	endWords = regexp.MustCompile(`^from |以上|以下|未満|まで|\+$`)
	payUnits = []struct {
		mark string
		size float64
	}{{"億", 1e8}, {"千万", 1e7}, {"百万", 1e6}, {"million", 1e6}, {"m", 1e6}, {"万", 1e4}, {"千", 1e3}, {"k", 1e3}}
)

// parseRange reads one amount or two, with no currency, period or remark. An end that is open is 0.
func parseRange(text string, unit float64) (low, high float64, err error) {
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "−") {
		return 0, 0, errors.New("the amount is negative")
	}
	if !payRange.MatchString(strings.TrimPrefix(text, "up to ")) {
		text = atMost.ReplaceAllString(text, "~$1$2")
		if before, after, found := strings.Cut(text, "以上"); found {
			text = strings.TrimPrefix(before, "~") + "~" + after
		}
		text = atLeast.ReplaceAllString(text, "$1$2~")
	}
	ends := payRange.Split(endWords.ReplaceAllString(text, ""), 3)
	if len(ends) > 2 || strings.TrimSpace(strings.Join(ends, "")) == "" {
		return 0, 0, errNotPay
	}
	high, highUnit, err := amount(ends[len(ends)-1], unit)
	if err != nil {
		return 0, 0, err
	}
	// In 300～500万円 the unit covers both ends, and in 3,000,000～500万円 it cannot.
	low, _, err = amount(ends[0], highUnit)
	if err != nil || high > 0 && low > high && highUnit != unit && len(ends[0]) > len("9,999") {
		low, _, err = amount(ends[0], unit)
	}
	if err == nil && high > 0 && low > high {
		err = errors.New("the range starts above its end")
	}
	return low, high, err
}

// amount reads a sum such as 1億2,000万, and returns the unit that it ends in. No text is 0.
func amount(text string, bareUnit float64) (total, lastUnit float64, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return 0, bareUnit, nil
	}
	for _, unit := range payUnits {
		digits, rest, found := strings.Cut(text, unit.mark)
		if !found {
			continue
		}
		number, err := decimal(digits)
		if err != nil {
			return 0, 0, errNotPay
		}
		total, text, lastUnit = total+number*unit.size, strings.TrimSpace(rest), unit.size
	}
	if text != "" {
		number, err := decimal(text)
		switch {
		case err != nil:
			return 0, 0, errNotPay
		case lastUnit != 0:
			total += number
		case bareUnit == 1 && pointAndThree.MatchString(text):
			return 0, 0, errAmbiguous
		case bareUnit > 1 && number >= 1e6:
			return 0, 0, errors.New("the amount is too large for its unit; end an amount in yen with 円")
		default:
			total, lastUnit = number*bareUnit, bareUnit
		}
	}
	if total > maxPay {
		return 0, 0, errors.New("the amount is above a trillion")
	}
	return math.Round(total*100) / 100, lastUnit, nil
}
