package match

import "scoutmail/internal/scout"

// Rule names a rule of eligibility. Besides consent and blocks, there is one for each condition of a catalogue.
type Rule string

// The rules that code refers to by name.
const (
	RuleConsent  Rule = "consent"
	RuleBlocks   Rule = "blocks"
	RuleYears    Rule = "scout_years"
	RuleKeywords Rule = "scout_keywords"
)

// rule narrows a filter's candidates to those who pass it for a job.
type rule struct {
	name Rule
	keep func(*filter, *scout.Job)
}

// allRules returns the rules in order, consent first. Matching and explaining both go through this list.
func allRules(catalogue *scout.Catalogue) []rule {
	rules := []rule{{RuleConsent, (*filter).keepReachable}, {RuleBlocks, (*filter).dropBlocked}}
	for _, c := range catalogue.Conditions {
		rules = append(rules, rule{Rule(c.Name), func(f *filter, job *scout.Job) { narrow(f, c, job, f.pool.Date) }})
	}
	return rules
}
