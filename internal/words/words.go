// Package words is the one catalogue of sentences, in English and Japanese. It does no I/O.
//
// Each language has a folder of TOML files. A message is a Go template, as go-i18n reads it.
package words

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
)

// Language is one that the catalogue has every message in.
type Language string

// The languages, by the names of their folders.
const (
	English  Language = "en"
	Japanese Language = "ja"
)

// Languages lists them all.
var Languages = []Language{English, Japanese}

//go:embed en/*.toml ja/*.toml
var files embed.FS

// Messages returns all of a language's messages.
func Messages(lang Language) ([]*i18n.Message, error) {
	names, err := fs.Glob(files, path.Join(string(lang), "*.toml"))
	if err != nil {
		return nil, err
	}
	var messages []*i18n.Message
	for _, name := range names {
		data, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		formats := map[string]i18n.UnmarshalFunc{"toml": toml.Unmarshal}
		file, err := i18n.ParseMessageFileBytes(data, string(lang)+".toml", formats)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		messages = append(messages, file.Messages...)
	}
	return messages, nil
}

// localizers panics on a malformed file. The files are part of the binary, so the tests find that first.
var localizers = sync.OnceValue(func() map[Language]*i18n.Localizer {
	bundle, all := i18n.NewBundle(language.English), map[Language]*i18n.Localizer{}
	for _, lang := range Languages {
		messages, err := Messages(lang)
		if err != nil {
			panic(err)
		}
		bundle.MustAddMessages(language.MustParse(string(lang)), messages...)
		all[lang] = i18n.NewLocalizer(bundle, string(lang))
	}
	return all
})

// Say fills in a message with the fields of values. It reports false, with the id, if there is no such message.
func Say[V any](lang Language, id string, values V) (string, bool) {
	text, err := localizers()[lang].Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: values})
	if err != nil {
		return id, false
	}
	return text, true
}
