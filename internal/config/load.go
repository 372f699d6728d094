package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"
)

const (
	envPrefix = "SCOUTMAIL_"
	fileName  = "scoutmail.toml"
)

// Value is a setting's text, by its flag's name.
type Value struct {
	Name, Text string
}

// Env returns the variable that holds the setting.
func (v Value) Env() string {
	name := strings.ToUpper(strings.ReplaceAll(v.Name, "-", "_"))
	if slices.Contains(temporalSettings, v.Name) {
		return name
	}
	return envPrefix + name
}

// Load fills in what no flag has set, from the environment and then from the settings file.
func (s *Settings) Load(environ []string) error {
	s.commandLine = map[string]bool{}
	s.flags.VisitAll(func(flag *pflag.Flag) { s.commandLine[flag.Name] = flag.Changed })
	if err := s.loadEnv(environ); err != nil {
		return err
	}
	if err := s.loadFile(); err != nil {
		return err
	}
	s.Local = !s.hasConnection(environ)
	return nil
}

// supply sets those of the values that nothing has set yet.
func (s *Settings) supply(values ...Value) error {
	for _, value := range values {
		flag := s.flags.Lookup(value.Name)
		if flag == nil {
			return errors.New("there is no such setting; `scoutmail help settings` lists them")
		}
		if flag.Changed {
			continue
		}
		// Not FlagSet.Set, whose errors quote the text, which may be a secret.
		if err := flag.Value.Set(value.Text); err != nil {
			return err
		}
		flag.Changed = true
	}
	return nil
}

// Get returns the value in force for a setting.
func (s *Settings) Get(name string) Value { return Value{name, s.flags.Lookup(name).Value.String()} }

// Environ returns environ with these settings in place of any that it has, for a child process.
func (s *Settings) Environ(environ []string) []string {
	environ = slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		return strings.HasPrefix(entry, envPrefix) || isConnectionVariable(entry)
	})
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if value := s.Get(flag.Name); flag.Changed {
			environ = append(environ, value.Env()+"="+value.Text)
		}
	})
	if s.dropped {
		// The child would find them in the file again. It has the rest of the file already.
		environ = append(environ, Value{Name: "config"}.Env()+"="+os.DevNull)
	}
	return environ
}

func flagName(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "-")) }

// foreignVariable matches the variables with our prefix that deploy scripts set, or that Kubernetes sets for a
// service named scoutmail. Any other unknown variable with our prefix is reported as a misspelt setting.
var foreignVariable = regexp.MustCompile(
	`^(BIN|BINARY|IMAGE|TAG|VERSION)=|^(\w+_)?(SERVICE_HOST=|SERVICE_PORT|PORT_\d+_|PORT=tcp://)`)

func (s *Settings) loadEnv(environ []string) error {
	for _, entry := range environ {
		key, text, _ := strings.Cut(entry, "=")
		name, ours := strings.CutPrefix(key, envPrefix)
		isSetting := slices.Contains(temporalSettings, flagName(key))
		if ours {
			isSetting = !foreignVariable.MatchString(name + "=" + text)
		}
		if text == "" || !isSetting {
			continue
		}
		if err := s.supply(Value{flagName(name), text}); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func (s *Settings) loadFile() error {
	paths := []string{fileName, filepath.Join(s.Home, fileName)}
	if s.File != "" {
		paths = []string{s.File}
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) && s.File == "" {
			continue
		}
		if err != nil {
			return fmt.Errorf("reading the settings file: %w", err)
		}
		if s.File, err = filepath.Abs(path); err != nil {
			return err
		}
		return s.supplyTOML(data)
	}
	return nil
}

func (s *Settings) supplyTOML(data []byte) error {
	var file map[string]any
	if err := toml.Unmarshal(data, &file); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return fmt.Errorf("%s:%d: %w", s.File, line, err)
		}
		return fmt.Errorf("%s: %w", s.File, err)
	}
	for _, key := range slices.Sorted(maps.Keys(file)) {
		if err := s.supply(Value{flagName(key), tomlText(file[key])}); err != nil {
			return fmt.Errorf("%s: %s: %w", s.File, key, err)
		}
	}
	return nil
}

// tomlText spells a TOML value as a flag would: an array as a,b and a table as a=1,b=2.
func tomlText(value any) string {
	var items []string
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			items = append(items, tomlText(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, key+"="+tomlText(v[key]))
		}
	default:
		return fmt.Sprint(v)
	}
	return strings.Join(items, ",")
}
