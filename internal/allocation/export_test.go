package allocation

// Total returns the sum of the plan's scores.
func (p *Plan) Total() int64 { return p.total }

// BestFirstTotal returns what Total would be with no auction.
func (p *Plan) BestFirstTotal() int64 {
	plan := p.emptyPlan()
	plan.fill()
	return plan.total
}
