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
	pool        *Pool
	rules       []rule
	keywordSets labelSets

	// keywords are those of the job in hand, and in holds the candidates who have passed its rules so far.
	keywords *scout.Keywords
	in       bitset

	spare []bitset
	sets  []*set
	nums  []scout.CandidateNum
}

func newFilter(pool *Pool, keywords KeywordSets) *filter {
	f := &filter{pool: pool, rules: allRules(pool.Catalogue), in: newBitset(pool.size())}
	f.nums = make([]scout.CandidateNum, 64*len(f.in)+1)
	f.keywordSets = make(labelSets, len(keywords))
	for term, members := range keywords {
		if members == nil {
			continue
		}
		// A set shared with a later run may name candidates that this one does not have.
		inPool := members.Rank(uint32(pool.size() - 1))
		f.keywordSets[term] = &set{Members: members.ToArray()[:inPool]}
	}
	return f
}

// loadKeywords parses a job's keywords. It fails unless every one of them has a set.
func (f *filter) loadKeywords(job *scout.Job) error {
	f.keywords = nil
	keywords, err := f.pool.Keywords(job)
	if err != nil {
		return fmt.Errorf("scout_keywords: %w", err)
	}
	for _, term := range keywords.Terms() {
		if f.keywordSets[term] == nil {
			return fmt.Errorf("scout_keywords: Solr cannot search for %q", term)
		}
	}
	f.keywords = keywords
	return nil
}

// audience returns everyone eligible for a job, in order. The result is valid until the next call.
func (f *filter) audience(job *scout.Job) ([]scout.CandidateNum, error) {
	if !job.OpenAt(f.pool.At) {
		return nil, nil
	}
	if err := f.loadKeywords(job); err != nil {
		return nil, err
	}
	// Starting from the reachable candidates applies the first rule.
	f.pool.reachable.copyTo(f.in)
	for _, rule := range f.rules[1:] {
		rule.keep(f, job)
	}
	f.nums = f.in.members(f.nums)
	return f.nums, nil
}

// borrow returns a spare bitset, which is not cleared. Return it with giveBack.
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
	if len(sets) == 0 {
		clear(b)
		return
	}
	if dense := sets[0].dense(b); len(sets) == 1 && dense != nil {
		b.and(dense)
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

func (f *filter) keepReachable(*scout.Job) { f.keep(f.in, f.pool.reachable) }

func (f *filter) dropBlocked(job *scout.Job) {
	f.pool.avoidJob[job.ID].removeFrom(f.in)
	for _, company := range f.pool.companies.Lineage(job.CompanyID) {
		f.pool.avoidCompany[company].removeFrom(f.in)
	}
}

func (f *filter) keepAny(c *scout.Condition, items []string) {
	if f.pool.lists[c.Candidate.Name] == nil && blankCandidatePasses(c) {
		return
	}
	f.sets = f.pool.appendPassing(f.sets[:0], c, items)
	f.keep(f.in, f.sets...)
}

func (f *filter) dropAny(c *scout.Condition, items []string) {
	f.sets = f.pool.lists[c.Candidate.Name].appendMeeting(f.sets[:0], items)
	for _, s := range f.sets {
		s.removeFrom(f.in)
	}
}

func (f *filter) keepRange(c *scout.Condition, r numberRange) {
	if field := f.pool.numbers[c.Candidate.Name]; field != nil {
		field.keep(f.in, r)
	} else if !r.blankPasses {
		clear(f.in)
	}
}

func (f *filter) keepKeywords(string) { f.keepMatching(f.in, f.keywords) }

// keepMatching narrows b to those who satisfy k.
func (f *filter) keepMatching(b bitset, k *scout.Keywords) {
	switch {
	case k == nil:
	case k.Op == scout.KeywordTerm:
		f.keep(b, f.keywordSets[k.Term])
	case k.Op == scout.KeywordAnd:
		for _, operand := range k.Operands {
			f.keepMatching(b, operand)
		}
	case k.Op == scout.KeywordNot && k.Operands[0].Op == scout.KeywordTerm:
		f.keywordSets[k.Operands[0].Term].removeFrom(b)
	default:
		union := f.borrow()
		defer f.giveBack(union)
		clear(union)
		for _, operand := range k.Operands {
			f.addMatching(union, b, operand)
		}
		if k.Op == scout.KeywordNot {
			b.andNot(union)
		} else {
			b.and(union)
		}
	}
}

// addMatching adds to union those of among who satisfy k. It may add others who satisfy k too.
func (f *filter) addMatching(union, among bitset, k *scout.Keywords) {
	if k.Op == scout.KeywordTerm {
		f.keywordSets[k.Term].addTo(union)
		return
	}
	part := f.borrow()
	defer f.giveBack(part)
	copy(part, among)
	f.keepMatching(part, k)
	union.or(part)
}
