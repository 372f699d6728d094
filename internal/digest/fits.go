package digest

import (
	"fmt"
	"strings"

	typed "scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

var fitCodes = map[reasonKind]typed.Code{
	sharedSkills:     typed.FitsSkills,
	similarTitle:     typed.FitsTitle,
	payAbove:         typed.FitsPayAbove,
	payReaches:       typed.FitsPayReaches,
	sharedPlace:      typed.FitsPlace,
	enoughYears:      typed.FitsYears,
	sharedOccupation: typed.FitsOccupation,
	sharedIndustry:   typed.FitsIndustry,
	wantedWork:       typed.FitsWishes,
	relatedWork:      typed.FitsRelatedWork,
	metWishes:        typed.FitsWishes,
	preferred:        typed.FitsPreferred,
	eligible:         typed.FitsConditions,
}

// Fits returns the facts that a mail gives for a pair, for staff to read.
func Fits(catalogue *scout.Catalogue, c *scout.Candidate, job *scout.Job, locale scout.Locale) []typed.Reason {
	var fits []typed.Reason
	for _, r := range reasonsFor(catalogue, c, job, locale) {
		text := strings.Join(r.Labels, ", ")
		switch r.Kind {
		case payAbove, payReaches:
			text = fmt.Sprint(r.Pay)
		case enoughYears:
			text = fmt.Sprint(r.Years)
		}
		fits = append(fits, typed.Reason{Code: fitCodes[r.Kind], Text: text})
	}
	return fits
}
