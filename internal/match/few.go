package match

import (
	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
)

// Few is some of a pool's candidates, in a small pool of their own that knows only who is eligible. The rules then
// cost a job next to nothing, where the whole pool would cost as much as in a match.
type Few struct {
	pool *Pool
	// inRun has the run's numbers. The small pool numbers them from 1, in the same order.
	inRun *roaring.Bitmap
}

// Few takes a run's numbers, and leaves out those that the pool lacks.
func (p *Pool) Few(nums []scout.CandidateNum) *Few {
	few := &Few{pool: p.withoutCandidates(), inRun: roaring.BitmapOf(p.Among(nums)...)}
	small, own := few.pool, p.ownNums(few.inRun.ToArray())
	small.profiles = make([]profile, 1+len(own))
	renumbered := make([]scout.CandidateNum, p.size())
	for i, num := range own {
		renumbered[num] = uint32(i + 1)
	}
	cut := func(s *set) (members []scout.CandidateNum) {
		for _, num := range s.members() {
			if renumbered[num] != 0 {
				members = append(members, renumbered[num])
			}
		}
		return members
	}
	cutAll := func(sets labelSets) labelSets {
		kept := labelSets{}
		for label, s := range sets {
			if members := cut(s); len(members) > 0 {
				kept.add(label, members...)
			}
		}
		return kept
	}
	small.present.Members, small.reachable.Members = cut(p.present), cut(p.reachable)
	small.avoidCompany, small.avoidJob = cutAll(p.avoidCompany), cutAll(p.avoidJob)
	for name, sets := range p.labels {
		small.labels[name] = cutAll(sets)
	}
	for name, field := range p.numbers {
		values := []float64{blankNumber}
		for _, num := range own {
			values = append(values, field.values[num])
		}
		small.numbers[name] = &numberField{values: values}
	}
	small.indexLists()
	return few
}

// CountEligible adds to counts how many of the few are in each job's audience, unless that is none. The keyword sets
// have the run's numbers.
func (f *Few) CountEligible(counts map[scout.JobNum]int, jobs []*scout.JobVersion, sets KeywordSets) {
	own := make(KeywordSets, len(sets))
	for term, members := range sets {
		if members == nil {
			continue
		}
		own[term] = roaring.New()
		for _, num := range roaring.And(members, f.inRun).ToArray() {
			own[term].Add(uint32(f.inRun.Rank(num)))
		}
	}
	filter := newFilter(f.pool, own)
	for _, job := range jobs {
		// A job that the run left out for its own fault has no audience.
		if audience, _ := filter.audience(&job.Job); len(audience) > 0 {
			counts[job.Num] = len(audience)
		}
	}
}
