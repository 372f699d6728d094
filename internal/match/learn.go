package match

import (
	"slices"
	"strings"

	"scoutmail/internal/scout"
)

// A run learns which titles and skills are related from its own candidates and open jobs.

const (
	// Two words, or two skills, are neighbours from this cosine on.
	leastCosine = 0.2
	// What a word means is learnt from usageSample of the records whose titles have it. Each record gives up to
	// recordLabels labels and recordTerms terms of its prose. The usageTraits that stand out most are kept.
	usageSample  = 48
	recordLabels = 24
	recordTerms  = 24
	usageTraits  = 24
	// usageSlack shortens the vector of a word for which nothing stands out much.
	usageSlack = 0.25
	// marketSample is how many records stand for the whole market.
	marketSample = 30_000
)

// record is what the learner reads of a candidate or a job. Its title and labels are numbered by the learner.
type record struct {
	title uint32
	// num is a candidate's, and job is nil for one.
	num                 scout.CandidateNum
	job                 *jobRecord
	skills, occupations []uint32
	work                *statedWork
}

type jobRecord struct {
	id    string
	terms []term
	// pay is the middle of its range.
	pay float32
}

// learner gathers records, and builds the title, skill and work models.
type learner struct {
	titles, skills, occupations dictionary
	// works has each statedWork once, by its packed form.
	works map[string]*statedWork
	// records has the candidates, and then the jobs.
	records []record
	// room is where the next record's labels go. Records share blocks, since there are millions.
	room []uint32
}

func newLearner(size int) *learner {
	return &learner{
		titles: dictionary{}, skills: dictionary{}, occupations: dictionary{}, works: map[string]*statedWork{},
		records: make([]record, 0, size),
	}
}

// unpack completes a record from what Compiler.packWork wrote, and adds it.
func (l *learner) unpack(r record, in *unpacker) {
	r.title = l.titles.idOfBytes(in.bytes())
	r.skills = l.unpackLabels(l.skills, in)
	r.occupations = l.unpackLabels(l.occupations, in)
	packed := in.bytes()
	if r.work = l.works[string(packed)]; r.work == nil {
		lists := unpacker{rest: packed}
		r.work = &statedWork{own: lists.texts(), wanted: lists.texts(), accepted: lists.texts(), refused: lists.texts()}
		l.works[string(packed)] = r.work
	}
	l.records = append(l.records, r)
}

func (l *learner) unpackLabels(ids dictionary, in *unpacker) []uint32 {
	const blockLabels = 1 << 12
	count := in.length()
	if len(l.room) < count {
		l.room = make([]uint32, max(count, blockLabels))
	}
	labels := l.room[:count:count]
	l.room = l.room[count:]
	for i := range labels {
		labels[i] = ids.idOfBytes(in.bytes())
	}
	return labels
}

// sortByID keeps the order of the input from affecting what is learnt.
func (l *learner) sortByID(p *Pool) (candidates []record) {
	candidates, jobs := l.records[:len(p.CandidatesByID)], l.records[len(p.CandidatesByID):]
	for i := range candidates {
		// Each swap puts one candidate in their place.
		for to := int(p.IDOrders[candidates[i].num]); to != i; to = int(p.IDOrders[candidates[i].num]) {
			candidates[i], candidates[to] = candidates[to], candidates[i]
		}
	}
	slices.SortFunc(jobs, func(x, y record) int { return strings.Compare(x.job.id, y.job.id) })
	return candidates
}

// ordered returns a dictionary's texts in order, and each one's place among them by its number.
func (d dictionary) ordered(key func(string) string) (keys vocabulary, places []uint32) {
	texts := make([]string, len(d))
	for text, id := range d {
		texts[id-1] = key(text)
	}
	keys, places = newVocabulary(texts), make([]uint32, len(d)+1)
	for n, text := range texts {
		places[n+1] = keys[text]
	}
	return keys, places
}

func asWritten(text string) string { return text }

// renumber replaces labels by their places, and drops repeats. seen is all false, before and after.
func renumber(labels, places []uint32, seen []bool) []uint32 {
	kept := labels[:0]
	for _, label := range labels {
		if place := places[label]; !seen[place] {
			seen[place], kept = true, append(kept, place)
		}
	}
	for _, place := range kept {
		seen[place] = false
	}
	return kept
}

func (a *aliases) allRuns(texts []string) [][]string {
	runs := make([][]string, len(texts))
	inParallel(len(texts), func(first, end int) {
		for n := first; n < end; n++ {
			runs[n] = a.runsOf(texts[n])
		}
	})
	return runs
}

// learn fills in the models of a pool that has its resume model and its order of candidates.
func (l *learner) learn(p *Pool) {
	titles, titlePlaces := l.titles.ordered(asWritten)
	skills, skillPlaces := l.skills.ordered(p.aliases.skillKey)
	occupations, occupationPlaces := l.occupations.ordered(asWritten)

	records, candidates := l.records, l.sortByID(p)
	seen := make([]bool, max(len(skills), len(occupations)))
	for i := range records {
		r := &records[i]
		r.title = titlePlaces[r.title]
		r.skills = renumber(r.skills, skillPlaces, seen)
		r.occupations = renumber(r.occupations, occupationPlaces, seen)
	}

	// A skill is named by the first of its spellings.
	names := make([]string, len(skills))
	for name, id := range l.skills {
		if first := &names[skillPlaces[id]]; *first == "" || name < *first {
			*first = name
		}
	}
	titleTexts := titles.texts()
	titleRuns, skillRuns := p.aliases.allRuns(titleTexts), p.aliases.allRuns(names)
	aliasRuns := p.aliases.allRuns(slices.Concat(p.aliases.Groups...))
	reader := newWordReader(learnLexicon(titleRuns, skillRuns, aliasRuns), &p.aliases)
	p.skillModel = learnSkills(skills, candidates, p.size())
	p.skillModel.Compounds = pack(compounds(reader.readAll(skillRuns)))
	traits := traitReader{pool: p, skills: uint32(len(skills)), labels: uint32(len(skills) + len(occupations))}
	learnTitles(p, reader, titleRuns, records, &traits)
	learnWork(p, reader, titleTexts, records, l.works, &traits)
}

func (r *wordReader) readAll(runs [][]string) [][]string {
	words := make([][]string, len(runs))
	for n := range runs {
		words[n] = r.read(runs[n])
	}
	return words
}

// sample returns at most n of the items, evenly spread.
func sample[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*len(items)/n]
	}
	return picked
}

// together returns, for each item, the rows that have it, and the items that are most often in the same rows.
func together(rows [][]item, width int, least float32) (users, nearest [][]item) {
	users = transpose(rows, width, len(rows))
	for _, vector := range users {
		for i := range vector {
			vector[i].Weight = 1 / root(float32(len(vector)))
		}
	}
	return users, neighbours(users, len(rows), least)
}
