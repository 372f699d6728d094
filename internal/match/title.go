package match

import "scoutmail/internal/scout"

// The title part compares two titles' words, each weighted by rarity. The job's words also reach those that
// are spelt like them, those that the platform's data relates to them, and those of the nearest titles.

const (
	// relatedWorth and feedbackWorth are what related words and the nearest titles count, beside the title's own words.
	relatedWorth  = 0.5
	feedbackWorth = 0.5
	// The nearest titles are sought among the feedbackReach titles of each of the feedbackWords strongest words.
	feedbackTitles = 10
	feedbackWords  = 8
	feedbackReach  = 48
	// spreadWords is how many of the strongest words reach further.
	spreadWords = 24
)

type titleModel struct {
	Lexicon lexicon
	WordIDs vocabulary
	Rarity  []float32
	// Unseen is the rarity of a word that no title has.
	Unseen float32
	// Titles has the words of each of the candidates' titles, and TitlesOf some titles of each word.
	Titles, TitlesOf vectors
	// Alike and Related have each word's neighbours in spelling and in use.
	Alike, Related vectors
}

// titleScorer holds one job's title as a weight for each word.
type titleScorer struct {
	model  *titleModel
	reader *wordReader
	title  string

	weights accumulator
	// scale makes the job's own title earn the whole part. It is 0 if that has no words.
	scale float32
	// known remembers the fit of each title met, since many candidates share one.
	known []knownFit
	epoch uint32

	own            []item
	words, nearest accumulator
}

type knownFit struct {
	epoch uint32
	fit   fraction
}

func newTitleScorer(pool *Pool) titleScorer {
	m := &pool.titleModel
	return titleScorer{
		model: m, reader: newWordReader(m.Lexicon, &pool.aliases), known: make([]knownFit, len(m.Titles.Starts)),
		weights: newAccumulator(len(m.Rarity)), words: newAccumulator(len(m.Rarity)),
		nearest: newAccumulator(len(m.Titles.Starts)),
	}
}

func (t *titleScorer) setJob(job *scout.Job) {
	if job.Title == t.title && t.epoch > 0 {
		return
	}
	t.title, t.epoch = job.Title, t.epoch+1
	unseen := t.read(job.Title)
	t.weights.reset()
	t.addAlike(t.own, 1)
	var strongest [spreadWords]item
	words := t.weights.heaviest(strongest[:0])
	for _, word := range words {
		t.weights.addAll(t.model.Related.at(word.ID), word.Weight*relatedWorth)
	}
	t.addFeedback(words[:min(len(words), feedbackWords)])
	t.scale = 0
	if best := t.weights.dot(t.own) + unseen; best > 0 {
		t.scale = float32(whole+1) / best
	}
}

// read sets own, and returns the share of the title that lies in unseen words. Only a job that is not open has any.
func (t *titleScorer) read(title string) float32 {
	var unseen float32
	m := t.model
	t.own = t.own[:0]
	for _, word := range t.reader.readTitle(title) {
		if id, ok := m.WordIDs[word]; ok {
			t.own = append(t.own, item{id, m.Rarity[id]})
		} else {
			unseen += times(m.Unseen, m.Unseen)
		}
	}
	t.own = normalise(distinct(t.own), unseen)
	if unseen == 0 {
		return 0
	}
	share := float32(1)
	for _, word := range t.own {
		share -= times(word.Weight, word.Weight)
	}
	return share
}

func (t *titleScorer) addAlike(words []item, scale float32) {
	t.weights.addAll(words, scale)
	for _, word := range words {
		t.weights.addAll(t.model.Alike.at(word.ID), word.Weight*scale)
	}
}

// addFeedback adds the words of the titles that fit best so far. Cubing their fits lets the closest decide.
func (t *titleScorer) addFeedback(words []item) {
	m := t.model
	for _, word := range words {
		for _, title := range m.TitlesOf.at(word.ID) {
			if t.nearest.weights[title.ID] == 0 {
				t.nearest.add(title.ID, t.weights.dot(m.Titles.at(title.ID)))
			}
		}
	}
	var titles [feedbackTitles]item
	var closest float32
	for _, title := range t.nearest.heaviest(titles[:0]) {
		closest = max(closest, title.Weight)
		t.words.addAll(m.Titles.at(title.ID), title.Weight*title.Weight*title.Weight)
	}
	// Where even the nearest title is far off, it has as little to add.
	var strongest [spreadWords]item
	t.addAlike(normalise(t.words.heaviest(strongest[:0]), 0), feedbackWorth*min(closest, 1))
	t.nearest.reset()
	t.words.reset()
}

func (t *titleScorer) fit(title uint32) fraction {
	if t.known[title].epoch != t.epoch {
		t.compare(title)
	}
	return t.known[title].fit
}

func (t *titleScorer) compare(title uint32) {
	fit := unknownLikeness
	if words := t.model.Titles.at(title); len(words) > 0 && t.scale > 0 {
		fit = min(fraction(t.weights.dot(words)*t.scale), whole)
	}
	t.known[title] = knownFit{t.epoch, fit}
}
