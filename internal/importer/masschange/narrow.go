package masschange

import (
	"time"

	"scoutmail/internal/scout"
)

// NarrowCandidate applies the part of a refused row that limits mail.
func NarrowCandidate(stored, wanted *scout.Candidate) {
	stored.KeepRefusals(wanted)
	if wanted.ConsentedAt.Round(time.Microsecond).Before(stored.ConsentedAt) {
		stored.ConsentedAt = wanted.ConsentedAt
	}
	if wanted.MinSalary.V > stored.MinSalary.V && !ChangesUnit(stored.MinSalary, wanted.MinSalary) {
		stored.MinSalary = wanted.MinSalary
	}
	takeList(&stored.Locations, wanted.Locations)
}

// NarrowJob applies the part of a refused row that limits mail: its closing, and the conditions that it states.
func NarrowJob(stored, wanted *scout.Job) {
	stored.KeepRefusals(wanted)
	otherUnit := ChangesUnit(stored.SalaryMin, wanted.SalaryMin) || ChangesUnit(stored.SalaryMax, wanted.SalaryMax)
	paysLess := wanted.SalaryMax.Valid && (!stored.SalaryMax.Valid || wanted.SalaryMax.V < stored.SalaryMax.V)
	if paysLess && !otherUnit {
		stored.SalaryMin, stored.SalaryMax = wanted.SalaryMin, wanted.SalaryMax
	}
	takeList(&stored.Locations, wanted.Locations)

	to, from := &stored.Scout, &wanted.Scout
	takeList(&to.Occupations, from.Occupations)
	takeList(&to.Industries, from.Industries)
	takeList(&to.Skills, from.Skills)
	if from.Keywords != "" {
		to.Keywords = from.Keywords
	}
	if from.MinYears.V > to.MinYears.V {
		to.MinYears = from.MinYears
	}
	takeLower(&to.MaxYears, from.MaxYears)
	takeLower(&to.ActiveDays, from.ActiveDays)
	if to.MaxYears.Valid && to.MinYears.V > to.MaxYears.V {
		// The old and new ranges have nothing in common.
		to.MinYears, to.MaxYears = from.MinYears, from.MaxYears
	}
}

// takeList takes a list unless it is empty, which would admit everyone.
func takeList(stored *[]string, wanted []string) {
	if len(wanted) > 0 {
		*stored = wanted
	}
}

func takeLower[N int | float64](stored *scout.Opt[N], wanted scout.Opt[N]) {
	if wanted.Valid && (!stored.Valid || wanted.V < stored.V) {
		*stored = wanted
	}
}
