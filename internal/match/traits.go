package match

import "encoding/binary"

// traitReader numbers the things that describe a record's work: its skills, then its occupations,
// then the words of its prose.
type traitReader struct {
	pool           *Pool
	skills, labels uint32
}

func (t *traitReader) width() int { return int(t.labels) + len(t.pool.resumeModel.Terms) }

// count adds 1 for each trait of a record.
func (t *traitReader) count(counts *accumulator, r *record) {
	for _, skill := range r.skills[:min(len(r.skills), recordLabels)] {
		counts.add(skill, 1)
	}
	for _, occupation := range r.occupations[:min(len(r.occupations), recordLabels)] {
		counts.add(t.skills+occupation, 1)
	}
	resumes := &t.pool.resumeModel
	if r.job != nil {
		for _, term := range r.job.terms {
			if word := resumes.words[term]; word != 0 {
				counts.add(t.labels+uint32(word), 1)
			}
		}
		return
	}
	// A resume's most distinctive words come last, before the padding.
	words := resumes.Words[int(r.num)*resumeBytes:]
	for i, taken := resumeTerms-1, 0; i >= 0 && taken < recordTerms; i-- {
		if word := binary.LittleEndian.Uint16(words[2*i:]); word != 0 {
			counts.add(t.labels+uint32(word), 1)
			taken++
		}
	}
}

// usage returns, for each word of the titles, the traits that its holders have more often than others do.
// A word like "senior", whose holders do all kinds of work, and one with few holders get short vectors.
func (t *traitReader) usage(titles [][]item, words int, records []record) [][]item {
	everyone, surveyed := newAccumulator(t.width()), sample(records, marketSample)
	for i := range surveyed {
		t.count(&everyone, &surveyed[i])
	}
	rarities := make([]float32, t.width())
	for trait, count := range everyone.weights {
		rarities[trait] = float32(rarity(int(count), len(surveyed)))
	}
	holders := make([][]uint32, words)
	for n := range records {
		for _, word := range titles[records[n].title] {
			holders[word.ID] = append(holders[word.ID], uint32(n))
		}
	}
	usage := make([][]item, words)
	inParallel(words, func(first, end int) {
		counts := newAccumulator(t.width())
		for word := first; word < end; word++ {
			some := sample(holders[word], usageSample)
			for _, n := range some {
				t.count(&counts, &records[n])
			}
			kept := make([]item, 0, min(usageTraits, len(counts.ids)))
			for _, trait := range counts.ids {
				// Leaving one holder out keeps a single person's traits from describing a word.
				excess := (counts.weights[trait]-1)/float32(len(some)) - everyone.weights[trait]/float32(len(surveyed))
				if excess > 0 {
					kept = offer(kept, item{trait, times(excess, rarities[trait])})
				}
			}
			usage[word] = normalise(kept, usageSlack)
			counts.reset()
		}
	})
	return usage
}
