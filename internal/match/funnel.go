package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// Funnel says what each of a job's rules does, when it is applied to everyone by itself.
type Funnel struct {
	Open bool
	// Rules leaves out the keywords of a job that was closed or dead, since Solr gave no answer for them.
	Rules []RuleResult

	keywordSets labelSets
	terms       []string
}

// RuleResult is what one rule does to a run's candidates.
type RuleResult struct {
	Rule Rule
	// Fail is how many fail it, Alone how many fail no other, and Left how many pass it and all before it.
	Fail, Alone, Left int

	pass bitset
}

// Passes reports whether a candidate passes the rule.
func (r *RuleResult) Passes(num scout.CandidateNum) bool { return r.pass.has(num) }

// Funnel applies a job's rules one at a time.
func (s *Scorer) Funnel(job *scout.Job) *Funnel {
	f, everyone := s.filter, s.pool.present
	unanswered := f.loadKeywords(job)
	var results []RuleResult
	for _, rule := range f.rules {
		if rule.name == RuleKeywords && unanswered != nil {
			continue
		}
		everyone.copyTo(f.in)
		rule.keep(f, job)
		failing := everyone.len() - f.in.count()
		results = append(results, RuleResult{Rule: rule.name, Fail: failing, pass: slices.Clone(f.in)})
	}
	left := slices.Clone(f.in)
	everyone.copyTo(left)
	// failsAtMostOne loses a candidate at their second failure.
	failsAtMostOne := slices.Clone(left)
	for i := range results {
		copy(f.in, left)
		f.in.or(results[i].pass)
		failsAtMostOne.and(f.in)
		left.and(results[i].pass)
		results[i].Left = left.count()
	}
	for i := range results {
		copy(f.in, failsAtMostOne)
		f.in.andNot(results[i].pass)
		results[i].Alone = f.in.count()
	}
	return &Funnel{Open: job.OpenAt(s.pool.At), Rules: results, keywordSets: f.keywordSets, terms: f.keywords.Terms()}
}

// Audience returns those who pass every rule, in order.
func (f *Funnel) Audience() []scout.CandidateNum {
	if !f.Open {
		return nil
	}
	in := slices.Clone(f.Rules[0].pass)
	for _, result := range f.Rules {
		in.and(result.pass)
	}
	return in.members(nil)
}

// KeywordsHeld returns those of the job's keywords, and their aliases, that a candidate's text holds.
func (f *Funnel) KeywordsHeld(num scout.CandidateNum) []string {
	return slices.DeleteFunc(slices.Clone(f.terms), func(term string) bool {
		return !slices.Contains(f.keywordSets[term].members(), num)
	})
}
