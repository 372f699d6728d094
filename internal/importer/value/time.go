package value

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"scoutmail/internal/scout"
)

var (
	errNotTime   = errors.New("this is not a date such as 2026-04-01, 2026/4/1 9:30 or 2026-04-01T09:30:00+09:00")
	errNoSuchDay = errors.New("there is no such date or time")

	// Each of these has the year, month and day, then the rest.
	yearFirst = regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?: ?日|\b|(t.*))(.*)$`)
	compact   = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(t.*)?( .*)?$`)

	yearLast  = regexp.MustCompile(`^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b`)
	era       = regexp.MustCompile(`^(令和|平成) ?(\d{1,2}|元)`)
	eraStarts = map[string]int{"令和": 2018, "平成": 1988}
	named     = regexp.MustCompile(`^(?:[a-z]{3,9}, )?([a-z]{3,9}\.? \d{1,2}|\d{1,2}[ -][a-z]{3,9}\.?)` +
		`,?[ -](\d{4})\b,?(.*)$`)
	weekday  = regexp.MustCompile(`^ ?\([^\d()]{1,9}\)`)
	oneDigit = regexp.MustCompile(`\b(\d[分秒])`)
	clock    = regexp.MustCompile(`^t?(午前|午後)?` +
		`(\d{1,2})(?:時|[:時]?(\d\d)(?:分|[:分]?(\d\d)秒?(?:[.,](\d{1,9}))?)?) ?(am|pm)?` +
		` ?(?:(z|utc|gmt|jst)|(?:utc|gmt)?([+-])(\d\d):?(\d\d)?)?$`)
)

// Moment is an instant, or a day with no time.
type Moment struct {
	// Start is the instant, or the day's first.
	Start    time.Time
	WholeDay bool
}

// End returns the instant, or the last of the day that MySQL can tell from the next.
func (m Moment) End() time.Time {
	if !m.WholeDay {
		return m.Start
	}
	end := m.Start.AddDate(0, 0, 1).Add(-time.Microsecond)
	if end.After(lastInstant) {
		return lastInstant
	}
	return end
}

var lastInstant = time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)

// ParseTime reads a date, with or without a time. One with no zone of its own is in zone.
func ParseTime(text string, zone *time.Location) (Moment, error) {
	m, err := parseTime(text, zone)
	if err == nil && m.Start.Year() < 1900 {
		return Moment{}, errors.New("the date is before 1900")
	}
	if m.Start = m.Start.Truncate(time.Microsecond); m.Start.After(lastInstant) {
		m.Start = lastInstant
	}
	return m, err
}

func parseTime(text string, zone *time.Location) (Moment, error) {
	if len(text) > maxBytes {
		return Moment{}, errTooLong
	}
	// What programs write is read without the patterns, which cost ten times as much.
	layout := time.RFC3339
	switch len(text) {
	case len(time.DateOnly):
		layout = time.DateOnly
	case len(time.DateTime):
		layout = time.DateTime
	}
	if t, err := time.ParseInLocation(layout, text, zone); err == nil {
		return Moment{t, layout == time.DateOnly}, nil
	}

	text = toYearFirst(strings.Join(strings.Fields(scout.Fold(text)), " "))
	parts := yearFirst.FindStringSubmatch(text)
	if parts == nil {
		parts = compact.FindStringSubmatch(text)
	}
	switch {
	case parts == nil && yearLast.MatchString(text):
		return Moment{}, errors.New("the order of day, month and year is ambiguous; " +
			"write the year first, as in 2026-04-01")
	case parts == nil && plainNumber.MatchString(text):
		return Moment{}, errors.New("this is a bare number, perhaps a spreadsheet's day count or a Unix time; " +
			"format it as a date such as 2026-04-01")
	case parts == nil:
		return Moment{}, errNotTime
	}
	year, month, day := digits(parts[1]), time.Month(digits(parts[2])), digits(parts[3])
	if t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC); t.Month() != month || t.Day() != day {
		return Moment{}, errNoSuchDay
	}
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	rest := strings.TrimSpace(weekday.ReplaceAllString(parts[4]+parts[5], ""))
	if rest == "" {
		return Moment{start, true}, nil
	}
	t, err := atClock(year, month, day, rest, zone)
	return Moment{Start: t}, err
}

// toYearFirst rewrites a Japanese era, an English month name, or a day and month that can be read only one way.
func toYearFirst(text string) string {
	if parts := yearLast.FindStringSubmatch(text); parts != nil && len(parts[3]) == 4 {
		month, day := min(digits(parts[1]), digits(parts[2])), max(digits(parts[1]), digits(parts[2]))
		if day > 12 || day == month {
			return fmt.Sprintf("%s-%d-%d%s", parts[3], month, day, text[len(parts[0]):])
		}
	}
	if parts := era.FindStringSubmatch(text); parts != nil {
		return strconv.Itoa(eraStarts[parts[1]]+max(digits(parts[2]), 1)) + text[len(parts[0]):]
	}
	if parts := named.FindStringSubmatch(text); parts != nil {
		date := strings.NewReplacer("-", " ", ".", "").Replace(parts[1]) + " " + parts[2]
		for _, layout := range []string{"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006"} {
			if t, err := time.Parse(layout, date); err == nil {
				return t.Format(time.DateOnly) + parts[3]
			}
		}
	}
	return text
}

func atClock(year int, month time.Month, day int, text string, zone *time.Location) (time.Time, error) {
	parts := clock.FindStringSubmatch(oneDigit.ReplaceAllString(text, "0$1"))
	if parts == nil {
		return time.Time{}, errNotTime
	}
	hour, minute, second := digits(parts[2]), digits(parts[3]), digits(parts[4])
	nanos := digits((parts[5] + "000000000")[:9])
	half := cmp.Or(parts[1], parts[6])
	pastMidnight := hour*3600+minute*60+second > 24*3600
	if minute > 59 || second > 59 || pastMidnight || half != "" && hour > 12 || digits(parts[9]) > 23 {
		return time.Time{}, errNoSuchDay
	}
	switch half {
	case "am", "午前":
		hour %= 12
	case "pm", "午後":
		hour = hour%12 + 12
	}
	switch {
	case parts[7] == "jst":
		zone = time.FixedZone("", 9*3600)
	case parts[7] != "":
		zone = time.UTC
	case parts[8] != "":
		zone = time.FixedZone("", digits(parts[8]+"1")*(digits(parts[9])*3600+digits(parts[10])*60))
	}
	return time.Date(year, month, day, hour, minute, second, nanos, zone), nil
}

// digits reads what a pattern has matched as a number, and anything else as 0.
func digits(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
