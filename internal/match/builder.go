package match

import (
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"
)

// Records calls visit with each compiled record that is numbered from first up to but not including end. The bytes
// last only for the call. It must be safe for concurrent use.
type Records func(first, end uint32, visit func(num uint32, compiled []byte) error) error

// Input is all that a run is built from.
type Input struct {
	Run       *scout.Run
	Catalogue *scout.Catalogue
	Companies scout.CompanyTree
	Meanings  scout.BlockMeanings
	Models    []*scout.Model

	// Candidates and Jobs are numbered below their ends.
	Candidates, Jobs     Records
	CandidateEnd, JobEnd uint32
	OptOuts              func(visit func(scout.OptOut)) error
	Exclusions           func(visit func(scout.Exclusion)) error

	// Listed, if it is set, is given the chunks as soon as they are known. Half of the work is then still to do.
	Listed func([]*Chunk)
}

// builder holds what Build needs until the end, and the pool must not keep.
type builder struct {
	pool                     *Pool
	listFields, numberFields scout.Fields[scout.Candidate]
	people                   *people
	census                   *termCensus
	learner                  *learner
	listings                 []listing
}

// Build returns a run's pool, and the chunks of its open jobs. It reads the candidates twice, so as never to hold
// their resumes: first to learn which terms count, and then to pick each resume's.
func Build(in *Input) (*Pool, []*Chunk, error) {
	b, err := newBuilder(in)
	if err != nil {
		return nil, nil, err
	}
	p := b.pool
	if err := in.Candidates(0, in.CandidateEnd, b.addCandidate); err != nil {
		return nil, nil, err
	}
	b.finishValues()
	if err := b.people.restrict(in); err != nil {
		return nil, nil, err
	}
	b.people = nil
	if err := in.Jobs(0, in.JobEnd, b.addJob); err != nil {
		return nil, nil, err
	}
	chunks := b.listJobs()
	if in.Listed != nil {
		in.Listed(chunks)
	}
	p.resumeModel = b.census.model(p.size())
	if err := p.resumeModel.readResumes(in.Candidates); err != nil {
		return nil, nil, err
	}
	b.learner.learn(p)
	return p, chunks, nil
}

func (b *builder) listJobs() []*Chunk {
	p := b.pool
	slices.SortFunc(b.listings, func(x, y listing) int { return strings.Compare(x.id, y.id) })
	for order := range b.listings {
		b.listings[order].IDOrder = uint32(order)
		p.JobsByID = append(p.JobsByID, b.listings[order].Num)
	}
	shards, _ := p.Shards()
	return planChunks(b.listings, p.Settings.ChunkJobs, p.present.len(), shards)
}

func newBuilder(in *Input) (*builder, error) {
	zone, err := time.LoadLocation(in.Run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	p, err := newPool(&in.Run.Settings, in.Catalogue)
	if err != nil {
		return nil, err
	}
	p.Date, p.At, p.companies, p.Models = in.Run.Date, in.Run.FrozenAt, in.Companies, in.Models
	if start := p.Date.Start(zone); start.After(p.At) {
		p.At = start
	}
	size := int(in.CandidateEnd)
	p.IDOrders, p.profiles = make([]uint32, size), make([]profile, size)
	return &builder{
		pool: p, listFields: listFields(in.Catalogue), numberFields: numberFields(in.Catalogue),
		people: &people{pool: p, byNum: make([]person, size)},
		census: newTermCensus(), learner: newLearner(size + int(in.JobEnd)),
	}, nil
}

// addCandidate reads what Compiler.Candidate wrote.
func (b *builder) addCandidate(num scout.CandidateNum, compiled []byte) error {
	p, in := b.pool, &unpacker{rest: compiled}
	p.present.Members = append(p.present.Members, num)
	b.census.addResume(in.terms())

	who := person{id: in.text(), address: in.text(), consentedAt: in.time(), active: in.flag()}
	b.people.byNum[num] = who
	p.avoidCompany.unpack(in, num)

	own := profile{HalfYears: uint8(in.count()), Activity: uint16(unknownLikeness), Arm: p.armIndex(who.address)}
	if salary := in.number(); salary > 0 {
		own.PerYen = float32(whole) / float32(salary)
	}
	if in.flag() {
		own.Activity = uint16(activityFit(scout.Date(in.number()), p.Date))
	}
	for range in.length() {
		own.FirstPlace = p.placeIDs.idOfBytes(in.bytes())
	}
	p.profiles[num] = own

	b.learner.unpack(record{num: num}, in)
	b.addValues(num, in)
	return in.end()
}

// addJob reads what Compiler.Job wrote, and lists the job if it is open.
func (b *builder) addJob(num scout.JobNum, compiled []byte) error {
	in := &unpacker{rest: compiled}
	terms := in.terms()
	in.bytes() // This is for DecodeJob.
	if job := (scout.Job{Closed: in.flag(), ClosesAt: in.time()}); !job.OpenAt(b.pool.At) {
		return in.end()
	}
	b.census.addJob(terms)
	l := listing{ChunkJob: ChunkJob{Num: num}, id: in.text(), company: in.text(), kind: in.text(), terms: in.texts()}
	l.cost = b.pool.expectedAudience(in) + float64(keywordCost*len(l.terms))

	job := &jobRecord{id: l.id}
	if described := in.flag(); described {
		job.terms = make([]term, min(terms.len(), recordTerms))
		for i := range job.terms {
			job.terms[i], _ = terms.at(i * terms.len() / len(job.terms))
		}
	}
	job.pay = float32(in.number())
	l.pay = job.pay
	b.listings = append(b.listings, l)
	b.learner.unpack(record{job: job}, in)
	return in.end()
}
