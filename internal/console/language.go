package console

import (
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	tags "golang.org/x/text/language"
	"golang.org/x/text/message"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

var (
	locales       = []scout.Locale{scout.English, scout.Japanese}
	localeMatcher = tags.NewMatcher([]tags.Tag{tags.English, tags.Japanese})
)

func preferredLocale(acceptLanguage string) scout.Locale {
	_, i := tags.MatchStrings(localeMatcher, acceptLanguage)
	return locales[i]
}

// language is the console's words and templates in one locale.
type language struct {
	locale scout.Locale
	zone   *time.Location
	// words holds formats, by section and key.
	words   map[string]map[string]string
	phrases []phrase
	pages   map[string]*template.Template
}

// phrase translates one of the English sentences that the rest of the product stores as a reason.
type phrase struct {
	english *regexp.Regexp
	local   string
}

func loadLanguages(zone *time.Location) (map[scout.Locale]*language, error) {
	languages := map[scout.Locale]*language{}
	for _, locale := range locales {
		l := &language{locale: locale, zone: zone, pages: map[string]*template.Template{}}
		if err := readTOML("words/"+string(locale)+".toml", &l.words); err != nil {
			return nil, err
		}
		if err := l.loadPages(); err != nil {
			return nil, err
		}
		languages[locale] = l
	}
	return languages, languages[scout.Japanese].loadPhrases("words/ja_reasons.toml")
}

func readTOML[T any](file string, into *T) error {
	data, err := files.ReadFile(file)
	if err != nil {
		return err
	}
	return toml.Unmarshal(data, into)
}

func (l *language) loadPhrases(file string) error {
	var list struct{ Phrases [][2]string }
	err := readTOML(file, &list)
	for _, pair := range list.Phrases {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(pair[0]), `\{\}`, `(.+?)`)
		l.phrases = append(l.phrases, phrase{regexp.MustCompile(`(?s)^` + pattern + `$`), pair[1]})
	}
	return err
}

func (l *language) loadPages() error {
	base, err := template.New("frame.html").Funcs(template.FuncMap{
		"t": l.t, "name": l.name, "reason": l.reason, "n": number[int], "n64": number[int64], "clock": l.clock, "moment": l.moment,
		"took": l.took, "join": func(items []string) string { return strings.Join(items, l.t("language.comma")) },
		"slotPath": slotPath, "tone": toneOf, "percent": percent, "points": func(s scout.Score) string { return fmt.Sprintf("%.1f", s.Float()) },
		"partsBar": l.partsBar, "tallyBar": l.tallyBar, "share": share[int], "scoreShare": share[scout.Score], "inc": func(i int) int { return i + 1 },
	}).ParseFS(files, "templates/frame.html", "templates/parts.html")
	if err != nil {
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

// t fills in the format of a key such as "nav.today". Integers get commas.
func (l *language) t(key string, args ...any) string {
	section, rest, _ := strings.Cut(key, ".")
	format, known := l.words[section][strings.ReplaceAll(rest, ".", "_")]
	if !known {
		return rest
	}
	return message.NewPrinter(tags.English).Sprintf(format, args...)
}

// name returns the word for a state, a rule or the like. One that has none shows as it is.
func (l *language) name(section string, value any) string {
	return l.t(fmt.Sprint(section, ".", value))
}

// reason says a reason, or translates a sentence. Any other text, such as a relay's reply, stays as it is.
func (l *language) reason(why any) string {
	if typed, ok := why.(reason.Reason); ok {
		return typed.In(words.Language(l.locale))
	}
	text := fmt.Sprint(why)
	for _, p := range l.phrases {
		if p.english.MatchString(text) {
			return p.english.ReplaceAllString(text, p.local)
		}
	}
	return text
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
		return l.t("time.hours", seconds/3600, seconds/60%60)
	case d >= time.Minute:
		return l.t("time.minutes", seconds/60, seconds%60)
	}
	return l.t("time.seconds", d.Seconds())
}
