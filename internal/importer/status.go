package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

// statusField is the one field that any number of columns may feed.
const statusField = "status"

// statusRules say how a kind's columns that stop mail combine into its status. A closed job counts as paused.
type statusRules[R any] struct {
	// columns has every known column under the key of its name.
	columns map[string]*statusColumn
	// wholeField is a field that a whole record has, and a partial update seldom does.
	wholeField string
	get        func(*R) scout.Status
	set        func(*R, scout.Status)
}

// statusColumn is one way in which platforms say that mail must stop.
type statusColumn struct {
	// names are separated by spaces.
	names string
	// read reports false for a cell that it does not understand.
	read func(word string, in input) (scout.Status, bool)
	// expected completes the error for such a cell.
	expected string
	// lifts is what a cell with a value takes the place of, and blank what an empty one does.
	lifts, blank lifting
}

// lifting holds the stored statuses that a row ends. The store does not know which column set a status, so a
// column lifts only what it could have set, and one that says little does so only in a whole record.
type lifting struct {
	always, ifWhole []scout.Status
}

var (
	pause      = []scout.Status{scout.StatusPaused}
	withdrawal = []scout.Status{scout.StatusWithdrawn}
	anyStop    = []scout.Status{scout.StatusPaused, scout.StatusWithdrawn}
)

func statusColumns(columns ...*statusColumn) map[string]*statusColumn {
	byKey := map[string]*statusColumn{}
	for _, column := range columns {
		for name := range strings.FieldsSeq(column.names) {
			byKey[nameKey(name)] = column
		}
	}
	return byKey
}

// readStatus makes the row's status the strictest of its cells, and notes what each lifts.
func (d *decoder[R]) readStatus(r *row[R], column *statusColumn, name string, in input) error {
	word := statusWord(in.Text)
	if word == "" {
		r.lifts = append(r.lifts, &column.blank)
		return nil
	}
	status, understood := column.read(word, in)
	if !understood {
		return fmt.Errorf("expected %s in column %q", column.expected, name)
	}
	r.lifts = append(r.lifts, &column.lifts)
	d.status.set(&r.values, max(d.status.get(&r.values), status))
	return nil
}

// applyStatus gives the record the stricter of the row's status and its own, unless the row lifts its own.
func (s *schema[R]) applyStatus(r *row[R], record *R) {
	stored, whole := s.status.get(record), s.has(r.filled, s.status.wholeField)
	for _, lift := range r.lifts {
		if slices.Contains(lift.always, stored) || whole && slices.Contains(lift.ifWhole, stored) {
			stored = scout.StatusActive
		}
	}
	s.status.set(record, max(stored, s.status.get(&r.values)))
}

var wordBreaks = strings.NewReplacer(" ", "", "_", "", "済み", "済")

// statusWord is the form in which a cell is looked up. It is empty for a cell that has no value.
func statusWord(text string) string {
	word := scout.Fold(text)
	if value.None(word) && !slices.Contains([]string{"なし", "無し", "none", "非公開"}, word) {
		return ""
	}
	if len(word) > len("-1") {
		word = strings.ReplaceAll(word, "-", "")
	}
	return wordBreaks.Replace(word)
}

// vocabulary gives the meaning of each word that a column may hold.
type vocabulary map[string]scout.Status

// with returns a copy in which more words, separated by spaces, mean status.
func (v vocabulary) with(status scout.Status, words string) vocabulary {
	wider := vocabulary{}
	for word := range strings.FieldsSeq(words) {
		wider[word] = status
	}
	for word, meaning := range v {
		wider[word] = meaning
	}
	return wider
}

func (v vocabulary) read(word string, _ input) (scout.Status, bool) {
	status, found := v[word]
	return status, found
}

// The answers to a column's name. Digits are apart, because under a name such as status they are codes.
const (
	yesWords  = "true t yes y on はい ○ ◯ 〇 ● ✓ ✔ あり 有 有り 該当 する 希望 希望する "
	noWords   = "false f no n off none いいえ × ✕ なし 無 無し 非該当 しない 希望しない "
	yesDigits = "1 1.0 -1 \x01 "
	noDigits  = `0 0.0 \0 `
	// These read one way under a name that permits, and either way under one that forbids.
	permitWords = "可 可能 許可 許可する 有効 ok allow allowed enabled "
	denyWords   = "不可 不許可 許可しない 不要 無効 ng deny denied disabled "
)

// setting reads a column such as 公開設定, in which yes allows mail and a number is a code of the platform's own.
func setting(words vocabulary) vocabulary {
	return words.with(scout.StatusActive, yesWords+permitWords).with(scout.StatusPaused, noWords+denyWords)
}

// permitFlag reads a column such as is_active, in which yes or 1 allows mail.
func permitFlag(words vocabulary) vocabulary {
	return setting(words).with(scout.StatusActive, yesDigits).with(scout.StatusPaused, noDigits)
}

var unixTime = regexp.MustCompile(`^[1-9]\d{9}(\d{3})?$`)

// Databases write a date outside these years for "never".
const (
	firstRealYear = 1971
	lastRealYear  = 2098
)

// stopFlag reads a column such as is_deleted or deleted_at, in which yes, 1 or a date means stop.
func stopFlag(words vocabulary, stop scout.Status) func(string, input) (scout.Status, bool) {
	words = words.with(stop, yesWords+yesDigits+"済").with(scout.StatusActive, noWords+noDigits+"未")
	return func(word string, in input) (scout.Status, bool) {
		if status, found := words[word]; found {
			return status, true
		}
		at, err := parseTime(in)
		if err == nil && (at.Year() < firstRealYear || at.Year() > lastRealYear) {
			return scout.StatusActive, true
		}
		return stop, err == nil || unixTime.MatchString(word)
	}
}
