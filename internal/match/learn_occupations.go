package match

import "slices"

// A record that gives no occupation takes one from the records that do. Each word of its title, each skill and each
// word of its prose votes for the occupations whose records have it more often than chance would. A word that all
// occupations use has no say, and one that none uses votes against them all. So unknown work stays unknown.

const (
	// votesPerFeature is how many occupations one word or skill can vote for.
	votesPerFeature = 4
	// unseenSay is the say of a word or skill that no record with an occupation has. A sure one has 1.
	unseenSay = 0.5
	// An occupation is inferred if it has leastSupport of the votes, and leastLead times those of the next.
	leastSupport = 0.35
	leastLead    = 1.5
	// A record with more occupations than this does not show which of them its words belong to.
	maxExampleOccupations = 3
)

// The three sources of votes, each counted by itself so that long prose cannot drown a short title.
const (
	fromTitle = iota
	fromSkills
	fromProse
	sources
)

var sourceWorth = [sources]float32{fromTitle: 2, fromSkills: 1, fromProse: 1.5}

// featureReader numbers a record's traits, and then the words of its title's core.
type featureReader struct {
	traits *traitReader
	// titles has the features of each title.
	titles [][]uint32
	width  int
}

func newFeatureReader(traits *traitReader, cores [][]item) *featureReader {
	f := &featureReader{traits: traits, titles: make([][]uint32, len(cores)), width: traits.width()}
	ids := map[uint32]uint32{}
	for title, core := range cores {
		for _, word := range core {
			if _, known := ids[word.ID]; !known {
				ids[word.ID] = uint32(f.width)
				f.width++
			}
			f.titles[title] = append(f.titles[title], ids[word.ID])
		}
	}
	return f
}

// count adds 1 for each feature of a record.
func (f *featureReader) count(counts *accumulator, r *record) {
	f.traits.count(counts, r)
	for _, word := range f.titles[r.title] {
		counts.add(word, 1)
	}
}

func (f *featureReader) source(feature uint32) int {
	switch {
	case feature < f.traits.skills:
		return fromSkills
	case int(feature) < f.traits.width():
		return fromProse
	}
	return fromTitle
}

// ballot is how one feature votes.
type ballot struct {
	seen  bool
	votes []item
}

// inferOccupations returns an occupation, or 0, for each record that states none.
func inferOccupations(m *workModel, records []record, cores [][]item, traits *traitReader) []uint32 {
	features, inferred := newFeatureReader(traits, cores), make([]uint32, len(records))
	ballots := countBallots(features, records, len(m.Parents))
	inParallel(len(records), func(first, end int) {
		own, support := newAccumulator(features.width), newAccumulator(len(m.Parents))
		for n := first; n < end; n++ {
			if len(records[n].work.ownIDs) > 0 {
				continue
			}
			features.count(&own, &records[n])
			addSupport(&support, own.ids, features, ballots)
			inferred[n] = m.winner(&support)
			own.reset()
			support.reset()
		}
	})
	return inferred
}

func countBallots(features *featureReader, records []record, occupations int) []ballot {
	examples, total := make([][]uint32, occupations), 0
	counts := newAccumulator(features.width)
	for n := range records {
		ids := records[n].work.ownIDs
		if len(ids) == 0 || len(ids) > maxExampleOccupations {
			continue
		}
		total++
		features.count(&counts, &records[n])
		for _, id := range ids {
			examples[id] = append(examples[id], uint32(n))
		}
	}
	users := slices.Clone(counts.weights)
	counts.reset()
	ballots := make([]ballot, features.width)
	for id, some := range examples {
		for _, n := range some {
			features.count(&counts, &records[n])
		}
		chance := float32(len(some)) / float32(total)
		for _, feature := range counts.ids {
			b := &ballots[feature]
			b.seen = true
			// The added 1 keeps a word that one or two records have from being a sure sign.
			if share := counts.weights[feature] / (users[feature] + 1); share > chance && chance < 1 {
				b.votes = slices.Grow(b.votes, votesPerFeature-len(b.votes))
				b.votes = offer(b.votes, item{uint32(id), (share - chance) / (1 - chance)})
			}
		}
		counts.reset()
	}
	return ballots
}

// say is how much a feature's votes count: the more one-sided they are, the more.
func (b *ballot) say() float32 {
	switch {
	case !b.seen:
		return unseenSay
	case len(b.votes) == 0:
		return 0
	}
	return times(b.votes[0].Weight, b.votes[0].Weight)
}

// addSupport gives each occupation its share of the votes of a record's features.
func addSupport(support *accumulator, own []uint32, features *featureReader, ballots []ballot) {
	var says [sources]float32
	for _, feature := range own {
		says[features.source(feature)] += ballots[feature].say()
	}
	// A source whose features have little say in all counts for as little.
	var worths [sources]float32
	var total float32
	for source, say := range says {
		worths[source] = times(sourceWorth[source], min(say, 1))
		total += worths[source]
	}
	for _, feature := range own {
		if b, source := &ballots[feature], features.source(feature); len(b.votes) > 0 {
			support.addAll(b.votes, b.say()/says[source]*worths[source]/max(total, 1))
		}
	}
}

// winner returns the occupation that the votes settle on, or 0. Where they are split between two beneath one parent,
// either is near enough.
func (m *workModel) winner(support *accumulator) uint32 {
	var top [2]item
	support.heaviest(top[:0])
	best, next := top[0], top[1]
	if m.Parents[best.ID] != 0 && m.Parents[best.ID] == m.Parents[next.ID] {
		best.Weight, next.Weight = best.Weight+next.Weight, 0
	}
	if best.Weight < leastSupport || best.Weight < times(next.Weight, leastLead) {
		return 0
	}
	return best.ID
}
