package match

import (
	"cmp"
	"encoding/binary"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"scoutmail/internal/memory"
	"scoutmail/internal/scout"
)

// The resume part is the cosine between a resume's terms and a job description's, each weighted by rarity.

const (
	// resumeTerms is how many of its most distinctive terms stand for a resume: two cache lines.
	resumeTerms = 64
	resumeBytes = 2 * resumeTerms
	// vocabularySize is what two bytes can name. Word 0 pads short resumes.
	vocabularySize = 1 << 16
	// fullCosine earns the whole part. Two people's prose about one thing seldom comes closer.
	fullCosine = 0.5
	// termScale turns a term's share of the cosine, which is below 32, into two bytes.
	termScale = 1 << 11
	// mostReaders bounds the goroutines that read resumes, since each holds a connection.
	mostReaders = 6
)

// resumeModel holds the vocabulary, which is the commonest terms that both a resume and a job use, and
// every resume in its words.
type resumeModel struct {
	Terms  []term
	Rarity []float64
	// Words has resumeBytes for each candidate.
	Words []byte
	// Scales turns a candidate's sum of word weights into a fraction. It is negative without a resume.
	Scales []float32

	words map[term]uint16
}

func (m *resumeModel) index() {
	m.words = make(map[term]uint16, len(m.Terms))
	for word := 1; word < len(m.Terms); word++ {
		m.words[m.Terms[word]] = uint16(word)
	}
}

func jobText(job *scout.Job) []string {
	return slices.Concat([]string{job.Title, job.Description}, job.Skills, job.Scout.Skills)
}

// termCensus counts the use of each term in resumes and jobs.
type termCensus struct {
	inResume []uint32
	inJob    []bool
	resumes  int
}

func newTermCensus() *termCensus {
	return &termCensus{inResume: make([]uint32, 1<<termBits), inJob: make([]bool, 1<<termBits)}
}

func (c *termCensus) addResume(terms packedTerms) {
	c.resumes += bit(len(terms) > 0)
	for i := range terms.len() {
		t, _ := terms.at(i)
		c.inResume[t]++
	}
}

func (c *termCensus) addJob(terms packedTerms) {
	for i := range terms.len() {
		t, _ := terms.at(i)
		c.inJob[t] = true
	}
}

// model returns a model with its vocabulary, and with room for so many resumes.
func (c *termCensus) model(size int) resumeModel {
	var shared []term
	for t, used := range c.inJob {
		if used && c.inResume[t] > 0 {
			shared = append(shared, term(t))
		}
	}
	slices.SortFunc(shared, func(x, y term) int {
		return cmp.Or(cmp.Compare(c.inResume[y], c.inResume[x]), cmp.Compare(x, y))
	})
	m := resumeModel{
		Terms:  append([]term{0}, shared[:min(len(shared), vocabularySize-1)]...),
		Words:  make([]byte, size*resumeBytes),
		Scales: slices.Repeat([]float32{-1}, size),
	}
	m.Rarity = make([]float64, len(m.Terms))
	for word := 1; word < len(m.Terms); word++ {
		m.Rarity[word] = rarity(int(c.inResume[m.Terms[word]]), c.resumes)
	}
	m.index()
	return m
}

// readResumes puts every resume in the vocabulary's words.
func (m *resumeModel) readResumes(candidates Records) error {
	words := make([]uint16, 1<<termBits)
	for t, word := range m.words {
		words[t] = word
	}
	var readers errgroup.Group
	size, parts := len(m.Scales), min(runtime.GOMAXPROCS(0), mostReaders)
	for part := range parts {
		var ranked []uint32
		read := func(num scout.CandidateNum, compiled []byte) error {
			in := unpacker{rest: compiled}
			terms := in.terms()
			ranked = ranked[:0]
			for i := range terms.len() {
				if t, times := terms.at(i); words[t] != 0 {
					worth := m.Rarity[words[t]] * repetition[times]
					ranked = append(ranked, uint32(worth)<<16|uint32(words[t]))
				}
			}
			if len(terms) > 0 {
				m.setResume(int(num), ranked)
			}
			return in.end()
		}
		readers.Go(func() error { return candidates(uint32(size*part/parts), uint32(size*(part+1)/parts), read) })
	}
	return readers.Wait()
}

// repetition is what a term is worth, by the number of times that it occurs.
var repetition = [mostTimes + 1]float64{0, 1000, 1300, 1500, 1600}

// setResume keeps the best of ranked. Each entry has a word in its low 16 bits, and its worth above them.
func (m *resumeModel) setResume(num int, ranked []uint32) {
	slices.Sort(ranked)
	// Starting above 0 keeps a resume of a word or two from matching perfectly.
	squares := 4 * m.Rarity[len(m.Rarity)-1]
	for i, entry := range ranked[max(len(ranked)-resumeTerms, 0):] {
		word := uint16(entry)
		binary.LittleEndian.PutUint16(m.Words[num*resumeBytes+2*i:], word)
		squares += float64(m.Rarity[word] * m.Rarity[word])
	}
	m.Scales[num] = 0
	if len(ranked) > 0 {
		m.Scales[num] = float32(float64(whole) / termScale / fullCosine / math.Sqrt(squares))
	}
}

// resumeScorer holds one job's description as a weight for each word of the vocabulary.
type resumeScorer struct {
	model     *resumeModel
	reader    *termReader
	terms     []term
	described bool
	// words are those of the job.
	words   []uint16
	weights *[vocabularySize]uint16
}

func newResumeScorer(pool *Pool) resumeScorer {
	return resumeScorer{
		model:   &pool.resumeModel,
		reader:  newTermReader(&pool.aliases),
		weights: new([vocabularySize]uint16),
	}
}

func (t *resumeScorer) setJob(job *scout.Job) {
	if t.begin(job.Description != ""); !t.described {
		return
	}
	t.terms = t.terms[:0]
	for _, text := range jobText(job) {
		t.terms = t.reader.read(t.terms, text)
	}
	for _, term := range t.terms {
		t.addTerm(term)
	}
	t.weigh()
}

// setCompiled gives the same weights as setJob.
func (t *resumeScorer) setCompiled(job *CompiledJob) {
	if t.begin(job.described); !t.described {
		return
	}
	for i := range job.terms.len() {
		term, _ := job.terms.at(i)
		t.addTerm(term)
	}
	t.weigh()
}

func (t *resumeScorer) begin(described bool) {
	for _, word := range t.words {
		t.weights[word] = 0
	}
	t.words, t.described = t.words[:0], described
}

func (t *resumeScorer) addTerm(term term) {
	if word := t.model.words[term]; word != 0 && t.weights[word] == 0 {
		t.weights[word], t.words = 1, append(t.words, word)
	}
}

func (t *resumeScorer) weigh() {
	rarities := t.model.Rarity
	var squares float64
	for _, word := range t.words {
		squares += float64(rarities[word] * rarities[word])
	}
	length := math.Sqrt(squares)
	for _, word := range t.words {
		t.weights[word] = uint16(rarities[word] * rarities[word] / length * termScale)
	}
}

func (t *resumeScorer) prefetch(num scout.CandidateNum) {
	memory.Prefetch(t.model.Words[int(num)*resumeBytes:][:resumeBytes])
}

// fit takes the candidate's entry in Scales.
func (t *resumeScorer) fit(num scout.CandidateNum, scale float32) fraction {
	if !t.described || scale < 0 {
		return unknownLikeness
	}
	words, weights := (*[resumeBytes]byte)(t.model.Words[int(num)*resumeBytes:]), t.weights
	var sum uint32
	for i := 0; i <= resumeBytes-16; i += 16 {
		eight := (*[16]byte)(words[i:])
		weight := func(n int) uint32 { return uint32(weights[binary.LittleEndian.Uint16(eight[2*n:])]) }
		sum += weight(0) + weight(1) + weight(2) + weight(3) + weight(4) + weight(5) + weight(6) + weight(7)
	}
	return min(fraction(float32(sum)*scale), whole)
}
