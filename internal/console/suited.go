package console

import (
	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// suitedView says what min_fit does to the people who have a shortlist.
type suitedView struct {
	Meters []meter
	Least  scout.Fit
}

// suited takes a count of people for each best fit. It returns nil if min_fit is off.
func (l *language) suited(bestFits []int, least scout.Fit) *suitedView {
	if least == 0 {
		return nil
	}
	people, total := map[reason.Code]int{}, 0
	for fit, count := range bestFits {
		people[policy.DecideFit(scout.Fit(fit), least).Code] += count
		total += count
	}
	row := func(key string, code reason.Code) meter {
		return meter{l.t(key), number(people[code]), float64(people[code]) / float64(total)}
	}
	return &suitedView{Least: least, Meters: []meter{
		row("fit.suited", ""), row("fit.low_fit", reason.LowFit), row("fit.too_little_known", reason.TooLittleKnown),
	}}
}
