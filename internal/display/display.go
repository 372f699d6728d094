// Package display turns the fields of a candidate or a job into text for a page. It does no I/O.
package display

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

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
func Candidate(catalogue *scout.Catalogue, c *scout.Candidate, lang words.Language, zone *time.Location) []Field {
	return filled(scout.OfCandidate, catalogue.Candidates, c, lang, zone)
}

// Job returns the fields that a job has values for, in the catalogue's order.
func Job(catalogue *scout.Catalogue, j *scout.Job, lang words.Language, zone *time.Location) []Field {
	return filled(scout.OfJob, catalogue.Jobs, j, lang, zone)
}

// ConditionTitle returns the title of the field that sets the named condition, or else the name.
func ConditionTitle(catalogue *scout.Catalogue, name string, lang words.Language) string {
	switch c := catalogue.Condition(name); {
	case c == nil:
		return name
	case c.SetByCandidate(), len(c.JobFields()) > 1:
		// A range has two fields of the job, so it goes by the one field that they limit.
		return title(scout.OfCandidate, c.Candidate, lang)
	default:
		return title(scout.OfJob, c.JobFields()[0], lang)
	}
}

// JobFieldTitle returns the title of one of a job's fields.
func JobFieldTitle(f *scout.Field[scout.Job], lang words.Language) string {
	return title(scout.OfJob, f, lang)
}

func title[R any](of scout.Side, f *scout.Field[R], lang words.Language) string {
	d := f.Declared
	if d == nil || d.IsBuiltIn() && d.Title+d.TitleEN == "" {
		return say(lang, "fields."+string(of)+"_"+f.Name)
	}
	own := d.TitleIn(scout.Locale(lang))
	if f.Role == scout.Value {
		return own
	}
	text, _ := words.Say(lang, "field_rules."+strings.TrimSuffix(f.Name, "_"+d.Name), struct{ Title string }{own})
	return text
}

func filled[R any](of scout.Side, fields scout.Fields[R], record *R, lang words.Language, zone *time.Location) []Field {
	var shown []Field
	for _, f := range fields {
		if f.IsSet(record) {
			long := f.Type == scout.TypeLongText
			shown = append(shown, Field{Title: title(of, f, lang), Value: value(f, record, lang, zone), Long: long})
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
	case scout.ListAt[R], scout.OwnAt[R]:
		return strings.Join(f.Names(f.List(record), scout.Locale(lang)), say(lang, "field_values.separator"))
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
		if !strings.HasSuffix(f.Name, "years") {
			return grouped(at(record).V)
		}
		text, _ := words.Say(lang, "field_values.years", struct{ Years string }{grouped(at(record).V)})
		return text
	}
	if job, isJob := any(record).(*scout.Job); isJob && f.Type == scout.TypePay {
		return pay(int64(f.Number(record).V), cmp.Or(job.SalaryPeriod, scout.PerYear), lang)
	}
	return grouped(f.Number(record).V)
}

// pay writes a job's pay for the period that its employer gave.
func pay(yearly int64, period scout.PayPeriod, lang words.Language) string {
	text, _ := words.Say(lang, "pay."+string(period), struct{ Amount string }{grouped(period.Of(yearly))})
	return text
}

// grouped serves both languages, since they group digits in the same way.
func grouped(n float64) string { return message.NewPrinter(language.English).Sprint(number.Decimal(n)) }

func say(lang words.Language, id string) string {
	text, _ := words.Say(lang, id, struct{}{})
	return text
}
