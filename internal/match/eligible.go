package match

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
)

const neverActive = math.MinInt32

// KeywordSets says who has each keyword, by the keyword's folded text. A nil set is a keyword that Solr refused.
type KeywordSets map[string]*roaring.Bitmap

// filter finds audiences. It reuses its memory from job to job, so it serves one goroutine.
type filter struct {
	pool     *Pool
	keywords labelSets
	in       bitset
	spare    []bitset
	nums     []scout.CandidateNum
	inside   []uint8
}

func newFilter(pool *Pool, keywords KeywordSets) *filter {
	f := &filter{pool: pool, keywords: make(labelSets, len(keywords)), in: newBitset(pool.size()), inside: make([]uint8, pool.size())}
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

// audience returns everyone eligible for an open job, in order. The result is valid until the next call.
func (f *filter) audience(job *scout.Job, keywords *scout.Keywords) []scout.CandidateNum {
	clear(f.in)
	f.pool.Reachable.addTo(f.in)
	f.dropAvoiders(job)
	f.keepPlaces(job.Locations)
	f.keepAny(f.pool.Occupations, job.Scout.Occupations)
	f.keepAny(f.pool.Industries, job.Scout.Industries)
	f.keepSkills(job.Scout.Skills)
	f.keepKeywords(f.in, keywords)
	return f.within(boundsOf(job, f.pool.Date))
}

// borrow returns an empty bitset, to be given back.
func (f *filter) borrow() bitset {
	if len(f.spare) == 0 {
		return newBitset(f.pool.size())
	}
	b := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	clear(b)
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
	for _, s := range sets {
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
	default:
		union := f.borrow()
		defer f.giveBack(union)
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

// bounds are a job's numeric conditions. One that is not set lets every value pass, a missing one too.
type bounds struct {
	salary             int64
	minYears, maxYears float32
	activeSince        int32
}

var noBounds = bounds{salary: math.MaxInt64, minYears: -1, maxYears: math.MaxFloat32, activeSince: neverActive}

func boundsOf(job *scout.Job, today scout.Date) bounds {
	b, conditions := noBounds, &job.Scout
	b.salary = job.SalaryMax.Or(b.salary)
	if conditions.MinYears.Valid || conditions.MaxYears.Valid {
		b.minYears, b.maxYears = float32(conditions.MinYears.V), float32(conditions.MaxYears.Or(math.MaxFloat32))
	}
	if days := conditions.ActiveDays; days.Valid {
		b.activeSince = int32(max(int64(today)-int64(days.V), neverActive+1))
	}
	return b
}

// within lists the members of f.in who are inside the bounds. The outcome for one candidate is a coin
// toss to the processor, so it is added up and not branched on, and in a loop of its own, so that no
// read waits for the one before.
func (f *filter) within(b bounds) []scout.CandidateNum {
	f.nums = f.in.appendTo(f.nums[:0])
	nums, all, inside := f.nums, f.pool.Limits, f.inside[:len(f.nums)]
	for i, num := range nums {
		l := &all[num]
		inside[i] = uint8(bit(l.MinSalary <= b.salary) & bit(l.Years >= b.minYears) & bit(l.Years <= b.maxYears) & bit(l.ActiveDay >= b.activeSince))
	}
	kept := 0
	for i, num := range nums {
		nums[kept] = num
		kept += int(inside[i])
	}
	return nums[:kept]
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
