package importer

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
	"scoutmail/internal/scout/place"
)

// The functions here each read a cell that is not empty as one type of value.

func checkLength(text string, limit int) error {
	if len(text) > limit && utf8.RuneCountInString(text) > limit {
		return fmt.Errorf("longer than %d characters", limit)
	}
	return nil
}

// mangled is what a spreadsheet leaves of a long number or a broken formula.
var mangled = regexp.MustCompile(`^(\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?))$`)

func checkID(id string) error {
	if strings.ContainsFunc(id, unicode.IsControl) || !utf8.ValidString(id) {
		return errors.New("an id cannot contain a line break or control character")
	}
	return checkLength(id, scout.MaxIDLength)
}

func parseID(in input) (string, error) {
	if in.Form == table.Typed && strings.ContainsAny(in.Text, "+#") && mangled.MatchString(in.Text) {
		return "", errors.New("a spreadsheet has turned the id into a rounded number or an error; " +
			"format the column as text and export it again")
	}
	return in.Text, checkID(in.Text)
}

func parseCompanyID(in input) (string, error) {
	if strings.ContainsAny(in.Text, scout.ListSeparators) {
		return "", errors.New("a company id cannot contain a list separator (| ; , 、) or a line break")
	}
	return parseID(in)
}

// foreignList is a list as Python or PostgreSQL prints it. Split at commas, its items would match nothing.
var foreignList = regexp.MustCompile(`(?s)^(\[.*\]|\{.*\})$`)

func isListSeparator(r rune) bool { return strings.ContainsRune(scout.ListSeparators, r) }

func parseList(in input, parseItem func(input) (string, error)) ([]string, error) {
	texts := in.Items
	if in.Form != table.List {
		var isJSON bool
		if strings.HasPrefix(in.Text, "[") {
			texts, isJSON = table.ParseList(in.Text)
		}
		switch {
		case isJSON:
		case foreignList.MatchString(in.Text):
			return nil, errors.New(`write the list as a|b or ["a","b"]`)
		default:
			texts = strings.FieldsFunc(in.Text, isListSeparator)
		}
	}
	if len(texts) > scout.MaxListItems {
		return nil, fmt.Errorf("more than %d items", scout.MaxListItems)
	}
	items := make([]string, 0, len(texts))
	for i, text := range texts {
		if in.Text = unguard(trim(text)); in.Text == "" {
			continue
		}
		item, err := parseItem(in)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		items = append(items, item)
	}
	return items, nil
}

func parseLabel(in input) (string, error) {
	label := strings.ReplaceAll(value.Normalize(in.Text), "\n", " ")
	return label, checkLength(label, scout.MaxLabelLength)
}

func parseLabels(in input) ([]string, error) {
	// The semicolon of R&amp;D separates nothing.
	in.Text = value.Unescape(in.Text)
	return parseList(in, parseLabel)
}

func parseCompanies(in input) ([]string, error) { return parseList(in, parseCompanyID) }

func parsePlaces(in input) ([]string, error) {
	places, err := parseLabels(in)
	places = place.Join(places)
	seen := map[string]bool{}
	for i := range places {
		if prefecture, ok := place.Prefecture(places[i]); ok {
			places[i] = prefecture
		}
	}
	return slices.DeleteFunc(places, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	}), err
}

func parseEmail(in input) (string, error) { return scout.ParseEmail(in.Text) }

func parseMoment(in input) (m value.Moment, err error) {
	if in.Number != "" {
		if in.Text, err = in.SheetDate(); err != nil {
			return m, errors.New("the cell's number is not a date")
		}
	}
	return value.ParseTime(in.Text, in.zone)
}

func parseTime(in input) (time.Time, error) {
	m, err := parseMoment(in)
	return m.Start, err
}

func numberWith(limit int, units ...string) func(input) (scout.Opt[float64], error) {
	return func(in input) (scout.Opt[float64], error) {
		number, err := value.Number(in.number(), float64(limit), units...)
		return scout.Some(number), err
	}
}

func countWith(limit int, units ...string) func(input) (scout.Opt[int], error) {
	return func(in input) (scout.Opt[int], error) {
		count, err := value.Count(in.number(), limit, units...)
		return scout.Some(count), err
	}
}

// oneOf reads a word that stands for one of a few values.
func oneOf[V any](expected string, meanings map[string]V) func(input) (V, error) {
	return func(in input) (V, error) {
		meaning, found := meanings[scout.Fold(in.Text)]
		if !found {
			return meaning, errors.New("expected " + expected)
		}
		return meaning, nil
	}
}

var languageNamed = oneOf("ja or en", map[string]scout.Locale{
	"ja": scout.Japanese, "jp": scout.Japanese, "japanese": scout.Japanese, "日本語": scout.Japanese,
	"en": scout.English, "english": scout.English, "英語": scout.English,
})

// parseLocale drops the region of ja-JP or en_US.
func parseLocale(in input) (string, error) {
	if i := strings.IndexAny(in.Text, "-_"); i >= 0 {
		in.Text = in.Text[:i]
	}
	locale, err := languageNamed(in)
	return string(locale), err
}

// clockSkew allows for a platform whose clock runs a little ahead of ours.
const clockSkew = time.Minute

func parseConsent(in input) (time.Time, error) {
	at, err := parseTime(in)
	if err == nil && time.Until(at) > clockSkew {
		err = errors.New("consent is dated in the future")
	}
	return at, err
}

func parseURL(in input) (string, error) {
	link, err := url.Parse(in.Text)
	if err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" {
		return "", errors.New("expected a link that starts with https:// or http://")
	}
	return in.Text, checkLength(in.Text, scout.MaxLineLength)
}

func parseDeadline(in input) (time.Time, error) {
	m, err := parseMoment(in)
	return m.End(), err
}

func parseKeywords(in input) (string, error) {
	keywords := value.Normalize(in.Text)
	_, err := scout.ParseKeywords(keywords)
	return keywords, err
}
