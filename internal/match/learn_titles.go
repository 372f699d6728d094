package match

import "slices"

func learnTitles(p *Pool, reader *wordReader, runs [][]string, records []record, traits *traitReader) {
	ids, rarities, titles := byRarity(reader.readAll(runs))
	grams := make([][]string, len(ids))
	for word, id := range ids {
		grams[id] = gramsOf(word)
	}
	gramIDs, _, spellings := byRarity(grams)

	// Only the candidates' titles are kept, in the order of their text. Title 0 is nobody's.
	numbers, held := make([]uint32, len(titles)), [][]item{nil}
	candidates := records[:len(p.CandidatesByID)]
	for _, c := range candidates {
		numbers[c.title] = 1
	}
	for title, isHeld := range numbers {
		if isHeld != 0 {
			numbers[title], held = uint32(len(held)), append(held, titles[title])
		}
	}
	for _, c := range candidates {
		p.profiles[c.num].Title = numbers[c.title]
	}

	// A word is as related as the better of two signs makes it: sharing titles, and sharing what their holders do.
	_, related := together(titles, len(ids), 0)
	for word, others := range neighbours(traits.usage(titles, len(ids), records), traits.width(), leastCosine) {
		both := slices.Concat(related[word], others)
		slices.SortFunc(both, heavierFirst)
		related[word] = nil
		for _, other := range both {
			if !slices.ContainsFunc(related[word], func(it item) bool { return it.ID == other.ID }) {
				related[word] = append(related[word], other)
			}
		}
	}
	p.titleModel = titleModel{
		Lexicon: reader.lexicon, WordIDs: ids, Rarity: rarities, Unseen: float32(rarity(0, len(titles))),
		Titles: pack(held), TitlesOf: pack(transpose(held, len(ids), feedbackReach)),
		Alike: pack(neighbours(spellings, len(gramIDs), leastCosine)), Related: pack(related),
	}
}
