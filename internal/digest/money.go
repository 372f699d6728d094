package digest

import (
	"cmp"
	"math"

	textlanguage "golang.org/x/text/language"
	"golang.org/x/text/message"

	"scoutmail/internal/scout"
)

// The units in which Japanese counts large amounts.
const (
	unitMan = 10_000
	unitOku = unitMan * unitMan
)

var englishNumbers = message.NewPrinter(textlanguage.English)

func commas(n int64) string { return englishNumbers.Sprint(n) }

// man writes an amount as Japanese job ads do, in 万 and 億, unless that would round it.
func man(n int64) string {
	switch {
	case n%unitMan != 0:
		return commas(n)
	case n < unitOku:
		return commas(n/unitMan) + "万"
	case n%unitOku == 0:
		return commas(n/unitOku) + "億"
	}
	return commas(n/unitOku) + "億" + man(n%unitOku)
}

// money writes an amount with its currency, as a reader of the language expects it. It writes nothing for 0.
func (r *Renderer) money(amount float64, locale scout.Locale) string {
	switch {
	case amount == 0:
		return ""
	case r.currency.IsYen() && locale != scout.English:
		return man(int64(math.Round(amount))) + "円"
	case r.currency.IsYen() || amount == math.Trunc(amount):
		return r.currency.Symbol() + commas(int64(math.Round(amount)))
	}
	return r.currency.Symbol() + englishNumbers.Sprintf("%.2f", amount)
}

// payView is a job's pay as its employer gave it. An end that is not given is empty.
type payView struct {
	From, To string
	Period   scout.PayPeriod
}

// withWishes writes out the pay that a candidate asks for. Beside monthly or hourly pay, a yearly amount would puzzle.
func (r *Renderer) withWishes(reasons []reason, job *scout.Job, locale scout.Locale) []reason {
	if cmp.Or(job.SalaryPeriod, scout.PerYear) == scout.PerYear {
		for i := range reasons {
			reasons[i].Wish = r.money(float64(reasons[i].Pay), locale)
		}
	}
	return reasons
}
