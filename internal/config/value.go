package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// parsed is a setting whose text is turned into a precise type as it is read.
type parsed[T any] struct {
	target *T
	text   string
	parse  func(string) (T, error)
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return "text" }

func (p *parsed[T]) Set(text string) error {
	value, err := p.parse(text)
	if err == nil {
		*p.target, p.text = value, text
	}
	return err
}

// parsedVar declares a setting that parse reads. The default must parse.
func parsedVar[T any](flags *pflag.FlagSet, target *T, name, fallback, usage string, parse func(string) (T, error)) {
	value := &parsed[T]{target: target, parse: parse}
	if err := value.Set(fallback); err != nil {
		panic(fmt.Sprintf("the default of %s: %v", name, err))
	}
	flags.Var(value, name, usage)
}

// splitList reads a comma-separated setting.
func splitList(text string) ([]string, error) {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items, nil
}

// within checks that a setting lies between two limits.
func within[T cmp.Ordered](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %v, and must be from %v to %v", name, value, low, high)
}
