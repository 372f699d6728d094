package match

import (
	"cmp"
	"math"
	"slices"
)

// What is learnt is held in sparse vectors. To come out the same on every machine, their items are numbered
// in the order of their text, sums follow those numbers, and every product is rounded before it is added.

// item is a part of a vector.
type item struct {
	ID     uint32
	Weight float32
}

// times is a product that the compiler may not fuse with an addition.
func times(x, y float32) float32 { return float32(x * y) }

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// rarity is the inverse document frequency of something that some of all have. It is rounded, because a
// logarithm's last bits differ between processors.
func rarity(some, all int) float64 {
	return math.Round(1024*math.Log(1+float64(all+1)/float64(some+1))) / 1024
}

// normalise scales a vector to a length of 1, or less by the slack, which is added to the square of its length.
func normalise(vector []item, slack float32) []item {
	for _, it := range vector {
		slack += times(it.Weight, it.Weight)
	}
	length := root(slack)
	for i := range vector {
		vector[i].Weight /= length
	}
	return vector
}

func heavierFirst(x, y item) int {
	if x.Weight != y.Weight {
		return 1 - 2*bit(x.Weight > y.Weight)
	}
	return cmp.Compare(x.ID, y.ID)
}

// offer keeps the heaviest items in order, no more of them than kept has room for.
func offer(kept []item, it item) []item {
	if len(kept) < cap(kept) {
		kept = append(kept, it)
	} else if heavierFirst(it, kept[len(kept)-1]) > 0 {
		return kept
	}
	at := len(kept) - 1
	for ; at > 0 && heavierFirst(it, kept[at-1]) < 0; at-- {
		kept[at] = kept[at-1]
	}
	kept[at] = it
	return kept
}

// vectors is a list of vectors in one block of memory.
type vectors struct {
	// Starts has one more entry than there are vectors.
	Starts []uint32
	Items  []item
}

func pack(rows [][]item) vectors {
	v := vectors{Starts: make([]uint32, len(rows)+1), Items: slices.Concat(rows...)}
	for n, row := range rows {
		v.Starts[n+1] = v.Starts[n] + uint32(len(row))
	}
	return v
}

func (v *vectors) at(n uint32) []item { return v.Items[v.Starts[n]:v.Starts[n+1]] }

// transpose lists, for each of width items, the rows that have it: at most limit, where it weighs the most.
func transpose(rows [][]item, width, limit int) [][]item {
	counts, total := make([]int, width), 0
	for _, row := range rows {
		total += len(row)
		for _, it := range row {
			counts[it.ID]++
		}
	}
	columns, block := make([][]item, width), make([]item, total)
	for id, count := range counts {
		columns[id], block = block[:0:min(count, limit)], block[count:]
	}
	for n, row := range rows {
		for _, it := range row {
			if entry := (item{uint32(n), it.Weight}); counts[it.ID] <= limit {
				columns[it.ID] = append(columns[it.ID], entry)
			} else {
				columns[it.ID] = offer(columns[it.ID], entry)
			}
		}
	}
	return columns
}

// accumulator is a dense vector that knows which of its weights are set. Weights only grow.
type accumulator struct {
	weights []float32
	ids     []uint32
}

func newAccumulator(size int) accumulator { return accumulator{weights: make([]float32, size)} }

func (t *accumulator) add(id uint32, weight float32) {
	if t.weights[id] == 0 && weight > 0 {
		t.ids = append(t.ids, id)
	}
	t.weights[id] += weight
}

func (t *accumulator) addAll(vector []item, scale float32) {
	for _, it := range vector {
		t.add(it.ID, times(it.Weight, scale))
	}
}

func (t *accumulator) dot(vector []item) (sum float32) {
	for _, it := range vector {
		sum += times(t.weights[it.ID], it.Weight)
	}
	return sum
}

// heaviest fills kept, as offer does.
func (t *accumulator) heaviest(kept []item) []item {
	for _, id := range t.ids {
		kept = offer(kept, item{id, t.weights[id]})
	}
	return kept
}

func (t *accumulator) reset() {
	for _, id := range t.ids {
		t.weights[id] = 0
	}
	t.ids = t.ids[:0]
}

const (
	neighbourCount = 16
	// Rows meet through an item only if they are among so many in which it weighs the most. That keeps
	// the search linear, and an item that more rows have says little.
	neighbourReach = 64
)

// neighbours returns, for each row, the other rows whose dot products with it are the greatest, down to least.
func neighbours(rows [][]item, width int, least float32) [][]item {
	columns, nearest := transpose(rows, width, neighbourReach), make([][]item, len(rows))
	inParallel(len(rows), func(first, end int) {
		products, kept := newAccumulator(len(rows)), make([]item, 0, neighbourCount)
		for n := first; n < end; n++ {
			for _, it := range rows[n] {
				products.addAll(columns[it.ID], it.Weight)
			}
			kept = kept[:0]
			for _, id := range products.ids {
				if product := products.weights[id]; product >= least && int(id) != n {
					kept = offer(kept, item{id, product})
				}
			}
			nearest[n] = slices.Clone(kept)
			products.reset()
		}
	})
	return nearest
}

// vocabulary numbers texts from 0 in their own order.
type vocabulary map[string]uint32

// byRarity numbers the distinct texts of the documents, and returns each document as a vector of length 1
// in which a text weighs its rarity.
func byRarity(documents [][]string) (ids vocabulary, rarities []float32, rows [][]item) {
	ids, rows = newVocabulary(documents...), make([][]item, len(documents))
	users := make([]int, len(ids))
	for n, document := range documents {
		row := make([]item, len(document))
		for i, text := range document {
			row[i].ID = ids[text]
		}
		rows[n] = distinct(row)
		for _, it := range rows[n] {
			users[it.ID]++
		}
	}
	for _, count := range users {
		rarities = append(rarities, float32(rarity(count, len(documents))))
	}
	for _, row := range rows {
		for i := range row {
			row[i].Weight = rarities[row[i].ID]
		}
		normalise(row, 0)
	}
	return ids, rarities, rows
}

// distinct sorts a vector by its items' numbers, and drops repeats.
func distinct(vector []item) []item {
	slices.SortFunc(vector, func(x, y item) int { return cmp.Compare(x.ID, y.ID) })
	return slices.CompactFunc(vector, func(x, y item) bool { return x.ID == y.ID })
}

func newVocabulary(documents ...[]string) vocabulary {
	v := vocabulary{}
	var texts []string
	for _, document := range documents {
		for _, text := range document {
			if _, known := v[text]; !known {
				v[text], texts = 0, append(texts, text)
			}
		}
	}
	slices.Sort(texts)
	for id, text := range texts {
		v[text] = uint32(id)
	}
	return v
}

func (v vocabulary) texts() []string {
	texts := make([]string, len(v))
	for text, id := range v {
		texts[id] = text
	}
	return texts
}
