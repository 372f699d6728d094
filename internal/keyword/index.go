package keyword

import (
	"slices"
	"sync"
)

// Index finds terms in some tens of thousands of texts, as Solr would. The zero Index is empty. It is safe to add to it
// from several goroutines, and then to search it from several.
type Index struct {
	adding sync.Mutex
	// places lists, for each form, where it stands. The words of all texts are numbered in one sequence.
	places map[string][]uint32
	// nums has each text's number, and ends the place after its last word.
	nums, ends []uint32
	next       uint32
}

// Add takes in the Lines of a document.
func (x *Index) Add(num uint32, lines [][]Word) {
	x.adding.Lock()
	defer x.adding.Unlock()
	if x.places == nil {
		x.places = map[string][]uint32{}
	}
	for _, line := range lines {
		for _, word := range line {
			x.places[word.Form] = append(x.places[word.Form], x.next)
			for _, form := range word.OtherForms {
				x.places[form] = append(x.places[form], x.next)
			}
			x.next++
		}
		// An empty place keeps a phrase from spanning two lines.
		x.next++
	}
	x.nums = append(x.nums, num)
	x.ends = append(x.ends, x.next)
}

// Search returns the numbers of the documents that have a term. A number may be repeated.
func (x *Index) Search(term string) (nums []uint32) {
	for _, phrase := range Phrases(term) {
		for _, start := range x.places[phrase[0]] {
			if x.hasAt(start, phrase) {
				document, _ := slices.BinarySearch(x.ends, start+1)
				nums = append(nums, x.nums[document])
			}
		}
	}
	return nums
}

func (x *Index) hasAt(start uint32, phrase Phrase) bool {
	for i := 1; i < len(phrase); i++ {
		if _, found := slices.BinarySearch(x.places[phrase[i]], start+uint32(i)); !found {
			return false
		}
	}
	return true
}
