package console

import (
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	tags "golang.org/x/text/language"
	"golang.org/x/text/message"

	"scoutmail/internal/display"
	"scoutmail/internal/match"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

// language is the console's templates in one language for one role, and the functions by which they put values into
// words. What a role may not see is left out by those functions.
type language struct {
	lang  words.Language
	role  scout.Access
	zone  *time.Location
	pages map[string]*template.Template
	// catalogue has the titles of a platform's own fields. It holds nil until the console has loaded it.
	catalogue *atomic.Pointer[scout.Catalogue]
	// byRole has the same language for every role.
	byRole map[scout.Access]*language
}

// loadLanguages returns each language for a viewer, which also suits those who have not signed in.
func loadLanguages(zone *time.Location, needs permissions) (map[words.Language]*language, error) {
	languages, catalogue := map[words.Language]*language{}, new(atomic.Pointer[scout.Catalogue])
	for _, lang := range words.Languages {
		byRole := map[scout.Access]*language{}
		for _, role := range scout.StaffRoles {
			byRole[role] = &language{lang: lang, role: role, zone: zone, catalogue: catalogue, byRole: byRole}
			if err := byRole[role].loadPages(needs); err != nil {
				return nil, err
			}
		}
		languages[lang] = byRole[scout.Viewer]
	}
	return languages, nil
}

func (l *language) templateFuncs() template.FuncMap {
	return template.FuncMap{
		"t":          l.t,
		"name":       l.name,
		"reason":     l.reason,
		"value":      l.value,
		"sentence":   l.sentence,
		"mailReason": l.mailReason,
		"original":   l.original,
		"rejection":  l.rejection,
		"failure":    l.failure,
		"rule":       l.rule,
		"runTitle":   l.runTitle,
		"clock":      l.clock,
		"moment":     l.moment,
		"took":       l.took,
		"partsBar":   l.partsBar,
		"tallyBar":   l.tallyBar,
		"n":          number[int],
		"n64":        number[int64],
		"slotPath":   slotPath,
		"tone":       toneOf,
		"percent":    percent,
		"share":      share[int],
		"scoreShare": share[scout.Score],
		"join":       func(items []string) string { return strings.Join(items, l.t("language.comma")) },
		"points":     func(s scout.Score) string { return fmt.Sprintf("%.1f", s.Float()) },
		"inc":        func(i int) int { return i + 1 },
	}
}

func (l *language) loadPages(needs permissions) error {
	l.pages = map[string]*template.Template{}
	base := template.New("frame.html").Funcs(l.templateFuncs()).Funcs(template.FuncMap{"may": needs.mayFunc(l.role)})
	if _, err := base.ParseFS(files, "templates/*.html"); err != nil {
		return err
	}
	names, err := fs.Glob(files, "templates/pages/*.html")
	if err != nil {
		return err
	}
	for _, name := range names {
		page, err := base.Clone()
		if err == nil {
			l.pages[strings.TrimSuffix(path.Base(name), ".html")], err = page.ParseFS(files, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// messagePrefix starts the id of each of the console's messages in package words.
const messagePrefix = "console."

// t fills in a message such as "nav.today". Names alternate with their values, as in package slog. An int gets
// commas, and a reason is put into this language.
func (l *language) t(key string, namesAndValues ...any) string {
	values := map[string]string{}
	for pair := range slices.Chunk(namesAndValues, 2) {
		name := fmt.Sprint(pair[0])
		switch value := pair[1].(type) {
		case int:
			values[name] = number(value)
		case reason.Reason:
			values[name] = l.reason(value)
		default:
			values[name] = fmt.Sprint(value)
		}
	}
	text, _ := words.Say(l.lang, messagePrefix+key, values)
	return text
}

// name returns the word for a state, a stage or the like. One that has none shows as it is.
func (l *language) name(section string, value any) string {
	if text, known := words.Say(l.lang, fmt.Sprint(messagePrefix, section, ".", value), struct{}{}); known {
		return text
	}
	return fmt.Sprint(value)
}

// rule returns a rule's own title if it has one, and otherwise that of the field which sets it.
func (l *language) rule(catalogue *scout.Catalogue, rule match.Rule) string {
	if text, known := words.Say(l.lang, messagePrefix+"rule."+string(rule), struct{}{}); known {
		return text
	}
	return display.ConditionTitle(catalogue, string(rule), l.lang)
}

// runTitle names a run, and says so if it belongs to a shadow trial.
func (l *language) runTitle(run *scout.Run) string {
	if run.Shadow != 0 {
		return l.t("run.trial_title", "Run", run.ID)
	}
	return l.t("run.title", "Run", run.ID)
}

func number[N int | int64](n N) string { return message.NewPrinter(tags.English).Sprint(n) }

func (l *language) moment(t time.Time) string { return t.In(l.zone).Format("2006-01-02 15:04") }

// clock leaves out the date when it is today's.
func (l *language) clock(t time.Time) string {
	if scout.DateOf(t, l.zone) != scout.DateOf(time.Now(), l.zone) {
		return l.moment(t)
	}
	return t.In(l.zone).Format("15:04")
}

func (l *language) took(d time.Duration) string {
	switch seconds := int(d.Seconds()); {
	case d >= time.Hour:
		return l.t("time.hours", "Hours", seconds/3600, "Minutes", seconds/60%60)
	case d >= time.Minute:
		return l.t("time.minutes", "Minutes", seconds/60, "Seconds", seconds%60)
	}
	return l.t("time.seconds", "Seconds", fmt.Sprintf("%.2f", d.Seconds()))
}
