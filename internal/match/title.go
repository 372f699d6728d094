package match

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"scoutmail/internal/scout"
)

// The title part is the cosine between two titles' character n-grams, each weighted by rarity.

type titleModel struct {
	GramIDs dictionary
	Rarity  []float64
	// Spans has, for each distinct title, where its grams lie, and Scales one over their length as a vector.
	Spans  []span
	Grams  []uint32
	Scales []float32
}

// titleGrams returns the distinct grams of a folded title, sorted.
func titleGrams(title string) []string {
	var grams []string
	for _, word := range strings.FieldsFunc(title, func(r rune) bool { return scriptOf(r) == separator && !unicode.IsLetter(r) }) {
		runes, shortest, longest := []rune(word), 1, 3
		if len(runes) == len(word) {
			runes, shortest, longest = []rune(" "+word+" "), 3, 5
		}
		for n := shortest; n <= longest; n++ {
			for i := 0; i+n <= len(runes); i++ {
				grams = append(grams, string(runes[i:i+n]))
			}
		}
	}
	slices.Sort(grams)
	return slices.Compact(grams)
}

func buildTitleModel(titles dictionary) titleModel {
	m := titleModel{GramIDs: dictionary{}, Spans: make([]span, len(titles)+1), Scales: make([]float32, len(titles)+1)}
	for title, id := range titles {
		first := len(m.Grams)
		for _, gram := range titleGrams(title) {
			m.Grams = append(m.Grams, m.GramIDs.id(gram))
		}
		m.Spans[id] = span{uint32(first), uint32(len(m.Grams))}
	}
	users := make([]int, len(m.GramIDs)+1)
	for _, gram := range m.Grams {
		users[gram]++
	}
	for _, n := range users {
		m.Rarity = append(m.Rarity, rarity(n, len(titles)))
	}
	for id, own := range m.Spans {
		if length := m.length(m.Grams[own.First:own.End]); length > 0 {
			m.Scales[id] = float32(1 / length)
		}
	}
	return m
}

func (m *titleModel) length(grams []uint32) float64 {
	var squares float64
	for _, gram := range grams {
		squares += float64(m.Rarity[gram] * m.Rarity[gram])
	}
	return math.Sqrt(squares)
}

// titleTarget is one job's title, as a weight for each gram.
type titleTarget struct {
	model   *titleModel
	title   string
	grams   []uint32
	weights []uint32
	// known remembers the fit of each title met, since many candidates share one.
	known []knownFit
	epoch uint32
}

type knownFit struct {
	epoch uint32
	fit   fraction
}

func newTitleTarget(model *titleModel) titleTarget {
	return titleTarget{model: model, weights: make([]uint32, len(model.Rarity)), known: make([]knownFit, len(model.Spans))}
}

func (t *titleTarget) aim(job *scout.Job) {
	if job.Title == t.title && t.epoch > 0 {
		return
	}
	for _, gram := range t.grams {
		t.weights[gram] = 0
	}
	t.title, t.grams, t.epoch = job.Title, t.grams[:0], t.epoch+1
	for _, gram := range titleGrams(scout.Fold(job.Title)) {
		t.grams = append(t.grams, t.model.GramIDs[gram])
	}
	length := t.model.length(t.grams)
	for _, gram := range t.grams {
		t.weights[gram] = uint32(t.model.Rarity[gram] * t.model.Rarity[gram] / length * float64(whole))
	}
	t.known[0] = knownFit{t.epoch, unknownLikeness}
}

func (t *titleTarget) fit(title uint32) fraction {
	if t.known[title].epoch != t.epoch {
		t.compare(title)
	}
	return t.known[title].fit
}

func (t *titleTarget) compare(title uint32) {
	var sum uint32
	own := t.model.Spans[title]
	for _, gram := range t.model.Grams[own.First:own.End] {
		sum += t.weights[gram]
	}
	t.known[title] = knownFit{t.epoch, min(fraction(float32(sum)*t.model.Scales[title]), whole)}
}
