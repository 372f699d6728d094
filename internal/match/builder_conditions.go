package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// addValues reads what Compiler.packValues wrote.
func (b *builder) addValues(num scout.CandidateNum, in *unpacker) {
	p := b.pool
	for _, field := range b.listFields {
		if p.labels[field.Name] == nil {
			p.labels[field.Name] = labelSets{}
		}
		p.labels[field.Name].unpack(in, num)
	}
	for _, field := range b.numberFields {
		if given := in.flag(); !given {
			continue
		}
		if p.numbers[field.Name] == nil {
			p.numbers[field.Name] = &numberField{values: slices.Repeat([]float64{blankNumber}, p.size())}
		}
		p.numbers[field.Name].values[num] = in.number()
	}
}

// unpack reads a list of labels, and adds a candidate to the set of each.
func (l labelSets) unpack(in *unpacker, num scout.CandidateNum) {
	for range in.length() {
		label := in.bytes()
		if s := l[string(label)]; s != nil {
			s.Members = append(s.Members, num)
		} else {
			l.add(string(label), num)
		}
	}
}

// finishValues lists who left each field blank. A field that nobody has filled in is left out, and so costs nothing.
func (b *builder) finishValues() {
	p, blank := b.pool, newBitset(b.pool.size())
	for _, field := range b.listFields {
		sets := p.labels[field.Name]
		if len(sets) == 0 {
			delete(p.labels, field.Name)
			continue
		}
		// A blank refuses nothing, so nobody asks who has one.
		if field.Role == scout.HasNone {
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

// countLabelHolders returns workModel.LabelHolders. A score must not count a pool's sets, since a shard has only
// a part of each.
func (p *Pool) countLabelHolders() map[uint64]uint32 {
	holders := map[uint64]uint32{}
	for _, c := range p.Catalogue.Conditions {
		if c.Kind != scout.AnyOf || c.Job.Declared == nil || p.lists[c.Candidate.Name] == nil {
			continue
		}
		field := p.lists[c.Candidate.Name]
		for own := range field.sets {
			for _, key := range append([]string{own}, field.taxonomy.above(own)...) {
				var count int
				for _, s := range field.meeting(key) {
					count += s.len()
				}
				holders[labelHash(c, key)] = uint32(count)
			}
		}
	}
	return holders
}

func labelHash(c *scout.Condition, key string) uint64 { return hashText(c.Candidate.Name + "\n" + key) }

// labelHolders adds up how many of the run's candidates each of a job's labels in an own field meets.
func (p *Pool) labelHolders(c *scout.Condition, items []string) (holders int) {
	for _, key := range p.taxonomies[c.Candidate.Subject].appendKeys(nil, items) {
		holders += int(p.workModel.LabelHolders[labelHash(c, key)])
	}
	return holders
}
