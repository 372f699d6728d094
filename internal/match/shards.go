package match

import (
	"cmp"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
)

// A large pool is stored and scored in shards, so that a worker's memory does not grow with the candidates. A shard
// is a Pool of consecutive numbers, which it counts from 1 as a run does. It has a copy of all that the run has
// learnt, so it gives each pair the score that the whole pool would.

// shard says where a pool lies in its run. It is zero in a pool that has the whole run.
type shard struct {
	// Offset turns the shard's number for a candidate into the run's.
	Offset scout.CandidateNum
	// RunOrders has each candidate's place in the order of all the run's ids.
	RunOrders []uint32
	// OutsidersPairs has the past of those in other shards who share an address with a candidate of this one, by
	// that candidate's number.
	OutsidersPairs []scout.HistoryBlock
}

// rangesPerShard is for a run whose candidates are cut into shards.
func rangesPerShard(settings *scout.MatchSettings) int { return settings.ShardCandidates/rangeSize + 1 }

// Shards returns how many shards a prepared run has.
func Shards(run *scout.Run) int {
	last, _ := ShardOfRange(&run.Settings, max(run.Ranges-1, 0))
	return last + 1
}

// FirstRange returns the run's number for a shard's range 0.
func FirstRange(settings *scout.MatchSettings, shard int) int {
	return shard * rangesPerShard(settings)
}

// ShardOfRange returns the shard that has one of a run's ranges, and the range's number in that shard.
func ShardOfRange(settings *scout.MatchSettings, n int) (shard, within int) {
	if settings.ShardCandidates == 0 {
		return 0, n
	}
	return n / rangesPerShard(settings), n % rangesPerShard(settings)
}

// Shards returns how many shards a whole pool is cut into, and how many ranges those have together.
func (p *Pool) Shards() (shards, ranges int) {
	most := cmp.Or(p.Settings.ShardCandidates, p.size())
	last := max(p.size()-2, 0) / most
	return last + 1, FirstRange(&p.Settings, last) + (p.size()-last*most+rangeSize-1)/rangeSize
}

// Shard cuts one shard from a whole pool. A pool that fits one shard is returned itself.
// past must have all the pairs of SharersAcrossShards.
func (p *Pool) Shard(n int, past []scout.HistoryBlock) *Pool {
	if shards, _ := p.Shards(); shards == 1 {
		return p
	}
	offset := n * p.Settings.ShardCandidates
	end := min(offset+1+p.Settings.ShardCandidates, p.size())
	cut := p.withoutCandidates()
	cut.appendCandidates(p, uint32(offset+1), uint32(end))
	cut.shard = shard{Offset: uint32(offset), RunOrders: slices.Concat([]uint32{0}, p.IDOrders[offset+1:end])}
	cut.index(cut.shard.RunOrders)
	cut.takeSharers(p, past)
	return cut
}

// Join puts a run's shards together again, for questions about a published run. It holds one shard at a time.
func Join(shards int, load func(n int) (*Pool, error)) (*Pool, error) {
	if shards == 1 {
		return load(0)
	}
	var whole *Pool
	orders := []uint32{0}
	for n := range shards {
		next, err := load(n)
		if err != nil {
			return nil, err
		}
		if n == 0 {
			whole = next.withoutCandidates()
			whole.resumeModel.Words = make([]byte, resumeBytes, shards*len(next.resumeModel.Words))
		}
		whole.appendCandidates(next, 1, uint32(next.size()))
		orders = append(orders, next.shard.RunOrders[1:]...)
	}
	whole.index(orders)
	return whole, nil
}

// withoutCandidates returns a pool that shares what the run has learnt. It has only number 0, which is nobody.
func (p *Pool) withoutCandidates() *Pool {
	empty := &Pool{
		Date: p.Date, At: p.At, Settings: p.Settings, Models: p.Models, JobsByID: p.JobsByID,
		Catalogue: p.Catalogue, aliases: p.aliases, taxonomies: p.taxonomies, companies: p.companies,
		titleModel: p.titleModel, skillModel: p.skillModel, resumeModel: p.resumeModel,
	}
	empty.makeSets()
	empty.profiles = make([]profile, 1)
	if p.workModel != nil {
		empty.workModel = new(*p.workModel)
		empty.workModel.KindOf = make([]uint32, 1)
	}
	empty.skillModel.Spans, empty.skillModel.Skills = make([]span, 1), nil
	empty.resumeModel.Words, empty.resumeModel.Scales = make([]byte, resumeBytes), make([]float32, 1)
	return empty
}

// appendCandidates adds another pool's numbers from first up to but not including end, as the next ones of p.
func (p *Pool) appendCandidates(from *Pool, first, end scout.CandidateNum) {
	move := numberMove{first, end, uint32(p.size())}
	p.present.Members = move.appendTo(p.present.Members, from.present)
	p.reachable.Members = move.appendTo(p.reachable.Members, from.reachable)
	move.addTo(p.avoidCompany, from.avoidCompany)
	move.addTo(p.avoidJob, from.avoidJob)
	for name, sets := range from.labels {
		if p.labels[name] == nil {
			p.labels[name] = labelSets{}
		}
		move.addTo(p.labels[name], sets)
	}
	for name, field := range from.numbers {
		if p.numbers[name] == nil {
			p.numbers[name] = &numberField{values: []float64{blankNumber}}
		}
		p.numbers[name].values = append(p.numbers[name].values, field.values[first:end]...)
	}

	places := make([]string, len(from.placeIDs)+1)
	for place, id := range from.placeIDs {
		places[id] = place
	}
	skills, resumes := &p.skillModel, &p.resumeModel
	for num := first; num < end; num++ {
		own := from.profiles[num]
		if own.FirstPlace != 0 {
			own.FirstPlace = p.placeIDs.id(places[own.FirstPlace])
		}
		p.profiles = append(p.profiles, own)
		at, start := from.skillModel.Spans[num], uint32(len(skills.Skills))
		skills.Skills = append(skills.Skills, from.skillModel.Skills[at.First:at.End]...)
		skills.Spans = append(skills.Spans, span{start, uint32(len(skills.Skills))})
	}
	resumes.Words = append(resumes.Words, from.resumeModel.Words[int(first)*resumeBytes:int(end)*resumeBytes]...)
	resumes.Scales = append(resumes.Scales, from.resumeModel.Scales[first:end]...)
	p.workModel.KindOf = append(p.workModel.KindOf, from.workModel.KindOf[first:end]...)
}

// numberMove renumbers the candidates from first up to but not including end, so that first becomes to.
type numberMove struct{ first, end, to scout.CandidateNum }

func (m numberMove) covers(num scout.CandidateNum) bool { return num >= m.first && num < m.end }

func (m numberMove) appendTo(nums []scout.CandidateNum, from *set) []scout.CandidateNum {
	for _, num := range from.members() {
		if m.covers(num) {
			nums = append(nums, num-m.first+m.to)
		}
	}
	return nums
}

func (m numberMove) addTo(sets, from labelSets) {
	for label, s := range from {
		if moved := m.appendTo(nil, s); len(moved) > 0 {
			sets.add(label, moved...)
		}
	}
}

// index readies a pool that has all its candidates. runOrders says which of any two has the lesser id.
func (p *Pool) index(runOrders []uint32) {
	p.CandidatesByID, p.IDOrders = slices.Clone(p.present.Members), make([]uint32, p.size())
	slices.SortFunc(p.CandidatesByID, func(x, y scout.CandidateNum) int {
		return cmp.Compare(runOrders[x], runOrders[y])
	})
	for order, num := range p.CandidatesByID {
		p.IDOrders[num] = uint32(order)
	}
	p.indexLists()
}

// inRun is the move from a run's numbers to the pool's own.
func (p *Pool) inRun() numberMove {
	return numberMove{first: p.shard.Offset + 1, end: p.shard.Offset + uint32(p.size()), to: 1}
}

// IsShard reports whether the pool has only some of its run's candidates.
func (p *Pool) IsShard() bool { return p.shard.RunOrders != nil }

// RunNum returns the run's number for one of the pool's candidates.
func (p *Pool) RunNum(num scout.CandidateNum) scout.CandidateNum { return p.shard.Offset + num }

// OwnSets returns a run's keyword sets by the pool's own numbers.
func (p *Pool) OwnSets(sets KeywordSets) KeywordSets {
	if !p.IsShard() {
		return sets
	}
	own, move, covered := maps.Clone(sets), p.inRun(), roaring.New()
	covered.AddRange(uint64(move.first), uint64(move.end))
	for term, members := range sets {
		if members != nil {
			own[term] = roaring.AddOffset64(roaring.And(members, covered), -int64(p.shard.Offset))
		}
	}
	return own
}

// Sections returns those in which the pool's candidates lie.
func (p *Pool) Sections() scout.Sections {
	move := p.inRun()
	return scout.Sections{First: scout.SectionOf(move.first), Last: scout.SectionOf(move.end - 1)}
}
