package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scoutmail/internal/scout"
)

// fieldsOf returns the importer's side of the fields in the catalogue.
func fieldsOf[R any](catalogue scout.Fields[R]) []field[R] {
	fields := make([]field[R], len(catalogue))
	for i, f := range catalogue {
		fields[i] = field[R]{f.Name, f.Aliases, accessOf(f)}
	}
	return fields
}

// accessOf chooses by a field's type how its cells are read.
func accessOf[R any](f *scout.Field[R]) access[R] {
	if at, isOwn := f.At.(scout.OwnAt[R]); isOwn {
		return ownAccess(f, at)
	}
	text, _ := f.At.(scout.TextAt[R])
	items, _ := f.At.(scout.ListAt[R])
	moment, _ := f.At.(scout.TimeAt[R])
	switch f.Type {
	case scout.TypeID:
		return into(identity, text, parseID)
	case scout.TypeEmail:
		return into(words, text, parseEmail)
	case scout.TypeLine:
		return intoText(text, lineUpTo(scout.MaxLineLength))
	case scout.TypeLongText:
		return intoText(text, textUpTo(cmp.Or(f.Max, scout.MaxTextLength)))
	case scout.TypeURL:
		return into(words, text, parseURL)
	case scout.TypeKeywords:
		return intoText(text, parseKeywords)
	case scout.TypeLocale:
		return into(words, text, parseLocale)
	case scout.TypeChoice:
		return into(words, text, choiceOf(f.Choices))
	case scout.TypeCompanyID:
		if f.Required {
			return into(reference, text, parseCompanyID)
		}
		return into(words, text, parseCompanyID)
	case scout.TypeCompanyIDs:
		return into(list, items, parseCompanies)
	case scout.TypeLabels:
		labels := intoTexts(items, labelsOf(f))
		labels.unrecognised = countUnlisted(f)
		return labels
	case scout.TypePlaces:
		places := intoTexts(items, parsePlaces)
		places.unrecognised = countUnknownPlaces(f)
		return places
	case scout.TypeTime:
		return into(instant, moment, parseTime)
	case scout.TypeConsent:
		return into(instant, moment, parseConsent)
	case scout.TypeDeadline:
		return into(instant, moment, parseDeadline)
	case scout.TypeNumber:
		return into(quantity, f.At.(scout.NumberAt[R]), numberOf(f))
	case scout.TypeCount:
		return into(quantity, f.At.(scout.CountAt[R]), countWith(f.Max, f.Units...))
	case scout.TypePay:
		return payAccess[R]()
	case scout.TypeStatus:
		// The schema's statusRules read and copy the status, because several columns may give it.
		return access[R]{shape: flag, copy: func(_, _ *R) {}}
	}
	panic(fmt.Sprintf("field %s: type %d cannot be imported", f.Name, f.Type))
}

// choiceOf reads one of the choices, by its value or by another spelling.
func choiceOf(choices []scout.Choice) func(input) (string, error) {
	var values []string
	meanings := map[string]string{}
	for _, choice := range choices {
		values = append(values, choice.Value)
		for spelling := range strings.SplitSeq(choice.Value+"|"+choice.Spellings, "|") {
			meanings[spelling] = choice.Value
		}
	}
	last := len(values) - 1
	return oneOf(strings.Join(values[:last], ", ")+" or "+values[last], meanings)
}

// checkRequired reports the first required field that a record lacks.
func checkRequired[R any](catalogue scout.Fields[R], record *R) error {
	i := slices.IndexFunc(catalogue, func(f *scout.Field[R]) bool { return f.Required && !f.IsSet(record) })
	if i < 0 {
		return nil
	}
	return fmt.Errorf("%s: a new record needs a value, and a known one cannot lose it", catalogue[i].Name)
}
