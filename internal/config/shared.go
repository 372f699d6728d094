package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

const sharedAnnotation = "shared"

// These two settings name files. What is shared is their content, since another host may not have the files.
const aliasesKey, templatesKey = "aliases_file", "templates"

// share marks settings of which an installation has one value, because they decide what is mailed. They are stored
// in MySQL and shown in the audit log, so never share a secret.
func share(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		if err := flags.SetAnnotation(name, sharedAnnotation, []string{}); err != nil {
			panic(err)
		}
	}
}

// IsShared reports whether an installation has one value of a setting.
func IsShared(flag *pflag.Flag) bool {
	_, shared := flag.Annotations[sharedAnnotation]
	return shared
}

// TemplateReader turns a folder into templates that can be stored.
type TemplateReader func(fs.FS) (scout.Templates, error)

// Templates returns the templates that replace the built-in ones. It reads their folder once.
func (s *Settings) Templates(read TemplateReader) (scout.Templates, error) {
	if s.Mail.Templates != "" && s.templates == nil && s.templatesErr == nil {
		if s.templates, s.templatesErr = read(os.DirFS(s.Mail.Templates)); s.templatesErr != nil {
			s.templates = nil
			s.templatesErr = fmt.Errorf("reading the templates in %s: %w", s.Mail.Templates, s.templatesErr)
		}
	}
	return s.templates, s.templatesErr
}

// Shared returns the shared settings. Templates that cannot be read count as none; Templates gives the error.
func (s *Settings) Shared(read TemplateReader) scout.SharedSettings {
	shared := scout.SharedSettings{}
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if IsShared(flag) {
			shared[strings.ReplaceAll(flag.Name, "-", "_")] = scout.SettingValue{Text: flag.Value.String()}
		}
	})
	templates, _ := s.Templates(read)
	shared[templatesKey] = fileValue(templates, len(templates))
	shared[aliasesKey] = fileValue(s.Match.Aliases, len(s.Match.Aliases))
	return shared
}

func fileValue[C scout.Templates | scout.AliasGroups](content C, size int) scout.SettingValue {
	if size == 0 {
		return scout.SettingValue{}
	}
	encoded, _ := json.Marshal(content) // Strings always encode.
	return scout.SettingValue{Text: string(encoded), IsContent: true}
}

// Given reports whether a flag, a variable or the file gave the setting of this key.
func (s *Settings) Given(key string) bool { return s.flags.Changed(flagName(key)) }

// GivenAsFlag reports whether the command line gave the setting of this key.
func (s *Settings) GivenAsFlag(key string) bool { return s.commandLine[flagName(key)] }

// Adopt replaces a shared setting with the installation's value.
func (s *Settings) Adopt(key string, value scout.SettingValue) (err error) {
	switch key {
	case templatesKey:
		s.Mail.Templates, s.templates, s.templatesErr = "", nil, nil
		if value.IsContent {
			err = json.Unmarshal([]byte(value.Text), &s.templates)
		}
	case aliasesKey:
		s.Match.AliasesFile, s.Match.Aliases = "", nil
		if value.IsContent {
			err = json.Unmarshal([]byte(value.Text), &s.Match.Aliases)
		}
	default:
		err = s.flags.Lookup(flagName(key)).Value.Set(value.Text)
	}
	if err != nil {
		return fmt.Errorf("the installation's %s: %w", key, err)
	}
	return nil
}

// With returns a copy that has adopted some values. The copy reads no file again, since one may have changed.
func (s *Settings) With(adopted scout.SharedSettings) (*Settings, error) {
	c := New()
	var errs []error
	s.flags.VisitAll(func(flag *pflag.Flag) {
		target := c.flags.Lookup(flag.Name)
		target.Changed = flag.Changed
		errs = append(errs, target.Value.Set(flag.Value.String()))
	})
	c.Local, c.templates, c.templatesErr = s.Local, s.templates, s.templatesErr
	c.Match.AliasesFile, c.Match.Aliases = "", s.Match.Aliases
	for key, value := range adopted {
		errs = append(errs, c.Adopt(key, value))
	}
	return c, errors.Join(errs...)
}
