package digest

import (
	"slices"
	"strings"
	"sync"

	"scoutmail/internal/scout"
)

// detail is one of a job's own fields, as the built-in layouts show it.
type detail struct{ Title, Value string }

// ownFields gives templates a record's fields. They are worked out only if a template asks.
type ownFields struct{ fields func() map[string]string }

// Fields returns the record's own fields, and its built-in labels, by name. Labels are in the reader's language.
func (o ownFields) Fields() map[string]string { return o.fields() }

func fieldsOf[R any](fields scout.Fields[R], record *R, locale scout.Locale) ownFields {
	return ownFields{sync.OnceValue(func() map[string]string {
		texts := map[string]string{}
		for _, f := range fields {
			if f.Subject != "" && f.Role == scout.Value && f.IsSet(record) {
				texts[f.Name] = fieldText(f, record, locale)
			}
		}
		return texts
	})}
}

func fieldText[R any](f *scout.Field[R], record *R, locale scout.Locale) string {
	separator := "、"
	if locale == scout.English {
		separator = ", "
	}
	return strings.Join(lines(f.Names(f.List(record), locale)), separator)
}

// details returns the job's own fields on which the candidate has a wish or a rule. The platform has asked them about
// those. Any other field may be meant for staff alone, so it is shown only where a template names it.
func details(catalogue *scout.Catalogue, c *scout.Candidate, job *scout.Job, locale scout.Locale) (shown []detail) {
	for _, f := range catalogue.Jobs {
		if f.Declared == nil || f.Role != scout.Value || !f.IsSet(job) {
			continue
		}
		if slices.ContainsFunc(catalogue.Candidates, func(wish *scout.Field[scout.Candidate]) bool {
			return wish.Subject == f.Subject && wish.Role != scout.Value && wish.IsSet(c)
		}) {
			shown = append(shown, detail{oneLine(f.Declared.TitleIn(locale)), fieldText(f, job, locale)})
		}
	}
	return shown
}
