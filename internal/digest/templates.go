package digest

import (
	"embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"io/fs"
	"path"
	"slices"
	"strings"
	"text/template"
	"time"
	"unicode/utf8"

	"scoutmail/internal/scout"
)

const (
	textLayout      = "mail.txt"
	htmlLayout      = "mail.html"
	maxSubjectRunes = 300
)

//go:embed templates
var builtIn embed.FS

var templateFiles = []string{textLayout, htmlLayout, "ja.tmpl", "en.tmpl"}

var functions = template.FuncMap{"join": strings.Join, "commas": commas, "man": man}

// language is both layouts, compiled with one language's phrases.
type language struct {
	text *template.Template
	html *htmltemplate.Template
}

func (r *Renderer) loadTemplates(overrides fs.FS) error {
	own, err := fs.Sub(builtIn, "templates")
	if err != nil {
		return err
	}
	layers := []fs.FS{own}
	if overrides != nil {
		if err := checkFileNames(overrides); err != nil {
			return err
		}
		layers = append(layers, overrides)
	}
	if r.japanese, err = compile(scout.Japanese, layers); err != nil {
		return err
	}
	if r.english, err = compile(scout.English, layers); err != nil {
		return err
	}
	return errors.Join(r.japanese.try(scout.Japanese), r.english.try(scout.English))
}

// checkFileNames catches a misnamed override, which would otherwise have no effect.
func checkFileNames(overrides fs.FS) error {
	entries, err := fs.ReadDir(overrides, ".")
	if err != nil {
		return err
	}
	known, found := strings.Join(templateFiles, ", "), false
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains(templateFiles, name) {
			found = true
		} else if name[0] != '.' && slices.Contains([]string{".txt", ".html", ".tmpl"}, path.Ext(name)) {
			return fmt.Errorf("%s is not one of %s", name, known)
		}
	}
	if !found {
		return fmt.Errorf("the folder holds none of %s", known)
	}
	return nil
}

// compile reads the layers in order, so that an override may redefine a single phrase.
func compile(locale scout.Locale, layers []fs.FS) (*language, error) {
	l := &language{text: template.New("").Funcs(functions), html: htmltemplate.New("").Funcs(functions)}
	// An own field that a record lacks is then empty, and not "<no value>".
	l.text.Option("missingkey=zero")
	l.html.Option("missingkey=zero")
	for _, layer := range layers {
		for _, name := range []string{string(locale) + ".tmpl", textLayout, htmlLayout} {
			if err := l.parse(layer, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	return l, nil
}

func (l *language) parse(layer fs.FS, name string) error {
	raw, err := fs.ReadFile(layer, name)
	if err != nil {
		return err
	}
	if !utf8.Valid(raw) {
		return fmt.Errorf("%s is not UTF-8", name)
	}
	source := strings.ReplaceAll(strings.TrimPrefix(string(raw), "\ufeff"), "\r\n", "\n")
	if name != htmlLayout {
		if _, err := l.text.New(name).Parse(source); err != nil {
			return err
		}
	}
	if name != textLayout {
		_, err = l.html.New(name).Parse(source)
	}
	return err
}

func (l *language) render(v *view) (Content, error) {
	var subject, text, page strings.Builder
	if err := l.text.ExecuteTemplate(&subject, "subject", v); err != nil {
		return Content{}, err
	}
	v.Subject = headerText(subject.String(), maxSubjectRunes)
	text.Grow(2 << 10)
	page.Grow(8 << 10)
	err := errors.Join(l.text.ExecuteTemplate(&text, textLayout, v), l.html.ExecuteTemplate(&page, htmlLayout, v))
	return Content{Subject: v.Subject, Text: text.String(), HTML: page.String()}, err
}

// try renders a full and a bare sample, and insists on what the law requires of every mail.
func (l *language) try(locale scout.Locale) error {
	sender := Sender{
		Name:          "Sample sender",
		Email:         "a@example.com",
		PostalAddress: "Sample address",
		Contact:       "Sample contact",
	}
	full := jobView{
		Employer: "A", Title: "B", Summary: "C", Link: "https://example.com/job",
		Places: []string{"D", "E"}, PayMin: 1, PayMax: 2,
		Pay: payView{From: "1", To: "2", Period: scout.PerMonth}, Message: []string{"H", "", "I"},
		Details: []detail{{Title: "J", Value: "K"}},
	}
	for _, kind := range []reasonKind{
		sharedSkills, similarTitle, payAbove, payReaches, sharedPlace, enoughYears, sharedOccupation, sharedIndustry,
		wantedWork,
	} {
		full.Reasons = append(full.Reasons, reason{Kind: kind, Labels: []string{"F"}, Pay: 1, Years: 1})
	}
	bare := jobView{Title: "B", Reasons: []reason{{Kind: eligible}}}
	named := &view{Name: "G", Jobs: []jobView{full, bare, {PayMin: 1}, {PayMax: 1}}}
	for _, v := range []*view{named, {Jobs: []jobView{bare}}} {
		v.Locale, v.Date, v.Sender, v.OptOutURL = locale, time.Unix(0, 0), sender, "https://example.com/opt-out"
		content, err := l.render(v)
		if err != nil {
			return err
		}
		if content.Subject == "" {
			return fmt.Errorf("the %s subject is empty", locale)
		}
		for _, need := range [][2]string{
			{".Sender.Name", sender.Name}, {".Sender.PostalAddress", sender.PostalAddress},
			{".Sender.Contact", sender.Contact}, {".OptOutURL", v.OptOutURL},
		} {
			if !strings.Contains(content.Text, need[1]) {
				return fmt.Errorf("%s must show {{%s}} in %s", textLayout, need[0], locale)
			}
			if !strings.Contains(content.HTML, need[1]) {
				return fmt.Errorf("%s must show {{%s}} in %s", htmlLayout, need[0], locale)
			}
		}
	}
	return nil
}
