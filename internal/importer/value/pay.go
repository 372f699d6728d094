package value

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

// maxPayBytes leaves room for remarks.
const maxPayBytes = 1000

// PayUnit is what a column's header says of its cells. What it does not say is empty.
type PayUnit struct {
	// Size is what a bare number counts: 10,000 under 年収(万円).
	Size     float64
	Period   scout.PayPeriod
	Currency scout.Currency
}

// ParsePayUnit reads a header such as 年収(万円) or hourly_rate.
func ParsePayUnit(header string) (unit PayUnit, err error) {
	header = strings.ReplaceAll(scout.Fold(header), "_", " ")
	// The shorter period comes first, since 希望年収(月額) holds monthly amounts.
	for _, period := range []scout.PayPeriod{scout.PerHour, scout.PerMonth, scout.PerYear} {
		if words := periodWords[period]; unit.Period == "" && words.MatchString(header) {
			header, unit.Period = words.ReplaceAllString(header, ""), period
		}
	}
	switch {
	case otherPeriod.MatchString(header):
		return unit, errOtherPeriod
	case strings.Contains(header, "hour") || strings.Contains(header, "(時"):
		unit.Period = scout.PerHour
	case strings.Contains(header, "month") || strings.Contains(header, "(月"):
		unit.Period = scout.PerMonth
	}
	unit.Currency = CurrencyIn(header)
	switch {
	case strings.Contains(header, "百万"):
		unit.Size = 1e6
	case strings.Contains(header, "万"):
		unit.Size = 1e4
	case strings.Contains(header, "千"):
		unit.Size = 1e3
	case unit.Currency != "":
		unit.Size = 1
	}
	return unit, nil
}

// CurrencyIn returns the currency that a text names, if it names just one.
func CurrencyIn(text string) scout.Currency {
	_, currency, _ := cutWords(scout.Fold(text), currencyWords)
	return currency
}

// Pay is an amount as it was written, for which Low equals High, or a range. An end that is missing is 0, which is
// also how databases say that there is no pay.
type Pay struct {
	Low, High float64
	// Period is empty if neither the cell nor its header names one.
	Period scout.PayPeriod

	Currency scout.Currency
	// Bare reports that neither the cell nor its header gives a unit or a currency.
	Bare bool
}

// ParsePay reads an amount or a range, which must be in the currency. Pay that is not disclosed has neither end.
func ParsePay(text string, unit PayUnit, currency scout.Currency) (pay Pay, err error) {
	pay = Pay{Period: unit.Period, Currency: cmp.Or(currency, scout.Yen), Bare: unit.Size == 0}
	if err := pay.checkCurrency(unit.Currency); err != nil {
		return Pay{}, err
	}
	if whole, err := strconv.ParseUint(text, 10, 32); err == nil && unit.Size <= 1 {
		pay.Low, pay.High = float64(whole), float64(whole)
		return pay, nil
	}
	if len(text) > maxPayBytes {
		return Pay{}, fmt.Errorf("the value is longer than %d bytes", maxPayBytes)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = scout.Fold(line)
	}
	text = strings.Join(lines, "\n")
	rest, period, err := cutPeriod(text)
	if err != nil || undisclosed.MatchString(text) && !anyAmount.MatchString(text) {
		return Pay{}, err
	}
	rest, named, ok := cutWords(rest, currencyWords)
	if !ok {
		return Pay{}, errors.New("it names two currencies")
	}
	if err := pay.checkCurrency(named); err != nil {
		return Pay{}, err
	}
	if named != "" || period != "" && unit.Period != "" && period != unit.Period {
		unit.Size = 1
	}
	pay.Period, pay.Bare = cmp.Or(period, unit.Period), unit.Size == 0
	pay.Low, pay.High, err = parseRange(rest, max(unit.Size, 1))
	return pay, err
}

func (p Pay) checkCurrency(named scout.Currency) error {
	if named != "" && named != p.Currency {
		return fmt.Errorf("this is in %s, and the setting currency is %s", named, p.Currency)
	}
	return nil
}

// IsSet reports whether there is an amount.
func (p Pay) IsSet() bool { return p.Low > 0 || p.High > 0 }

// believable says which amounts can be the pay for a period. Any other is for another period, or lacks its unit.
type believable struct {
	name string
	// least and most are in yen.
	least, most float64
	// A bare number from leastInMan to mostInMan can only be 万円.
	leastInMan, mostInMan float64
}

var believables = map[scout.PayPeriod]believable{
	// From 1,000, a bare number could be an hour's pay, or a year's in 千円.
	scout.PerYear:  {name: "a year's", least: 500_000, most: maxPay, leastInMan: 100, mostInMan: 999},
	scout.PerMonth: {name: "a month's", least: 10_000, most: 2_500_000, leastInMan: 10, mostInMan: 99},
	scout.PerHour:  {name: "an hour's", least: 300, most: 50_000},
}

// yenPerUnit is roughly what a dollar, a euro or a pound is worth. It only scales what is believable.
const yenPerUnit = 100

// Yearly returns the ends as a year's pay, given the period that they are for.
func (p Pay) Yearly(period scout.PayPeriod) (low, high scout.Opt[int64], err error) {
	limits := believables[period]
	if p.Currency != scout.Yen {
		limits.least, limits.most = limits.least/yenPerUnit, limits.most/yenPerUnit
	} else if p.Bare && p.within(limits.leastInMan, limits.mostInMan) {
		p.Low, p.High = p.Low*1e4, p.High*1e4
	}
	switch {
	case !p.within(limits.least, maxPay):
		return low, high, fmt.Errorf("this is too little for %s pay in %s, which is at least %.0f; give its unit and "+
			"period, as in 1200万円 or 時給1,200円, or put them in the header, as in 年収(万円); "+
			"for another currency, change the setting currency",
			limits.name, p.Currency, limits.least)
	// Pay that names its own period is believed, however high.
	case p.Period == "" && !p.within(0, limits.most):
		return low, high, fmt.Errorf("this is too much for %s pay; write its period beside it", limits.name)
	}
	end := func(amount float64) scout.Opt[int64] {
		return scout.Opt[int64]{V: period.Yearly(amount), Valid: amount > 0}
	}
	return end(p.Low), end(p.High), nil
}

// within reports whether each end that is given lies between the limits.
func (p Pay) within(least, most float64) bool {
	fits := func(amount float64) bool { return amount == 0 || least <= amount && amount <= most }
	return fits(p.Low) && fits(p.High)
}
