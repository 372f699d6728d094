package match

import (
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
)

// KeywordSets says who has each keyword, by the keyword's folded text. A nil set is a keyword that Solr refused.
type KeywordSets map[string]*roaring.Bitmap

// filter finds audiences. It reuses its memory from job to job, so it serves one goroutine.
type filter struct {
	pool     *Pool
	keywords labelSets
	in       bitset
	spare    []bitset
	nums     []scout.CandidateNum
}

func newFilter(pool *Pool, keywords KeywordSets) *filter {
	f := &filter{pool: pool, keywords: make(labelSets, len(keywords)), in: newBitset(pool.size())}
	for term, members := range keywords {
		if members == nil {
			continue
		}
		// A set shared with a later run may name candidates that this one does not have.
		nums := members.ToArray()[:members.Rank(uint32(pool.size()-1))]
		f.keywords[term] = newSet(nums, pool.size())
	}
	return f
}

// keywordsOf returns a job's keywords, if every one of them has a set.
func (f *filter) keywordsOf(job *scout.Job) (*scout.Keywords, error) {
	keywords, err := f.pool.Keywords(job)
	if err != nil {
		return nil, fmt.Errorf("scout_keywords: %w", err)
	}
	for _, term := range keywords.Terms() {
		if f.keywords[term] == nil {
			return nil, fmt.Errorf("scout_keywords: Solr cannot search for %q", term)
		}
	}
	return keywords, nil
}

// audience returns everyone eligible for a job, in order. The result is valid until the next call.
func (f *filter) audience(job *scout.Job) ([]scout.CandidateNum, error) {
	if !job.OpenAt(f.pool.At) {
		return nil, nil
	}
	keywords, err := f.keywordsOf(job)
	if err != nil {
		return nil, err
	}
	f.pool.Reachable.copyTo(f.in)
	for _, rule := range rules[1:] {
		rule.keep(f, job, keywords)
	}
	f.nums = f.in.members(f.nums)
	return f.nums, nil
}

// borrow returns a bitset with anything in it, to be given back.
func (f *filter) borrow() bitset {
	if len(f.spare) == 0 {
		return newBitset(f.pool.size())
	}
	b := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	return b
}

func (f *filter) giveBack(b bitset) { f.spare = append(f.spare, b) }

// keep narrows b to the members of any of the sets.
func (f *filter) keep(b bitset, sets ...*set) {
	if len(sets) == 1 && sets[0] != nil && sets[0].dense != nil {
		b.and(sets[0].dense)
		return
	}
	union := f.borrow()
	defer f.giveBack(union)
	sets[0].copyTo(union)
	for _, s := range sets[1:] {
		s.addTo(union)
	}
	b.and(union)
}

func (f *filter) dropAvoiders(job *scout.Job) {
	f.pool.AvoidJob[job.ID].removeFrom(f.in)
	for _, company := range f.pool.Companies.Lineage(job.CompanyID) {
		f.pool.AvoidCompany[company].removeFrom(f.in)
	}
}

func (f *filter) keepPlaces(places []string) {
	if len(places) > 0 {
		f.keep(f.in, append(f.pool.Places.of(places, f.pool.Place), f.pool.Anywhere)...)
	}
}

func (f *filter) keepAny(sets labelSets, labels []string) {
	if len(labels) > 0 {
		f.keep(f.in, sets.of(labels, f.pool.Label)...)
	}
}

func (f *filter) keepSkills(skills []string) {
	for _, s := range f.pool.Skills.of(skills, f.pool.Label) {
		f.keep(f.in, s)
	}
}

func (l labelSets) of(labels []string, fold func(string) string) []*set {
	sets := make([]*set, len(labels), len(labels)+1)
	for i, label := range labels {
		sets[i] = l[fold(label)]
	}
	return sets
}

// keepKeywords narrows b to those who satisfy k.
func (f *filter) keepKeywords(b bitset, k *scout.Keywords) {
	switch {
	case k == nil:
	case k.Op == scout.KeywordTerm:
		f.keep(b, f.keywords[k.Term])
	case k.Op == scout.KeywordAnd:
		for _, operand := range k.Operands {
			f.keepKeywords(b, operand)
		}
	case k.Op == scout.KeywordNot && k.Operands[0].Op == scout.KeywordTerm:
		f.keywords[k.Operands[0].Term].removeFrom(b)
	default:
		union := f.borrow()
		defer f.giveBack(union)
		clear(union)
		for _, operand := range k.Operands {
			f.addKeywords(union, b, operand)
		}
		if k.Op == scout.KeywordNot {
			b.andNot(union)
		} else {
			b.and(union)
		}
	}
}

// addKeywords adds to union at least those of among who satisfy k, and nobody who does not.
func (f *filter) addKeywords(union, among bitset, k *scout.Keywords) {
	if k.Op == scout.KeywordTerm {
		f.keywords[k.Term].addTo(union)
		return
	}
	part := f.borrow()
	defer f.giveBack(part)
	copy(part, among)
	f.keepKeywords(part, k)
	union.or(part)
}

func (f *filter) keepSalary(job *scout.Job) {
	if job.SalaryMax.Valid {
		f.pool.salaries.keepAtMost(f.in, float64(job.SalaryMax.V))
	}
}

func (f *filter) keepYears(c *scout.Conditions) {
	if c.MinYears.Valid || c.MaxYears.Valid {
		f.pool.years.keepAtLeast(f.in, c.MinYears.V)
	}
	if c.MaxYears.Valid {
		f.pool.years.keepAtMost(f.in, c.MaxYears.V)
	}
}

func (f *filter) keepActive(days scout.Opt[int]) {
	if days.Valid {
		f.pool.activeDays.keepAtLeast(f.in, float64(f.pool.Date)-float64(days.V))
	}
}
