package scout

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits of a user's aliases. They travel with a run's settings, and each name is a question for Solr.
const (
	MaxAliasBytes  = 128 << 10
	MaxAliasGroup  = 20
	MaxAliasLength = 100
)

// AliasGroups lists groups of names that mean the same.
type AliasGroups [][]string

// ParseAliases reads a group from each line, and folds the names. Nothing but comments gives nil.
func ParseAliases(text string) (AliasGroups, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not UTF-8")
	}
	var groups AliasGroups
	for n, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		group, err := parseAliasGroup(Fold(line))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n+1, err)
		}
		if group != nil {
			groups = append(groups, group)
		}
	}
	groups = groups.Merged(Fold)
	for _, group := range groups {
		if len(group) > MaxAliasGroup {
			return nil, fmt.Errorf("%q has %d names, counting lines that share one, and may have %d",
				group[0], len(group), MaxAliasGroup)
		}
	}
	return groups, nil
}

func parseAliasGroup(line string) (group []string, err error) {
	if strings.HasPrefix(strings.TrimPrefix(line, `"`), "#") {
		return nil, nil
	}
	for name := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(",、;|\t", r) }) {
		name = strings.Join(strings.Fields(strings.Trim(name, `" `)), " ")
		switch {
		case name == "":
			continue
		case utf8.RuneCountInString(name) > MaxAliasLength:
			return nil, fmt.Errorf("a name is longer than %d characters", MaxAliasLength)
		case !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
			return nil, fmt.Errorf("%q has no letter or digit", name)
		case strings.Contains(name, "="):
			return nil, fmt.Errorf("%q has an =; put commas between names", name)
		}
		group = append(group, name)
	}
	if len(group) == 1 {
		return nil, fmt.Errorf("%q stands alone; put commas between names", group[0])
	}
	return group, nil
}

// Merged folds the names and joins the groups that share one. Names keep the order of their first mention.
func (g AliasGroups) Merged(fold func(string) string) AliasGroups {
	var (
		names   []string
		parents []int
	)
	places := map[string]int{}
	root := func(place int) int {
		for parents[place] != place {
			parents[place] = parents[parents[place]]
			place = parents[place]
		}
		return place
	}
	for _, group := range g {
		for _, name := range group {
			name = fold(name)
			if _, known := places[name]; !known {
				places[name], names, parents = len(names), append(names, name), append(parents, len(names))
			}
			x, y := root(places[name]), root(places[fold(group[0])])
			parents[max(x, y)] = min(x, y)
		}
	}
	merged := make(AliasGroups, len(names))
	for place, name := range names {
		merged[root(place)] = append(merged[root(place)], name)
	}
	return append(AliasGroups(nil), slices.DeleteFunc(merged, func(group []string) bool { return len(group) < 2 })...)
}
