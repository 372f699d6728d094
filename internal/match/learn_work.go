package match

import (
	"encoding/binary"
	"slices"

	"scoutmail/internal/scout"
)

// What an occupation counts toward the fit, by how the person came to have it.
const (
	wantedWorth   = 1
	heldWorth     = 0.9
	inferredWorth = 0.8
	// Accepting an occupation is less than wanting it.
	acceptedWorth = 0.7
	// Beside a wish, experience of other work is not enough for a job to suit.
	pastWorth = 0.45
	// refusedWorth marks an occupation that the person refuses.
	refusedWorth = 0
)

const occupationsField = "occupations"

// maxOccupations is how many of each of a record's lists count, which bounds the work that one pair can cause.
const maxOccupations = 32

// statedWork has the keys of a record's occupations. A job has only its own.
type statedWork struct {
	own, wanted, accepted, refused []string
	// ownIDs has the numbers of own, once occupations are numbered.
	ownIDs []uint32
}

func (p *Pool) occupationKeys(occupations []string) []string {
	return p.taxonomies[occupationsField].appendKeys(nil, occupations[:min(len(occupations), maxOccupations)])
}

func (p *Pool) candidateWork(c *scout.Candidate) statedWork {
	return statedWork{
		own:      p.occupationKeys(c.Occupations),
		wanted:   p.occupationKeys(c.Wanted.Occupations),
		accepted: p.occupationKeys(c.Accepted.Occupations),
		refused:  p.occupationKeys(c.Refused.Occupations),
	}
}

// workLearner builds a workModel.
type workLearner struct {
	*workModel
	ids vocabulary
}

// learnWork fills in the work model of a pool that has its other models. titles are folded.
func learnWork(
	p *Pool, reader *wordReader, titles []string, records []record, works map[string]*statedWork, traits *traitReader,
) {
	l := workLearner{workModel: &workModel{
		KindOf: make([]uint32, p.size()), InferredForJobs: map[string]uint32{}, Candidates: len(p.CandidatesByID),
	}}
	l.numberOccupations(p.Catalogue.Labels(occupationsField), reader, works)
	cores := make([][]item, len(titles))
	for n, title := range titles {
		cores[n] = reader.coreOf(title)
	}
	inferred := inferOccupations(l.workModel, records, cores, traits)
	l.addJobs(records[l.Candidates:], inferred[l.Candidates:])

	heldCores := make([][]item, len(p.titleModel.Titles.Starts)-1)
	for _, c := range records[:l.Candidates] {
		heldCores[p.profiles[c.num].Title] = cores[c.title]
		l.Resumes += bit(p.resumeModel.Scales[c.num] >= 0)
		l.countHolder(c.work.ownIDs)
	}
	l.TitleCores = pack(heldCores)
	l.addKinds(records[:l.Candidates], inferred)
	l.LabelHolders = p.countLabelHolders()
	p.workModel = l.workModel
}

func (l *workLearner) addKinds(candidates []record, inferred []uint32) {
	type source struct {
		work     *statedWork
		inferred uint32
	}
	kinds, kindIDs, known := [][]item{nil}, map[string]uint32{"": 0}, map[source]uint32{}
	l.Stances = []stance{noWish}
	idOf := func(from source) uint32 {
		kind, itsStance := l.kind(from.work, from.inferred)
		// Items are of a fixed size, so they always encode.
		key, _ := binary.Append(nil, binary.LittleEndian, kind)
		id, ok := kindIDs[string(key)]
		if !ok {
			id, kinds, l.Stances = uint32(len(kinds)), append(kinds, kind), append(l.Stances, itsStance)
			kindIDs[string(key)] = id
		}
		return id
	}
	for n, c := range candidates {
		from := source{c.work, inferred[n]}
		id, ok := known[from]
		if !ok {
			id = idOf(from)
			known[from] = id
		}
		l.KindOf[c.num] = id
	}
	l.Kinds = pack(kinds)
}

// numberOccupations takes in the platform's list, and any others that the records give.
func (l *workLearner) numberOccupations(labels *scout.Labels, reader *wordReader, works map[string]*statedWork) {
	keys := [][]string{{""}}
	for _, label := range labels.All() {
		keys = append(keys, []string{labels.Key(label.Code)})
	}
	for _, work := range works {
		keys = append(keys, work.own, work.wanted, work.accepted, work.refused)
	}
	l.ids = newVocabulary(keys...)
	for _, work := range works {
		work.ownIDs = l.numbers(work.own)
	}
	size := len(l.ids)
	l.IDs = make(map[uint64]uint32, size)
	l.Parents, l.Roots, l.Holders = make([]uint32, size), make([]uint32, size), make([]uint32, size)
	names := make([][]item, 2*size)
	for key, id := range l.ids {
		l.IDs[hashText(key)] = id
		names[2*id] = reader.coreOf(scout.Fold(labels.Name(key, scout.Japanese)))
		names[2*id+1] = reader.coreOf(scout.Fold(labels.Name(key, scout.English)))
		if lineage := labels.Lineage(key); len(lineage) > 1 {
			root := l.ids[lineage[len(lineage)-1]]
			l.Roots[id], l.Roots[root] = root, root
			l.Parents[id] = l.ids[lineage[1]]
		}
	}
	l.Names = pack(names)
}

func (l *workLearner) addJobs(jobs []record, inferred []uint32) {
	occupations := slices.Clone(inferred)
	for n, r := range jobs {
		if stated := r.work.ownIDs; len(stated) > 0 {
			occupations[n] = stated[0]
		} else if inferred[n] != 0 {
			l.InferredForJobs[r.job.id] = inferred[n]
		}
	}
	l.UsualPay = learnUsualPay(jobs, occupations, len(l.Parents))
}

// numbers returns the distinct numbers of some keys, in order.
func (l *workLearner) numbers(keys []string) []uint32 {
	ids := make([]uint32, len(keys))
	for i, key := range keys {
		ids[i] = l.ids[key]
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (l *workLearner) countHolder(occupations []uint32) {
	for _, id := range occupations {
		for ; id != 0; id = l.Parents[id] {
			l.Holders[id]++
		}
	}
}

// kind weighs a candidate's occupations.
func (l *workLearner) kind(work *statedWork, inferred uint32) (kind []item, itsStance stance) {
	add := func(ids []uint32, worth float32) {
		for _, id := range ids {
			kind = append(kind, item{id, worth})
		}
	}
	wanted, own, ownWorth := l.numbers(work.wanted), work.ownIDs, float32(heldWorth)
	if inferred != 0 {
		own, ownWorth = []uint32{inferred}, inferredWorth
	}
	if len(wanted) > 0 {
		itsStance, ownWorth = l.stanceOf(wanted, own), pastWorth
	}
	add(wanted, wantedWorth)
	add(own, ownWorth)
	add(l.numbers(work.accepted), acceptedWorth)
	add(l.numbers(work.refused), refusedWorth)
	return kind, itsStance
}

func (l *workLearner) stanceOf(wanted, own []uint32) stance {
	if len(own) == 0 {
		return unclear
	}
	for _, wish := range wanted {
		if slices.ContainsFunc(own, func(id uint32) bool { return l.covers(wish, id) || l.covers(id, wish) }) {
			return staying
		}
	}
	return leaving
}
