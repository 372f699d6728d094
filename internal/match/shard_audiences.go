package match

import (
	"cmp"
	"maps"
	"slices"

	"scoutmail/internal/scout"
)

// shardAudience is the part of a job's audience that one shard has.
type shardAudience struct {
	Matched int
	Best    []shardMember
	// shards counts those that have been merged into it.
	shards int
}

// shardMember has the run's number for a candidate, and a key that compares with those of other shards.
type shardMember struct {
	Num scout.CandidateNum
	Key key
}

// PackAudiences packs what a shard's Shortlister found, for an AudienceMerger.
func (p *Pool) PackAudiences(audiences []scout.Audience) ([]byte, error) {
	packed := make(map[scout.JobNum]shardAudience, len(audiences))
	for _, audience := range audiences {
		best := make([]shardMember, len(audience.Best))
		for i, c := range audience.Best {
			best[i] = shardMember{p.RunNum(c.Candidate), keyOf(c.Score, p.shard.RunOrders[c.Candidate]).withFit(c.Fit)}
		}
		packed[audience.Job] = shardAudience{Matched: audience.Matched, Best: best}
	}
	return appendGob(audiencesFormat.header(), &packed)
}

// AudienceMerger puts the audiences of one chunk's jobs together from every shard. The zero value has seen none.
type AudienceMerger struct {
	merged map[scout.JobNum]shardAudience
	shards int
}

// Add takes in one shard's audiences.
func (m *AudienceMerger) Add(packed []byte) error {
	_, body, err := audiencesFormat.open(packed)
	if err != nil {
		return err
	}
	audiences, err := decodeGob[map[scout.JobNum]shardAudience](body)
	if err != nil {
		return audiencesFormat.damaged(err)
	}
	if m.shards++; m.merged == nil {
		m.merged = map[scout.JobNum]shardAudience{}
	}
	for job, part := range *audiences {
		sum := m.merged[job]
		best := append(sum.Best, part.Best...)
		slices.SortFunc(best, func(x, y shardMember) int { return cmp.Compare(y.Key, x.Key) })
		best = best[:min(len(best), scout.BestPerJob)]
		m.merged[job] = shardAudience{Matched: sum.Matched + part.Matched, Best: best, shards: sum.shards + 1}
	}
	return nil
}

// Audiences returns them in order of job. It leaves out a job that any shard left out.
func (m *AudienceMerger) Audiences() (audiences []scout.Audience) {
	for _, job := range slices.Sorted(maps.Keys(m.merged)) {
		sum := m.merged[job]
		if sum.shards < m.shards {
			continue
		}
		best := make([]scout.ScoredCandidate, len(sum.Best))
		for i, member := range sum.Best {
			best[i] = scout.ScoredCandidate{Candidate: member.Num, Score: member.Key.score(), Fit: member.Key.fit()}
		}
		audiences = append(audiences, scout.Audience{Job: job, Matched: sum.Matched, Best: best})
	}
	return audiences
}
