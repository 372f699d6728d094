package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// Rule is a condition of eligibility. Those that an employer sets are named after their field.
type Rule string

// The rules, besides that the job be open.
const (
	RuleConsent     Rule = "consent"
	RuleBlocks      Rule = "blocks"
	RuleLocations   Rule = "locations"
	RuleSalary      Rule = "salary_max"
	RuleOccupations Rule = "scout_occupations"
	RuleIndustries  Rule = "scout_industries"
	RuleSkills      Rule = "scout_skills"
	RuleYears       Rule = "scout_years"
	RuleActivity    Rule = "scout_active_days"
	RuleKeywords    Rule = "scout_keywords"
)

// rules narrow a filter's candidates. Matching and explaining both go through them, consent first.
var rules = []struct {
	name Rule
	keep func(*filter, *scout.Job, *scout.Keywords)
}{
	{RuleConsent, func(f *filter, _ *scout.Job, _ *scout.Keywords) { f.keep(f.in, f.pool.Reachable) }},
	{RuleBlocks, func(f *filter, j *scout.Job, _ *scout.Keywords) { f.dropAvoiders(j) }},
	{RuleLocations, func(f *filter, j *scout.Job, _ *scout.Keywords) { f.keepPlaces(j.Locations) }},
	{RuleSalary, func(f *filter, j *scout.Job, _ *scout.Keywords) { f.keepSalary(j) }},
	{RuleOccupations, func(f *filter, j *scout.Job, _ *scout.Keywords) { f.keepAny(f.pool.Occupations, j.Scout.Occupations) }},
	{RuleIndustries, func(f *filter, j *scout.Job, _ *scout.Keywords) { f.keepAny(f.pool.Industries, j.Scout.Industries) }},
	{RuleSkills, func(f *filter, j *scout.Job, _ *scout.Keywords) { f.keepSkills(j.Scout.Skills) }},
	{RuleYears, func(f *filter, j *scout.Job, _ *scout.Keywords) { f.keepYears(&j.Scout) }},
	{RuleActivity, func(f *filter, j *scout.Job, _ *scout.Keywords) { f.keepActive(j.Scout.ActiveDays) }},
	{RuleKeywords, func(f *filter, _ *scout.Job, k *scout.Keywords) { f.keepKeywords(f.in, k) }},
}

// Sieve is a job's rules, each held against everyone by itself.
type Sieve struct {
	Open bool
	// Rules leaves out the keywords of a job that was closed or dead, since Solr gave no answer for them.
	Rules []Sifting

	filter *filter
	terms  []string
}

// Sifting is what one rule does to a run's candidates.
type Sifting struct {
	Rule Rule
	// Fail is how many fail it, Alone how many fail no other, and Left how many pass it and all before it.
	Fail, Alone, Left int

	pass bitset
}

// Passes reports whether a candidate passes the rule.
func (s *Sifting) Passes(num scout.CandidateNum) bool { return s.pass.has(num) }

// Sieve takes a job's eligibility apart.
func (s *Scorer) Sieve(job *scout.Job) *Sieve {
	f := s.filter
	sieve := &Sieve{Open: job.OpenAt(s.pool.At), filter: f}
	keywords, unanswered := f.keywordsOf(job)
	sieve.terms = keywords.Terms()
	for _, rule := range rules {
		if rule.name != RuleKeywords || unanswered == nil {
			s.pool.Present.copyTo(f.in)
			rule.keep(f, job, keywords)
			sieve.Rules = append(sieve.Rules, Sifting{Rule: rule.name, Fail: s.pool.Present.len() - f.in.count(), pass: slices.Clone(f.in)})
		}
	}
	passing := func(some []Sifting) int {
		s.pool.Present.copyTo(f.in)
		for _, sifting := range some {
			f.in.and(sifting.pass)
		}
		return f.in.count()
	}
	all := sieve.Rules
	for i := range all {
		all[i].Left, all[i].Alone = passing(all[:i+1]), passing(slices.Concat(all[:i], all[i+1:]))-passing(all)
	}
	return sieve
}

// Audience returns those who pass every rule, in order.
func (s *Sieve) Audience() []scout.CandidateNum {
	if !s.Open {
		return nil
	}
	in := slices.Clone(s.Rules[0].pass)
	for _, sifting := range s.Rules {
		in.and(sifting.pass)
	}
	return in.members(nil)
}

// KeywordsHeld returns those of the job's keywords, and their aliases, that a candidate's text holds.
func (s *Sieve) KeywordsHeld(num scout.CandidateNum) []string {
	return slices.DeleteFunc(slices.Clone(s.terms), func(term string) bool { return !slices.Contains(s.filter.keywords[term].Members, num) })
}
