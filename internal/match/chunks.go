package match

import (
	"cmp"
	"slices"
	"strings"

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
	kind string
	// Within a kind, the best paid come first. They tend to score higher, so more pairs of the others are dropped.
	pay    float32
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

// kindOf returns a job's listing.kind.
func (p *Pool) kindOf(job *scout.Job) string {
	work := job.Title + "\x00" + strings.Join(p.occupationKeys(OccupationsOf(job)), "\x00")
	if occupations := job.Scout.Occupations; len(occupations) > 0 {
		return "0" + p.taxonomies[occupationsField].appendKeys(nil, occupations)[0] + "\x00" + work
	}
	// Jobs open to every occupation come late, when the scores that they must beat are highest.
	return "1" + work
}

// demands is a group that only packs what is asked of it, so that a run can guess the size of a job's audience.
// It ignores ranges and refusals.
type demands struct {
	out *packer
	// condition is the number, from 1, of the catalogue's condition in hand.
	condition int
}

func (d demands) keepAny(_ *scout.Condition, items []string) {
	d.out.count(d.condition)
	d.out.texts(items)
}

func (d demands) dropAny(*scout.Condition, []string) {}

func (d demands) keepRange(*scout.Condition, numberRange) {}

func (d demands) keepKeywords(string) { d.keepAny(nil, nil) }

func packDemands(out *packer, catalogue *scout.Catalogue, job *scout.Job) {
	for n, condition := range catalogue.Conditions {
		// Candidates' own rules remove few of them, and are not worth the time.
		if !condition.SetByCandidate() {
			narrow(demands{out, n + 1}, condition, job, 0)
		}
	}
	out.count(0)
}

// expectedAudience reads a job's demands, and treats them as independent.
func (p *Pool) expectedAudience(in *unpacker) float64 {
	everyone := float64(max(p.present.len(), 1))
	expected := everyone
	for n := in.count(); n != 0; n = in.count() {
		condition, items := p.Catalogue.Conditions[n-1], in.texts()
		if condition.Kind == scout.HasKeywords {
			expected *= keywordShare
			continue
		}
		members := 0
		for _, s := range p.appendPassing(nil, condition, items) {
			members += s.len()
		}
		expected *= min(float64(members)/everyone, 1)
	}
	return expected
}

// planChunks groups listings, which are in order of id.
func planChunks(listings []listing, maxJobs, candidates, shards int) []*Chunk {
	var total float64
	for _, l := range listings {
		total += l.cost
	}
	// Each list of jobs becomes a chunk in every shard.
	leastLists := max(minChunks/shards, 1)
	budget := max(min(float64(candidates*chunkPairsPerCandidate), total/float64(leastLists)), minChunkPairs)
	markExcess(listings, max(total*employerShare, budget))
	slices.SortFunc(listings, func(x, y listing) int {
		return cmp.Or(
			bit(x.excess)-bit(y.excess), strings.Compare(x.kind, y.kind), cmp.Compare(y.pay, x.pay),
			cmp.Compare(x.IDOrder, y.IDOrder),
		)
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
