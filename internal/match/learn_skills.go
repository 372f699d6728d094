package match

import "slices"

// Two skills go together if they meet leastMeetings times, and leastLift times as often as chance would have it.
const (
	leastMeetings = 3
	leastLift     = 1.5
)

func learnSkills(ids vocabulary, candidates []record, size int) skillModel {
	m := skillModel{IDs: ids, Spans: make([]span, size)}
	holders, listing := make([]int, len(ids)), []uint32(nil)
	var end uint32
	for n, c := range candidates {
		if len(c.skills) > 0 {
			listing = append(listing, uint32(n))
		}
		m.Spans[c.num].End = uint32(len(c.skills))
	}
	// Scoring goes through candidates by number, so their skills lie in that order.
	for num, s := range m.Spans {
		m.Spans[num], end = span{end, end + s.End}, end+s.End
	}
	m.Skills = make([]uint32, end)
	for _, c := range candidates {
		copy(m.Skills[m.Spans[c.num].First:], c.skills)
	}
	for _, skill := range m.Skills {
		holders[skill]++
	}
	for _, count := range holders {
		m.Rarity = append(m.Rarity, float32(rarity(count, len(listing))))
	}
	m.Unseen = float32(rarity(0, len(listing)))
	var lists [][]item
	for _, n := range sample(listing, marketSample) {
		skills := candidates[n].skills
		list := make([]item, min(len(skills), recordLabels))
		for i := range list {
			list[i] = item{skills[i], 1}
		}
		lists = append(lists, list)
	}
	m.Companions = pack(companions(lists, len(ids)))
	return m
}

// companions finds the skills that are often listed together.
func companions(lists [][]item, skills int) [][]item {
	holders, nearest := together(lists, skills, leastCosine)
	for skill, others := range nearest {
		nearest[skill] = slices.DeleteFunc(others, func(other item) bool {
			product := float32(len(holders[skill]) * len(holders[other.ID]))
			meetings := times(other.Weight, root(product))
			return meetings < leastMeetings-0.5 || meetings*float32(len(lists)) < leastLift*product
		})
	}
	return nearest
}

// compounds finds the skills of which one has all the words of the other.
func compounds(names [][]string) [][]item {
	words, _, rows := byRarity(names)
	nearest := neighbours(rows, len(words), leastCosine)
	within := func(part, name []string) bool {
		return !slices.ContainsFunc(part, func(word string) bool { return !slices.Contains(name, word) })
	}
	for skill, others := range nearest {
		nearest[skill] = slices.DeleteFunc(others, func(other item) bool {
			return !within(names[skill], names[other.ID]) && !within(names[other.ID], names[skill])
		})
	}
	return nearest
}
