package match

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"scoutmail/internal/scout"
)

// people is who a pool's candidates are, by which opt-outs and exclusions name them.
type people struct {
	pool  *Pool
	byNum []person
	// byAddress is sorted by address and then by number. A map would take ten times the memory.
	byAddress []scout.CandidateNum
}

type person struct {
	id, address string
	consentedAt time.Time
	// active is false for someone who is paused or withdrawn, or who has opted out.
	active bool
}

// restrict puts the pool's candidates in order of id, and decides who can be reached and by whom.
func (ps *people) restrict(in *Input) error {
	ps.sort()
	if err := in.OptOuts(ps.addOptOut); err != nil {
		return err
	}
	if err := in.Exclusions(ps.addExclusion); err != nil {
		return err
	}
	ps.addMeanings(in.Meanings)
	for num, who := range ps.byNum {
		if who.active && !who.consentedAt.IsZero() {
			ps.pool.reachable.Members = append(ps.pool.reachable.Members, uint32(num))
		}
	}
	ps.shareBlocks()
	return nil
}

func (ps *people) sort() {
	p := ps.pool
	p.CandidatesByID, ps.byAddress = slices.Clone(p.present.Members), slices.Clone(p.present.Members)
	slices.SortFunc(p.CandidatesByID, func(x, y scout.CandidateNum) int {
		return strings.Compare(ps.byNum[x].id, ps.byNum[y].id)
	})
	for order, num := range p.CandidatesByID {
		p.IDOrders[num] = uint32(order)
	}
	slices.SortFunc(ps.byAddress, func(x, y scout.CandidateNum) int {
		return cmp.Or(strings.Compare(ps.byNum[x].address, ps.byNum[y].address), cmp.Compare(x, y))
	})
}

// at returns everyone who has an address.
func (ps *people) at(address string) []scout.CandidateNum {
	first := sort.Search(len(ps.byAddress), func(i int) bool { return ps.byNum[ps.byAddress[i]].address >= address })
	rest := ps.byAddress[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return ps.byNum[rest[i]].address > address })]
}

// sharersOf returns those who have an address, unless it is a placeholder.
func (ps *people) sharersOf(address string) []scout.CandidateNum {
	if sharers := ps.at(address); len(sharers) <= scout.MaxSharers {
		return sharers
	}
	return nil
}

// covered returns everyone whom an opt-out or exclusion covers. At a placeholder, a candidate's own covers only them.
func (ps *people) covered(subject scout.Subject) []scout.CandidateNum {
	if subject.CandidateID == "" {
		return ps.at(subject.Address)
	}
	var own []scout.CandidateNum
	byID := ps.pool.CandidatesByID
	compare := func(num scout.CandidateNum, id string) int { return strings.Compare(ps.byNum[num].id, id) }
	if order, found := slices.BinarySearchFunc(byID, subject.CandidateID, compare); found {
		if own = ps.sharersOf(ps.byNum[byID[order]].address); own == nil {
			own = byID[order : order+1]
		}
	}
	return slices.Concat(ps.sharersOf(subject.Address), own)
}

func (ps *people) addOptOut(optOut scout.OptOut) {
	for _, num := range ps.covered(optOut.About()) {
		if optOut.Bars(ps.byNum[num].consentedAt) {
			ps.byNum[num].active = false
		}
	}
}

func (ps *people) addExclusion(exclusion scout.Exclusion) {
	nums := ps.covered(exclusion.Subject)
	if len(nums) > 0 && exclusion.JobID != "" {
		ps.pool.avoidJob.add(exclusion.JobID, nums...)
	}
	if len(nums) > 0 && exclusion.CompanyID != "" {
		ps.pool.avoidCompany.add(exclusion.CompanyID, nums...)
	}
}

// addMeanings lets the blocks that are no company's id cover the companies that they mean.
func (ps *people) addMeanings(meanings scout.BlockMeanings) {
	// They are gathered apart, since companies may mean each other, and would otherwise pass their avoiders around.
	meant := labelSets{}
	for name, companies := range meanings {
		if avoiders := ps.pool.avoidCompany[name]; avoiders != nil {
			for _, company := range companies {
				meant.add(company, avoiders.Members...)
			}
		}
	}
	for company, avoiders := range meant {
		ps.pool.avoidCompany.add(company, avoiders.Members...)
	}
}

// shareBlocks lists the shared addresses, and spreads each block to all who share the blocker's address.
func (ps *people) shareBlocks() {
	p, sharing := ps.pool, map[scout.CandidateNum][]scout.CandidateNum{}
	for i := 1; i < len(ps.byAddress); i++ {
		address := ps.byNum[ps.byAddress[i]].address
		if address != ps.byNum[ps.byAddress[i-1]].address {
			continue
		}
		sharers := slices.Clone(ps.sharersOf(address))
		for _, num := range sharers {
			sharing[num], p.sameAddress[sharers[0]] = sharers, sharers
		}
	}
	for _, avoiders := range p.avoidCompany {
		spread := map[scout.CandidateNum]bool{}
		for _, num := range avoiders.Members {
			if sharers := sharing[num]; sharers != nil && !spread[sharers[0]] {
				spread[sharers[0]] = true
				avoiders.Members = append(avoiders.Members, sharers...)
			}
		}
	}
}
