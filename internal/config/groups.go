package config

import (
	"slices"

	"github.com/spf13/pflag"
)

const groupAnnotation = "group"

// Group is the settings under one heading of the manual.
type Group struct {
	Title string
	Flags []*pflag.Flag
}

// group puts the settings that were declared since the last call under a heading.
func group(flags *pflag.FlagSet, title string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[groupAnnotation] == nil {
			_ = flags.SetAnnotation(flag.Name, groupAnnotation, []string{title}) // The flag exists.
		}
	})
}

// Groups returns every setting under its heading, in the order of their declaration.
func (s *Settings) Groups() (groups []Group) {
	s.flags.VisitAll(func(flag *pflag.Flag) {
		title := flag.Annotations[groupAnnotation][0]
		n := slices.IndexFunc(groups, func(g Group) bool { return g.Title == title })
		if n < 0 {
			n = len(groups)
			groups = append(groups, Group{Title: title})
		}
		groups[n].Flags = append(groups[n].Flags, flag)
	})
	return groups
}
