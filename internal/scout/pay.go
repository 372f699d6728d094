package scout

import (
	"fmt"
	"math"
	"strings"
)

// PayPeriod is the time that an amount of pay is for. Empty means PerYear.
type PayPeriod string

// The periods of pay.
const (
	PerYear  PayPeriod = "year"
	PerMonth PayPeriod = "month"
	PerHour  PayPeriod = "hour"
)

var payPeriodChoices = []Choice{
	{string(PerYear), "yearly|annual|annually|per year|yr|年|年収|年俸|年俸制|年額|年給"},
	{string(PerMonth), "monthly|per month|mo|月|月給|月給制|月収|月額|月俸|日給月給|日給月給制"},
	{string(PerHour), "hourly|per hour|hr|時|時間|時給|時給制|時間給|時間額"},
}

// The basis on which pay is compared: a year of 12 months, or of 52 weeks of 40 hours.
const (
	monthsInYear = 12
	hoursInYear  = 52 * 40
)

func (p PayPeriod) timesInYear() float64 {
	switch p {
	case PerMonth:
		return monthsInYear
	case PerHour:
		return hoursInYear
	}
	return 1
}

// Yearly returns a year's pay, given the pay for one period.
func (p PayPeriod) Yearly(amount float64) int64 { return int64(math.Round(amount * p.timesInYear())) }

// Of returns the pay for one period, to two decimals. It is the inverse of Yearly.
func (p PayPeriod) Of(yearly int64) float64 {
	return math.Round(float64(yearly)/p.timesInYear()*100) / 100
}

// Currency is the one that all of an installation's pay is in. Empty means Yen.
type Currency string

// The currencies, by their codes in ISO 4217.
const (
	Yen    Currency = "JPY"
	Dollar Currency = "USD"
	Euro   Currency = "EUR"
	Pound  Currency = "GBP"
)

var currencySymbols = map[Currency]string{Yen: "¥", Dollar: "$", Euro: "€", Pound: "£"}

// ParseCurrency reads a currency's code.
func ParseCurrency(text string) (Currency, error) {
	currency := Currency(strings.ToUpper(text))
	if currencySymbols[currency] == "" {
		return "", fmt.Errorf("%q is not one of JPY, USD, EUR and GBP", text)
	}
	return currency, nil
}

// IsYen reports whether the currency is the default.
func (c Currency) IsYen() bool { return c == "" || c == Yen }

// Symbol returns the sign that goes before an amount.
func (c Currency) Symbol() string {
	if c.IsYen() {
		return currencySymbols[Yen]
	}
	return currencySymbols[c]
}
