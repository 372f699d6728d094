package match

import (
	"cmp"
	"slices"

	"scoutmail/internal/scout"
)

const (
	// A chunk is closed at about this many pairs a candidate. That is two seconds' work at full size: far more
	// than a child workflow costs, and little to lose to a crash.
	chunkPairsPerCandidate = 80
	// A run with few jobs is still cut into about minChunks, for workers to share, but into none below minChunkPairs.
	minChunks, minChunkPairs = 8, 1_000_000
	// keywordCost is what asking Solr about a keyword costs, in pairs.
	keywordCost = 200
	// keywordShare is a guess at how many satisfy a keyword condition. Only Solr knows.
	keywordShare = 0.2
	// An employer's jobs beyond this share of the run's work go last, so that a flood delays nobody else.
	employerShare = 0.1
)

// Chunk is the jobs that one child workflow matches.
type Chunk struct {
	Jobs []ChunkJob
	// Terms are the distinct keywords of the jobs, sorted.
	Terms []string
	// Excess marks the jobs of employers who are over their share.
	Excess bool
}

// ChunkJob is a job and its place in the order of ids.
type ChunkJob struct {
	Num     scout.JobNum
	IDOrder uint32
}

// Encode returns the chunk as DecodeChunk reads it.
func (c *Chunk) Encode() ([]byte, error) { return appendGob(chunkFormat.header(), c) }

// DecodeChunk reads an encoded chunk.
func DecodeChunk(data []byte) (*Chunk, error) {
	_, body, err := chunkFormat.open(data)
	if err != nil {
		return nil, err
	}
	chunk, err := decodeGob[Chunk](body)
	if err != nil {
		return nil, chunkFormat.damaged(err)
	}
	return chunk, nil
}

// listing is what chunking needs to know of a job.
type listing struct {
	ChunkJob
	id, company string
	// kind sorts alike jobs together: they share keywords and candidates, so a chunk asks Solr less and
	// leaves fewer partial shortlists.
	kind   string
	terms  []string
	cost   float64
	excess bool
}

// Terms returns the keywords whose sets it takes to match a job.
func (p *Pool) Terms(job *scout.Job) []string {
	// A job whose keywords do not parse fails when it is scored.
	keywords, _ := p.Keywords(job)
	return keywords.Terms()
}

func (p *Pool) listingOf(job *scout.JobVersion) listing {
	l := listing{ChunkJob: ChunkJob{Num: job.Num}, id: job.ID, company: job.CompanyID, terms: p.Terms(&job.Job)}
	// Jobs open to every occupation come late, when the scores that they must beat are highest.
	l.kind = "1" + job.Title
	if occupations := job.Scout.Occupations; len(occupations) > 0 {
		l.kind = "0" + p.taxonomies["occupations"].appendKeys(nil, occupations)[0] + "\x00" + job.Title
	}
	l.cost = p.expectedAudience(&job.Job) + float64(keywordCost*len(l.terms))
	return l
}

func (p *Pool) expectedAudience(job *scout.Job) float64 {
	everyone := float64(max(p.present.len(), 1))
	e := &estimate{pool: p, everyone: everyone, expected: everyone}
	for _, condition := range p.Catalogue.Conditions {
		// Candidates' own rules remove few of them, and are not worth the time.
		if !condition.SetByCandidate() {
			narrow(e, condition, job, p.Date)
		}
	}
	return e.expected
}

// estimate is a group that only guesses its size. It treats conditions as independent, and ignores ranges
// and refusals.
type estimate struct {
	pool               *Pool
	everyone, expected float64
}

func (e *estimate) keepAny(c *scout.Condition, items []string) {
	members := 0
	for _, s := range e.pool.appendPassing(nil, c, items) {
		members += s.len()
	}
	e.expected *= min(float64(members)/e.everyone, 1)
}

func (e *estimate) dropAny(*scout.Condition, []string) {}

func (e *estimate) keepRange(*scout.Condition, numberRange) {}

func (e *estimate) keepKeywords(string) { e.expected *= keywordShare }

// planChunks groups listings, which are in order of id.
func planChunks(listings []listing, maxJobs, candidates int) []*Chunk {
	var total float64
	for _, l := range listings {
		total += l.cost
	}
	budget := max(min(float64(candidates*chunkPairsPerCandidate), total/minChunks), minChunkPairs)
	markExcess(listings, max(total*employerShare, budget))
	slices.SortFunc(listings, func(x, y listing) int {
		return cmp.Or(bit(x.excess)-bit(y.excess), cmp.Compare(x.kind, y.kind), cmp.Compare(x.IDOrder, y.IDOrder))
	})
	var (
		chunks []*Chunk
		last   *Chunk
		cost   float64
	)
	for _, l := range listings {
		if last == nil || len(last.Jobs) == maxJobs || cost >= budget || l.excess != last.Excess {
			last, cost = &Chunk{Excess: l.excess}, 0
			chunks = append(chunks, last)
		}
		last.Jobs = append(last.Jobs, l.ChunkJob)
		last.Terms = append(last.Terms, l.terms...)
		cost += l.cost
	}
	for _, chunk := range chunks {
		slices.Sort(chunk.Terms)
		chunk.Terms = slices.Compact(chunk.Terms)
	}
	return chunks
}

// markExcess marks each employer's jobs past an allowance of work.
func markExcess(listings []listing, allowance float64) {
	spent := map[string]float64{}
	for i := range listings {
		l := &listings[i]
		l.excess = spent[l.company] >= allowance
		spent[l.company] += l.cost
	}
}
