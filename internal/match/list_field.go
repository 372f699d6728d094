package match

import (
	"slices"
	"sync"

	"scoutmail/internal/scout"
)

// listField finds the candidates whom a job's items meet in one of their lists. It is safe for concurrent use.
// A nil listField is a field that nobody has filled in.
type listField struct {
	// sets holds only the keys that candidates gave. The hierarchy is applied when a job asks.
	sets     labelSets
	taxonomy taxonomy
	reach    reach
	poolSize int

	once sync.Once
	// beneath lists, for a key, the keys in sets that lie beneath it.
	beneath map[string][]string
	// met remembers the result of meeting, by key.
	met sync.Map
}

// listFields returns a candidate's fields that a condition or a preference reads as lists.
func listFields(catalogue *scout.Catalogue) scout.Fields[scout.Candidate] {
	read := map[*scout.Field[scout.Candidate]]bool{}
	for _, c := range catalogue.Conditions {
		if !comparesNumbers(c) {
			read[c.Candidate] = true
		}
	}
	for _, preference := range catalogue.Preferences {
		read[preference.Candidate] = true
	}
	return catalogue.Candidates.Where(func(f *scout.Field[scout.Candidate]) bool { return read[f] })
}

// indexLists readies the pool's labels for questions. It runs again if they change.
func (p *Pool) indexLists() {
	p.lists = map[string]*listField{}
	for _, field := range listFields(p.Catalogue) {
		if sets := p.labels[field.Name]; sets != nil {
			v := p.taxonomies[field.Subject]
			p.lists[field.Name] = &listField{sets: sets, taxonomy: v, reach: reachOf(field), poolSize: p.size()}
		}
	}
}

// keysBeneath returns the candidates' keys that lie beneath a job's, if it reaches them.
func (f *listField) keysBeneath(key string) []string {
	if !f.reach.beneath {
		return nil
	}
	f.once.Do(func() {
		f.beneath = map[string][]string{}
		for own := range f.sets {
			if own == blankLabel {
				continue
			}
			for _, above := range f.taxonomy.above(own) {
				f.beneath[above] = append(f.beneath[above], own)
			}
		}
	})
	return f.beneath[key]
}

// keysAbove returns the keys that lie above a job's, if it reaches them.
func (f *listField) keysAbove(key string) []string {
	if !f.reach.above {
		return nil
	}
	return f.taxonomy.above(key)
}

// meeting returns the sets of those whom one of a job's keys meets. All that lies beneath the key is merged into
// one set, so a job pays the same for the top of a hierarchy as for a leaf.
func (f *listField) meeting(key string) []*set {
	if known, ok := f.met.Load(key); ok {
		return known.([]*set)
	}
	sets := []*set{f.sets[key]}
	if beneath := f.keysBeneath(key); len(beneath) > 0 {
		union := newBitset(f.poolSize)
		union.addAll(sets[0].members())
		for _, own := range beneath {
			union.addAll(f.sets[own].members())
		}
		sets[0] = &set{Members: union.members(nil)}
	}
	for _, above := range f.keysAbove(key) {
		sets = append(sets, f.sets[above])
	}
	known, _ := f.met.LoadOrStore(key, slices.DeleteFunc(sets, func(s *set) bool { return s == nil }))
	return known.([]*set)
}

// appendMeeting appends the sets of those whom any of a job's items meets.
func (f *listField) appendMeeting(sets []*set, items []string) []*set {
	if f == nil {
		return sets
	}
	for _, key := range appendJobKeys(f.taxonomy, nil, items) {
		sets = append(sets, f.meeting(key)...)
	}
	return sets
}

// appendPassing appends the sets of those who pass keepAny.
func (p *Pool) appendPassing(sets []*set, c *scout.Condition, items []string) []*set {
	field := p.lists[c.Candidate.Name]
	switch {
	case !blankCandidatePasses(c):
	case field == nil:
		sets = append(sets, p.present)
	default:
		sets = append(sets, field.sets[blankLabel])
	}
	return field.appendMeeting(sets, items)
}
