package digest

import (
	"bytes"
	"cmp"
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

	lru "github.com/hashicorp/golang-lru/v2"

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
	locale     scout.Locale
	text, html *layout
	cards      *lru.Cache[cardKey, *card]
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
	return errors.Join(r.japanese.try(), r.english.try())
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

// source is a file of templates.
type source struct{ name, text string }

// compile reads the layers in order, so that an override may redefine a single phrase.
func compile(locale scout.Locale, layers []fs.FS) (*language, error) {
	var sources []source
	for _, layer := range layers {
		for _, name := range []string{string(locale) + ".tmpl", textLayout, htmlLayout} {
			switch raw, err := fs.ReadFile(layer, name); {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				return nil, err
			case !utf8.Valid(raw):
				return nil, fmt.Errorf("%s is not UTF-8", name)
			default:
				text := strings.ReplaceAll(strings.TrimPrefix(string(raw), "\ufeff"), "\r\n", "\n")
				sources = append(sources, source{name, text})
			}
		}
	}
	text, html := newLayout(plainText, textLayout), newLayout(webPage, htmlLayout)
	var errs [4]error
	text.forViews, errs[0] = parseText(sources, functionsOf[string](text))
	text.forStandIns, errs[1] = parseText(sources, standInFunctions)
	html.forViews, errs[2] = parseHTML(sources, functionsOf[htmltemplate.HTML](html))
	html.forStandIns, errs[3] = parseHTML(sources, standInFunctions)
	l := &language{locale: locale, text: text, html: html, cards: newCache[cardKey, *card](sharedParts)}
	return l, cmp.Or(errs[:]...)
}

// missingIsEmpty makes an own field that a record lacks empty, and not "<no value>".
const missingIsEmpty = "missingkey=zero"

func parseText(sources []source, own template.FuncMap) (set *template.Template, err error) {
	set = template.New("").Funcs(functions).Funcs(own).Option(missingIsEmpty)
	for _, s := range sources {
		if err == nil && s.name != htmlLayout {
			_, err = set.New(s.name).Parse(s.text)
		}
	}
	return set, err
}

func parseHTML(sources []source, own template.FuncMap) (set *htmltemplate.Template, err error) {
	set = htmltemplate.New("").Funcs(functions).Funcs(own).Option(missingIsEmpty)
	for _, s := range sources {
		if err == nil && s.name != textLayout {
			_, err = set.New(s.name).Parse(s.text)
		}
	}
	return set, err
}

// bodies is a mail's Content, in buffers that can serve one mail after another.
type bodies struct {
	subject    string
	text, html bytes.Buffer
}

func (b *bodies) content() Content {
	return Content{Subject: b.subject, Text: b.text.String(), HTML: b.html.String()}
}

func (l *language) render(v *view, into *bodies) error {
	var subject strings.Builder
	if err := l.text.forViews.ExecuteTemplate(&subject, "subject", v); err != nil {
		return err
	}
	v.Subject = headerText(subject.String(), maxSubjectRunes)
	into.subject = v.Subject
	into.text.Reset()
	into.html.Reset()
	return errors.Join(l.text.render(&into.text, v), l.html.render(&into.html, v))
}

// try renders a full and a bare sample, and insists on what the law requires of every mail.
func (l *language) try() error {
	// The samples' frames have the sample sender.
	defer clear(l.text.whole.frames)
	defer clear(l.html.whole.frames)
	locale := l.locale
	sender := Sender{
		Name:          "Sample sender",
		Email:         "a@example.com",
		PostalAddress: "Sample address",
		Contact:       "Sample contact",
	}
	noFields := func() map[string]string { return nil }
	sample := func(c *card) *jobView {
		c.fields = noFields
		return &jobView{card: c}
	}
	full := sample(&card{
		Employer: "A", Title: "B", Summary: "C", Places: []string{"D", "E"}, PayMin: 1, PayMax: 2,
		Pay: payView{From: "1", To: "2", Period: scout.PerMonth},
	})
	full.Link, full.Message = "https://example.com/job", []string{"H", "", "I"}
	full.Details = []detail{{Title: "J", Value: "K"}}
	for _, kind := range []reasonKind{
		sharedSkills, similarTitle, payAbove, payReaches, sharedPlace, enoughYears, sharedOccupation, sharedIndustry,
		wantedWork, relatedWork, metWishes, preferred,
	} {
		full.Reasons = append(full.Reasons, reason{Kind: kind, Labels: []string{"F"}, Pay: 1, Years: 1})
	}
	bare := sample(&card{Title: "B"})
	bare.Reasons = []reason{{Kind: eligible}}
	named := &view{Name: "G", Jobs: []*jobView{full, bare, sample(&card{PayMin: 1}), sample(&card{PayMax: 1})}}
	for _, v := range []*view{named, {Jobs: []*jobView{bare}}} {
		v.fields = noFields
		v.Locale, v.Date, v.Sender, v.OptOutURL = locale, time.Unix(0, 0), sender, "https://example.com/opt-out"
		var rendering bodies
		if err := l.render(v, &rendering); err != nil {
			return err
		}
		content := rendering.content()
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
