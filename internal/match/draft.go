package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// DraftFunnels applies the rules of a job that the run may not have seen. named are blocks that cover its company,
// besides those that the run knew to. The second funnel has no rule about blocks, so nothing in it depends on them.
func (s *Scorer) DraftFunnels(job *scout.Job, named []string) (exact, withoutBlocks *Funnel) {
	all := s.filter.rules
	defer func() { s.filter.rules = all }()
	blocks := slices.IndexFunc(all, func(r rule) bool { return r.name == RuleBlocks })

	s.filter.rules = slices.Clone(all)
	s.filter.rules[blocks].keep = func(f *filter, job *scout.Job) {
		f.dropBlocked(job)
		for _, name := range named {
			f.pool.avoidCompany[name].removeFrom(f.in)
		}
	}
	exact = s.Funnel(job)

	s.filter.rules = slices.Delete(s.filter.rules, blocks, blocks+1)
	return exact, s.Funnel(job)
}
