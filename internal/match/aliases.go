package match

import (
	_ "embed"
	"slices"

	"scoutmail/internal/scout"
)

var (
	//go:embed aliases.txt
	builtinAliases string
	//go:embed aliases_labels.txt
	builtinLabelAliases string
)

// aliases are the names that mean the same in a run.
type aliases struct {
	// Spellings says that the run reads words through package spelling, and knows informal operators in keywords.
	// The first release's runs did neither, and are read back by the rules that made them.
	Spellings bool
	// Groups are the aliases that apply in keywords and in prose.
	Groups scout.AliasGroups
	// GroupOf has the index in Groups of each name's group.
	GroupOf map[string]int
	// Labels and Places give each name the first of its group. Only a pool with flatPlaces has Places.
	Labels, Places map[string]string
}

func newAliases(settings *scout.MatchSettings) (aliases, error) {
	inText, inLabels := settings.Aliases, scout.AliasGroups(nil)
	if settings.BuiltinAliases {
		builtin, err := scout.ParseAliases(builtinAliases)
		if err != nil {
			return aliases{}, err
		}
		if inLabels, err = scout.ParseAliases(builtinLabelAliases); err != nil {
			return aliases{}, err
		}
		inText = slices.Concat(inText, builtin)
	}
	a := aliases{
		Spellings: true,
		Groups:    inText.Merged(scout.Fold),
		GroupOf:   map[string]int{},
		Labels:    firstNames(slices.Concat(settings.Aliases, inLabels, inText).Merged(scout.Fold)),
	}
	for n, group := range a.Groups {
		for _, name := range group {
			a.GroupOf[name] = n
		}
	}
	return a, nil
}

func firstNames(groups scout.AliasGroups) map[string]string {
	first := map[string]string{}
	for _, group := range groups {
		for _, name := range group {
			first[name] = group[0]
		}
	}
	return first
}

func firstName(first map[string]string, name string) string {
	if known, ok := first[name]; ok {
		return known
	}
	return name
}

// label returns the form in which the run compares an occupation, industry or skill.
func (a *aliases) label(label string) string { return firstName(a.Labels, scout.Fold(label)) }

// Keywords parses a job's keywords, and lets any alias of a term stand for it.
func (p *Pool) Keywords(job *scout.Job) (*scout.Keywords, error) {
	return p.aliases.keywords(job.Scout.Keywords)
}

// KeywordsUnder parses keywords as a new run with the given settings would.
func KeywordsUnder(settings *scout.MatchSettings, text string) (*scout.Keywords, error) {
	a, err := newAliases(settings)
	if err != nil {
		return nil, err
	}
	return a.keywords(text)
}

func (a *aliases) keywords(text string) (*scout.Keywords, error) {
	parse := scout.ParseKeywords
	if !a.Spellings {
		parse = scout.ParseStrictKeywords
	}
	keywords, err := parse(text)
	if keywords != nil {
		a.widen(keywords)
	}
	return keywords, err
}

func (a *aliases) widen(k *scout.Keywords) {
	for _, operand := range k.Operands {
		a.widen(operand)
	}
	if n, ok := a.GroupOf[k.Term]; ok {
		*k = scout.Keywords{Op: scout.KeywordOr}
		for _, name := range a.Groups[n] {
			k.Operands = append(k.Operands, &scout.Keywords{Op: scout.KeywordTerm, Term: name})
		}
	}
}

// rewrites replaces the aliases in a row of words or terms. The key is the first word of an alias, and
// the longest alias comes first.
type rewrites[T comparable] map[T][]rewrite[T]

type rewrite[T comparable] struct{ from, to []T }

// newRewrites turns every name of a group into the first.
func newRewrites[T comparable](groups scout.AliasGroups, split func(string) []T) rewrites[T] {
	r := rewrites[T]{}
	for _, group := range groups {
		to := split(group[0])
		for _, name := range group {
			if from := split(name); len(from) > 0 && len(to) > 0 {
				r[from[0]] = append(r[from[0]], rewrite[T]{from, to})
			}
		}
	}
	for _, list := range r {
		slices.SortStableFunc(list, func(x, y rewrite[T]) int { return len(y.from) - len(x.from) })
	}
	return r
}

// next returns what the start of a row becomes, and how much of the row that uses.
func (r rewrites[T]) next(row []T) (to []T, used int) {
	for _, w := range r[row[0]] {
		if len(w.from) <= len(row) && slices.Equal(w.from, row[:len(w.from)]) {
			return w.to, len(w.from)
		}
	}
	return row[:1], 1
}
