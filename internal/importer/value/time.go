package value

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"scoutmail/internal/scout"
)

var (
	errNotTime   = errors.New("this is not a date such as 2026-04-01, 2026/4/1 9:30 or 2026-04-01T09:30:00+09:00")
	errNoSuchDay = errors.New("there is no such date or time")

	// Each of these has the year, month and day, then the rest.
	yearFirst = regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?: ?日|\b|(t.*))(.*)$`)
	compact   = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:_?(\d{4}(?:\d\d)?(?:\D.*)?)|([t (].*))?$`)

	yearLast = regexp.MustCompile(`^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b`)
	era      = regexp.MustCompile(`^(令和?|平成?|昭和?|[rhs])[ .]?(\d{1,2}|元)`)
	// eraStarts has the year before each era's first.
	eraStarts = map[string]int{
		"令和": 2018, "令": 2018, "r": 2018, "平成": 1988, "平": 1988, "h": 1988, "昭和": 1925, "昭": 1925, "s": 1925,
	}
	named = regexp.MustCompile(`^(?:[a-z]{3,9},? )?([a-z]{3,9}\.? \d{1,2}|\d{1,2}[ -][a-z]{3,9}\.?)` +
		`,?[ -](\d{4})\b,?(.*)$`)
	ordinal = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	// unixDate is what the date command prints: Wed Apr 1 09:30:00 JST 2026.
	unixDate = regexp.MustCompile(`^[a-z]{3} ([a-z]{3} \d{1,2}) (\d\d:.*) (\d{4})$`)

	// beforeClock is a weekday, or what joins a date to its time.
	beforeClock = regexp.MustCompile(`^ ?(\((?:[月火水木金土日祝曜・]+|(?:mon|tue|wed|thu|fri|sat|sun)[a-z.]*)\)|` +
		`[月火水木金土日]曜日?)?(,| ?at )?`)
	oneDigit   = regexp.MustCompile(`([時分:])(\d(?:[分秒: ]|$))`)
	clockWords = strings.NewReplacer("時半", "時30分", "正午", "12時", "a.m.", "am", "p.m.", "pm", "時 ", "時", "分 ", "分")
	// clock has the half of the day, the hour, minute, second and fraction, the half again, and the zone.
	clock = regexp.MustCompile(`^t?(午前|午後|am|pm)? ?` +
		`(\d{1,2})(?:時|[:時]?(\d\d)(?:分|[:分]?(\d\d)秒?(?:[.,](\d{1,9}))?)?)? ?(午前|午後|am|pm)? ?([^\d:.].*)?$`)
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
	layout := likelyLayout(text)
	if t, err := time.ParseInLocation(layout, text, zone); err == nil {
		return Moment{t, !strings.Contains(layout, ":")}, nil
	}

	text, zone, err := cutZoneID(text, zone)
	if err != nil {
		return Moment{}, err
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
	rest := strings.TrimSpace(beforeClock.ReplaceAllString(parts[4]+parts[5], ""))
	if rest == "" {
		return Moment{start, true}, nil
	}
	t, err := atClock(year, month, day, rest, zone)
	return Moment{Start: t}, err
}

// likelyLayout guesses which of the layouts that programs and Japanese spreadsheets write text is in.
func likelyLayout(text string) string {
	switch {
	case strings.IndexByte(text, '/') == len("2006"):
		return [...]string{"2006/1/2", "2006/1/2 15:04", "2006/1/2 15:04:05"}[min(strings.Count(text, ":"), 2)]
	case len(text) == len(time.DateOnly):
		return time.DateOnly
	case len(text) == len(time.DateTime):
		return time.DateTime
	}
	return time.RFC3339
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
	if !strings.ContainsFunc(text, unicode.IsLower) {
		return text
	}
	english := unixDate.ReplaceAllString(ordinal.ReplaceAllString(text, "$1"), "$1 $3 $2")
	if parts := named.FindStringSubmatch(english); parts != nil {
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
	text = clockWords.Replace(text)
	// Twice, since the minute and the second of 9:5:7 share a colon.
	text = oneDigit.ReplaceAllString(oneDigit.ReplaceAllString(text, "${1}0$2"), "${1}0$2")
	parts := clock.FindStringSubmatch(text)
	if parts == nil || parts[3]+parts[6] == "" && !strings.Contains(text, "時") {
		return time.Time{}, errNotTime
	}
	zone, err := parseZone(parts[7], zone)
	if err != nil {
		return time.Time{}, err
	}
	hour, minute, second := digits(parts[2]), digits(parts[3]), digits(parts[4])
	nanos := digits((parts[5] + "000000000")[:9])
	half := cmp.Or(parts[1], parts[6])
	pastMidnight := hour*3600+minute*60+second > 24*3600
	if minute > 59 || second > 59 || pastMidnight || half != "" && hour > 12 {
		return time.Time{}, errNoSuchDay
	}
	switch half {
	case "am", "午前":
		hour %= 12
	case "pm", "午後":
		hour = hour%12 + 12
	}
	return time.Date(year, month, day, hour, minute, second, nanos, zone), nil
}

// digits reads what a pattern has matched as a number, and anything else as 0.
func digits(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
