// Package manual writes the pages of docs/ that are generated from the code. Its tests check the links of all pages.
package manual

import (
	"embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"github.com/danielgtaylor/huma/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"scoutmail/internal/config"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"anchor":     anchor,
	"cell":       cell,
	"commands":   runnable,
	"contains":   slices.Contains[[]string],
	"example":    unindent,
	"flags":      ownFlags,
	"hasPrefix":  strings.HasPrefix,
	"name":       path.Base,
	"operations": operations,
	"option":     optionOf,
	"prose":      prose,
	"shared":     config.IsShared,
	"title":      title,
	"trimSuffix": strings.TrimSuffix,
}).ParseFS(templateFiles, "templates/*"))

// Sources is what the references describe.
type Sources struct {
	Settings *config.Settings
	Root     *cobra.Command
	API      *huma.OpenAPI
}

// Page is one generated file of docs/.
type Page struct {
	Name, Text string
}

// References returns the pages of the settings, the commands and the API.
func References(sources Sources) (pages []Page, err error) {
	for _, name := range []string{"settings.md", "commands.md", "api-reference.md"} {
		var text strings.Builder
		text.WriteString("<!-- Do not edit. `go generate ./cmd/scoutmail` writes this page from the code. -->\n")
		if err := templates.ExecuteTemplate(&text, name+".tmpl", sources); err != nil {
			return nil, fmt.Errorf("writing %s: %w", name, err)
		}
		pages = append(pages, Page{name, text.String()})
	}
	return pages, nil
}

// option is a setting or a command's flag, as the cells of a table.
type option struct {
	Key, Argument, Default, Meaning string
}

// describedDefault ends the usage of a flag whose default is not a plain value.
var describedDefault = regexp.MustCompile(`^(.*) \(default: (.*)\)$`)

func optionOf(flag *pflag.Flag) option {
	argument, _ := pflag.UnquoteUsage(flag)
	o := option{Key: strings.ReplaceAll(flag.Name, "-", "_"), Argument: argument, Meaning: cell(flag.Usage)}
	if flag.Name == "by" && strings.Contains(flag.Usage, "audit log") {
		o.Default = "your login" // Its value differs from user to user.
		return o
	}
	if parts := describedDefault.FindStringSubmatch(o.Meaning); parts != nil {
		o.Meaning, o.Default = parts[1], parts[2]
		return o
	}
	value := flag.DefValue
	if flag.Value.Type() == "duration" {
		value = strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(value)
	}
	if value != "" && value != "[]" {
		o.Default = "`" + value + "`"
	}
	return o
}

// runnable returns the commands at and below one that do work of their own. All of those have an example.
func runnable(command *cobra.Command) (commands []*cobra.Command) {
	if command.Example != "" {
		commands = append(commands, command)
	}
	for _, child := range command.Commands() {
		commands = append(commands, runnable(child)...)
	}
	return commands
}

// title is a command's path, without the program's name.
func title(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), command.Root().Name()+" ")
}

// ownFlags returns a command's flags, without the settings, which every command takes.
func ownFlags(command *cobra.Command) (flags []*pflag.Flag) {
	add := func(flag *pflag.Flag) {
		if !flag.Hidden && command.Root().PersistentFlags().Lookup(flag.Name) != flag {
			flags = append(flags, flag)
		}
	}
	command.LocalFlags().VisitAll(add)
	command.InheritedFlags().VisitAll(add)
	return flags
}

func operations(item *huma.PathItem) []*huma.Operation {
	all := []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete}
	return slices.DeleteFunc(all, func(operation *huma.Operation) bool { return operation == nil })
}

var codeSpan = regexp.MustCompile("`[^`]*`|[<*]")

// prose keeps plain text from being read as HTML or emphasis.
func prose(text string) string {
	return codeSpan.ReplaceAllStringFunc(strings.TrimSpace(text), func(found string) string {
		if len(found) == 1 {
			return `\` + found
		}
		return found
	})
}

// cell makes text fit one cell of a table.
func cell(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(prose(text)), " "), "|", `\|`)
}

func unindent(example string) string {
	return strings.TrimSpace(strings.ReplaceAll(example, "\n  ", "\n"))
}

// anchor returns the name by which GitHub links to a heading.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
