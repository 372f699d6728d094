package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

// ownAccess reads a column that the platform declared.
func ownAccess[R any](f *scout.Field[R], at scout.OwnAt[R]) access[R] {
	a, parse := access[R]{shape: list, copy: at.Copy}, labelsOf(f)
	switch {
	case f.Type == scout.TypeNote:
		a.shape, parse = words, asList(textUpTo(scout.MaxLineLength))
	case f.Type == scout.TypeNumber:
		a.shape, parse = quantity, asList(parseOwnNumber)
	case f.Declared.Type == scout.OwnNumber:
		parse = parseOwnNumbers
	default:
		a.takesBooleans, a.unrecognised = true, countUnlisted(f)
	}
	a.read = func(record *R, in input) error {
		items, err := parse(in)
		if err != nil {
			return err
		}
		at.Set(record, items...)
		return f.CheckValue(record)
	}
	return a
}

func asList(parse func(input) (string, error)) func(input) ([]string, error) {
	return func(in input) ([]string, error) {
		item, err := parse(in)
		return []string{item}, err
	}
}

// ownUnits may follow an own number. None of them changes the number's size, as 万 would.
var ownUnits = strings.Fields("人 名 回 社 件 時間 日 年 点 円 % hours hour days day years year people times h")

var thousands = regexp.MustCompile(`(^|[^\d,.])\d{1,3}(,\d{3})+($|[^\d,])`)

func parseOwnNumbers(in input) ([]string, error) {
	if in.Number != "" {
		return asList(parseOwnNumber)(in)
	}
	if !strings.HasPrefix(in.Text, "[") && thousands.MatchString(scout.Fold(in.Text)) {
		return nil, errors.New("a comma may mark thousands or part two numbers; write 1000, or 100|200")
	}
	return parseList(in, parseOwnNumber)
}

func parseOwnNumber(in input) (string, error) {
	text, isNegative := strings.CutPrefix(scout.Fold(in.number()), "-")
	number, err := value.Number(text, scout.MaxOwnNumber, ownUnits...)
	if isNegative {
		number = -number
	}
	return scout.NumberText(number), err
}

// labelsOf reads a column of labels. A refusal or a level that is not in the field's list would silently do nothing,
// so it rejects the row.
func labelsOf[R any](f *scout.Field[R]) func(input) ([]string, error) {
	isLevel := f.Declared != nil && f.Declared.Type == scout.OwnLevel
	mustBeListed := isLevel || f.Role == scout.HasNone && f.Labels != nil
	return func(in input) ([]string, error) {
		items, err := splitLabels(in, f.Labels)
		if err != nil || !mustBeListed {
			return items, err
		}
		i := slices.IndexFunc(items, func(item string) bool { return f.Labels.Find(item) == nil })
		switch {
		case i < 0:
			return items, nil
		case f.Labels == nil:
			return nil, errors.New("the field has no levels yet; list them with `import labels`")
		case f.Labels.IsAmbiguous(items[i]):
			return nil, fmt.Errorf("item %d is the name of several labels of %s; give its code", i+1, f.Subject)
		case isLevel:
			return nil, fmt.Errorf("item %d is not a level in the list of labels of %s", i+1, f.Subject)
		}
		return nil, fmt.Errorf("item %d is not in the list of labels of %s", i+1, f.Subject)
	}
}

// splitLabels is parseLabels, but keeps a known name whole even if it has a comma, as "Oil, gas and mining" does.
func splitLabels(in input, labels *scout.Labels) (items []string, err error) {
	parts := strings.Split(in.Text, "|")
	isWholeName := func(part string) bool {
		return strings.ContainsAny(part, scout.ListSeparators) && labels.Find(part) != nil
	}
	if in.Form == table.List || len(parts) > scout.MaxListItems || !slices.ContainsFunc(parts, isWholeName) {
		return parseLabels(in)
	}
	for _, part := range parts {
		more := []string{trim(part)}
		if in.Text = part; !isWholeName(part) {
			if more, err = parseLabels(in); err != nil {
				return nil, err
			}
		}
		items = append(items, more...)
	}
	return items, nil
}

// countUnlisted returns a function that counts a record's labels that are not in the field's list, if it has one.
func countUnlisted[R any](f *scout.Field[R]) func(*R) int {
	if f.Labels == nil {
		return nil
	}
	return countItems(f, func(item string) bool { return f.Labels.Find(item) == nil })
}

// countUnknownPlaces returns a function that counts a record's places that are neither built in nor the platform's.
func countUnknownPlaces[R any](f *scout.Field[R]) func(*R) int {
	return countItems(f, func(item string) bool { return !f.Labels.Atlas().Knows(item) })
}

func countItems[R any](f *scout.Field[R], counts func(item string) bool) func(*R) int {
	return func(record *R) (count int) {
		for _, item := range f.List(record) {
			if counts(item) {
				count++
			}
		}
		return count
	}
}

// titlesOf returns the names of the declared fields by their titles, which a file may use as the names of columns.
func titlesOf[R any](fields scout.Fields[R]) map[string]string {
	names := map[string]string{}
	for _, f := range fields {
		if f.Declared != nil && f.Role == scout.Value {
			names[f.Declared.Title], names[f.Declared.TitleEN] = f.Name, f.Name
		}
	}
	return names
}

// ownCheck returns the check of a record's own columns, of which a row may give only a part.
func ownCheck[R any](fields scout.Fields[R]) func(*R) error {
	ordered := fields.Where(func(f *scout.Field[R]) bool {
		return f.Declared != nil && (f.Declared.Type == scout.OwnLevel || f.Declared.Type == scout.OwnNumber)
	})
	return func(record *R) error {
		for i, f := range ordered {
			// A record that was retired while its field changed can come back with a value that no longer fits.
			if err := f.CheckValue(record); err != nil {
				return fmt.Errorf("%s: the stored value no longer fits, so give the column: %w", f.Name, err)
			}
			// The catalogue has a field's lower bound just before its upper one.
			if f.Role != scout.AtMost {
				continue
			}
			if low, high := ordered[i-1].Number(record), f.Number(record); low.Valid && high.Valid && low.V > high.V {
				return fmt.Errorf("%s: it is above %s", ordered[i-1].Name, f.Name)
			}
		}
		return nil
	}
}
