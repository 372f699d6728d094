package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// History says who is within a cooldown for each job and employer. A nil History has nobody.
type History struct {
	// Each job's candidates of every day stay packed, one day after another, from offsets[job] to
	// offsets[job+1]. In this form, a hundred million pairs take about 250 MB.
	offsets   []int
	packed    []byte
	employers labelSets
	// sharing has the candidates of each address that several have.
	sharing [][]scout.CandidateNum
}

// NewHistory regroups blocks by job. employers names each job's company by job number, and is long
// enough for every job in the blocks.
func NewHistory(pool *Pool, blocks []scout.HistoryBlock, employers []string) *History {
	h := &History{offsets: make([]int, len(employers)+2), employers: labelSets{}}
	cooldowns := pool.Settings.Cooldowns
	var cooling []scout.PackedPairs
	for _, block := range blocks {
		if block.Settled || block.Day >= cooldowns.PairsSince(pool.Date) {
			cooling = append(cooling, block.Pairs)
		}
		if !block.Settled && cooldowns.EmployerDays > 0 && block.Day >= cooldowns.EmployersSince(pool.Date) {
			h.addEmployers(block.Pairs, employers)
		}
	}
	h.regroup(cooling)
	h.sharing = pool.sharedAddresses()
	return h
}

// sharedAddresses returns the candidates of each address that several have. An older pool lists them under each one.
func (p *Pool) sharedAddresses() (shared [][]scout.CandidateNum) {
	for first, sharers := range p.sameAddress {
		if sharers[0] == first {
			shared = append(shared, sharers)
		}
	}
	return shared
}

func (h *History) addEmployers(pairs scout.PackedPairs, employers []string) {
	var nums []scout.CandidateNum
	for job, candidates := range pairs.Jobs() {
		nums = nums[:0]
		for num := range candidates.All() {
			nums = append(nums, num)
		}
		h.employers.add(employers[job], nums...)
	}
}

// regroup is a counting sort. A zero byte ends each day, since the gap between two candidates is never zero.
func (h *History) regroup(blocks []scout.PackedPairs) {
	for _, block := range blocks {
		for job, candidates := range block.Jobs() {
			h.offsets[job+2] += len(candidates) + 1
		}
	}
	for i := 1; i < len(h.offsets); i++ {
		h.offsets[i] += h.offsets[i-1]
	}
	h.packed = make([]byte, h.offsets[len(h.offsets)-1])
	for _, block := range blocks {
		for job, candidates := range block.Jobs() {
			h.offsets[job+1] += copy(h.packed[h.offsets[job+1]:], candidates) + 1
		}
	}
}

// markInCooldown adds to b everyone whom the job may not reach yet, and reports whether there is anyone.
func (h *History) markInCooldown(b bitset, job *CompiledJob) bool {
	if h == nil {
		return false
	}
	packed, employer := h.packed[h.offsets[job.Num]:h.offsets[job.Num+1]], h.employers[job.CompanyID]
	if len(packed) == 0 && employer == nil {
		return false
	}
	employer.addTo(b)
	// The varints are read in line: this loop sees every byte of the history.
	var num, shift uint32
	for _, c := range packed {
		num += uint32(c&0x7F) << shift
		switch {
		case c >= 0x80:
			shift += 7
		case c == 0:
			num = 0
		default:
			b.add(num)
			shift = 0
		}
	}
	for _, sharers := range h.sharing {
		if slices.ContainsFunc(sharers, b.has) {
			b.addAll(sharers)
		}
	}
	return true
}
