// Package display turns the fields of a candidate or a job into text for a page. It does no I/O.
package display

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

// Field is one field of a record as a page shows it. Title and Value are plain text.
type Field struct {
	Title, Value string
	// Long marks text that a page should fold, such as a resume.
	Long bool
}

// Candidate returns the fields that a candidate has values for, in the catalogue's order.
func Candidate(c *scout.Candidate, lang words.Language, zone *time.Location) []Field {
	return filled("candidate", scout.CandidateFields, c, lang, zone)
}

// Job returns the fields that a job has values for, in the catalogue's order.
func Job(j *scout.Job, lang words.Language, zone *time.Location) []Field {
	return filled("job", scout.JobFields, j, lang, zone)
}

// ConditionTitle returns the title of the job's field that sets the named condition, or else the name.
func ConditionTitle(name string, lang words.Language) string {
	for _, c := range scout.FieldConditions {
		if c.Name == name {
			return say(lang, "fields.job_"+c.JobFields()[0].Name)
		}
	}
	return name
}

func filled[R any](kind string, fields scout.Fields[R], record *R, lang words.Language, zone *time.Location) []Field {
	var shown []Field
	for _, f := range fields {
		if f.IsSet(record) {
			title, long := say(lang, "fields."+kind+"_"+f.Name), f.Type == scout.TypeLongText
			shown = append(shown, Field{Title: title, Value: value(f, record, lang, zone), Long: long})
		}
	}
	return shown
}

func value[R any](f *scout.Field[R], record *R, lang words.Language, zone *time.Location) string {
	switch at := f.At.(type) {
	case scout.TextAt[R]:
		if f.Type == scout.TypeLocale || f.Type == scout.TypeChoice {
			return say(lang, "field_values."+*at(record))
		}
		return *at(record)
	case scout.ListAt[R]:
		return list(f.Type, *at(record), lang)
	case scout.TimeAt[R]:
		return at(record).In(zone).Format("2006-01-02 15:04")
	case scout.StatusAt[R]:
		return say(lang, "field_values."+at(record).String())
	case scout.ClosedAt[R]:
		if *at(record) {
			return say(lang, "field_values.closed")
		}
		return say(lang, "field_values.open")
	case scout.NumberAt[R]:
		return strconv.FormatFloat(at(record).V, 'f', -1, 64)
	}
	// Both languages group digits in the same way.
	return message.NewPrinter(language.English).Sprintf("%d", int64(f.Number(record).V))
}

func list(of scout.FieldType, items []string, lang words.Language) string {
	if of == scout.TypePlaces {
		items = scout.BuiltIn.Labels("locations").PlaceNames(items, scout.Locale(lang))
	}
	return strings.Join(items, say(lang, "field_values.separator"))
}

func say(lang words.Language, id string) string {
	text, _ := words.Say(lang, id, struct{}{})
	return text
}
