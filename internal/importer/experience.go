package importer

import (
	"errors"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

// experienceFields says what each field of experience takes of a length or a range.
var experienceFields = map[string]func(value.Experience) (scout.Opt[float64], error){
	"years":           yearsHad,
	"scout_min_years": leastYears,
	"scout_max_years": func(e value.Experience) (scout.Opt[float64], error) { return e.Most, nil },
}

// yearsHad is the least that a candidate is sure to have.
func yearsHad(e value.Experience) (scout.Opt[float64], error) {
	return scout.Opt[float64]{V: e.Least.V, Valid: e.Least.Valid || e.Most.Valid}, nil
}

// leastYears sets no minimum for 未経験 or 1年未満. Even one of 0 would shut out those whose years are not known.
func leastYears(e value.Experience) (scout.Opt[float64], error) {
	if !e.Least.Valid && e.Most.V >= 1 {
		return e.Least, errors.New("this is an upper limit; put it in scout_max_years")
	}
	return e.Least, nil
}

// numberOf returns the parser of a field that holds a number.
func numberOf[R any](f *scout.Field[R]) func(input) (scout.Opt[float64], error) {
	take := experienceFields[f.Name]
	if take == nil {
		return numberWith(f.Max, f.Units...)
	}
	return func(in input) (scout.Opt[float64], error) {
		e, err := value.ParseExperience(in.number(), float64(f.Max))
		if err != nil {
			return scout.Opt[float64]{}, err
		}
		return take(e)
	}
}
