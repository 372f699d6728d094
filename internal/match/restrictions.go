package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// covered returns everyone whom an opt-out or exclusion covers.
func (b *Builder) covered(subject scout.Subject) []scout.CandidateNum {
	var sameAsCandidate []scout.CandidateNum
	if num, ok := b.byID[subject.CandidateID]; ok {
		sameAsCandidate = b.byAddress[b.people[num].address]
	}
	return slices.Concat(b.byAddress[subject.Address], sameAsCandidate)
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
		b.pool.AvoidJob.add(exclusion.JobID, nums...)
	}
	if len(nums) > 0 && exclusion.CompanyID != "" {
		b.pool.AvoidCompany.add(exclusion.CompanyID, nums...)
	}
}

// AddMeanings lets the blocks that are no company's id cover the companies that they mean. Add those blocks first.
func (b *Builder) AddMeanings(meanings scout.BlockMeanings) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for name, companies := range meanings {
		if avoiders := b.pool.AvoidCompany[name]; avoiders != nil {
			for _, company := range companies {
				b.pool.AvoidCompany.add(company, avoiders.Members...)
			}
		}
	}
}

// restrict settles who can be reached, and spreads each block to all who share the blocker's address.
func (b *Builder) restrict() {
	p := b.pool
	for num, person := range b.people {
		if !person.consentedAt.IsZero() && !person.optedOut {
			p.Reachable.Members = append(p.Reachable.Members, uint32(num))
		}
		if twins := b.byAddress[person.address]; len(twins) > 1 {
			p.Twins[uint32(num)] = twins
		}
	}
	for _, avoiders := range p.AvoidCompany {
		spread := map[scout.CandidateNum]bool{}
		for _, num := range avoiders.Members {
			if twins := p.Twins[num]; twins != nil && !spread[twins[0]] {
				spread[twins[0]] = true
				avoiders.Members = append(avoiders.Members, twins...)
			}
		}
	}
}
