package match

import (
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/scout/place"
)

// pageValues is what conditions read of a page of candidates. It is gathered outside the builder's lock.
type pageValues struct {
	// labels and numbers follow the builder's listFields and numberFields. Each is empty if the page leaves it blank.
	labels  []labelSets
	numbers [][]float64
}

func (b *Builder) readValues(page []*scout.CandidateVersion) pageValues {
	values := pageValues{make([]labelSets, len(b.listFields)), make([][]float64, len(b.numberFields))}
	for n := range values.labels {
		values.labels[n] = labelSets{}
	}
	for i, c := range page {
		for n, field := range b.listFields {
			items := field.List(&c.Candidate)
			if field.Type == scout.TypePlaces {
				items = place.Join(items)
			}
			for _, item := range items {
				values.labels[n].add(item, c.Num)
			}
		}
		for n, field := range b.numberFields {
			if number := numberOf(field, &c.Candidate, b.zone); number != blankNumber {
				if values.numbers[n] == nil {
					values.numbers[n] = blankNumbers(len(page))
				}
				values.numbers[n][i] = number
			}
		}
	}
	for n, field := range b.listFields {
		values.labels[n] = byKey(values.labels[n], b.pool.taxonomies[field.Subject])
	}
	return values
}

// byKey turns the sets of items as they were written into sets of keys. Items repeat, so each is read only once.
func byKey(written labelSets, t taxonomy) labelSets {
	sets := labelSets{}
	for item, having := range written {
		for _, key := range t.appendKeys(nil, []string{item}) {
			sets.add(key, having.Members...)
		}
	}
	return sets
}

func blankNumbers(count int) []float64 { return slices.Repeat([]float64{blankNumber}, count) }

// addValues leaves out of the pool any field that nobody has filled in, so that such a field costs nothing.
func (b *Builder) addValues(page []*scout.CandidateVersion, values pageValues) {
	p := b.pool
	for n, field := range b.listFields {
		for key, members := range values.labels[n] {
			if p.labels[field.Name] == nil {
				p.labels[field.Name] = labelSets{}
			}
			p.labels[field.Name].add(key, members.Members...)
		}
	}
	for n, field := range b.numberFields {
		if values.numbers[n] == nil {
			continue
		}
		if p.numbers[field.Name] == nil {
			p.numbers[field.Name] = &numberField{values: blankNumbers(p.size())}
		}
		all := p.numbers[field.Name].values
		for i, number := range values.numbers[n] {
			all[page[i].Num] = number
		}
	}
}

// finishValues lists who left each field blank. It runs once, after the last candidate is in.
func (b *Builder) finishValues() {
	p, blank := b.pool, newBitset(b.pool.size())
	for _, field := range b.listFields {
		sets := p.labels[field.Name]
		// A blank refuses nothing, so nobody asks who has one.
		if sets == nil || field.Role == scout.HasNone {
			continue
		}
		blank.addAll(p.present.Members)
		for _, given := range sets {
			blank.removeAll(given.Members)
		}
		sets[blankLabel] = &set{Members: blank.members(nil)}
	}
	p.indexLists()
}
