package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// sharersOf returns those who have an address, unless it is a placeholder.
func (b *Builder) sharersOf(address string) []scout.CandidateNum {
	if sharers := b.byAddress[address]; len(sharers) <= scout.MaxSharers {
		return sharers
	}
	return nil
}

// covered returns everyone whom an opt-out or exclusion covers. At a placeholder, a candidate's own covers only them.
func (b *Builder) covered(subject scout.Subject) []scout.CandidateNum {
	if subject.CandidateID == "" {
		return b.byAddress[subject.Address]
	}
	var own []scout.CandidateNum
	if num, ok := b.byID[subject.CandidateID]; ok {
		if own = b.sharersOf(b.people[num].address); own == nil {
			own = []scout.CandidateNum{num}
		}
	}
	return slices.Concat(b.sharersOf(subject.Address), own)
}

// AddOptOut takes in an opt-out.
func (b *Builder) AddOptOut(optOut scout.OptOut) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, num := range b.covered(optOut.Subject) {
		if optOut.Bars(b.people[num].consentedAt) {
			b.people[num].optedOut = true
		}
	}
}

// AddExclusion takes in an exclusion or a block.
func (b *Builder) AddExclusion(exclusion scout.Exclusion) {
	b.mu.Lock()
	defer b.mu.Unlock()
	nums := b.covered(exclusion.Subject)
	if len(nums) > 0 && exclusion.JobID != "" {
		b.pool.avoidJob.add(exclusion.JobID, nums...)
	}
	if len(nums) > 0 && exclusion.CompanyID != "" {
		b.pool.avoidCompany.add(exclusion.CompanyID, nums...)
	}
}

// AddMeanings lets the blocks that are no company's id cover the companies that they mean. Add those blocks first.
func (b *Builder) AddMeanings(meanings scout.BlockMeanings) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for name, companies := range meanings {
		if avoiders := b.pool.avoidCompany[name]; avoiders != nil {
			for _, company := range companies {
				b.pool.avoidCompany.add(company, avoiders.Members...)
			}
		}
	}
}

// restrict decides who can be reached, and spreads each block to all who share the blocker's address.
func (b *Builder) restrict() {
	p := b.pool
	for num, person := range b.people {
		if !person.consentedAt.IsZero() && !person.optedOut {
			p.reachable.Members = append(p.reachable.Members, uint32(num))
		}
		if sharing := b.sharersOf(person.address); len(sharing) > 1 {
			p.sameAddress[sharing[0]] = sharing
		}
	}
	for _, avoiders := range p.avoidCompany {
		spread := map[scout.CandidateNum]bool{}
		for _, num := range avoiders.Members {
			if sharing := b.sharersOf(b.people[num].address); len(sharing) > 1 && !spread[sharing[0]] {
				spread[sharing[0]] = true
				avoiders.Members = append(avoiders.Members, sharing...)
			}
		}
	}
}
