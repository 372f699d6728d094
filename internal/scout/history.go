package scout

import (
	"cmp"
	"encoding/binary"
	"iter"
)

// Pair is a job and a candidate.
type Pair struct {
	Job       JobNum
	Candidate CandidateNum
}

// Compare orders pairs by job, then candidate.
func (p Pair) Compare(other Pair) int {
	return cmp.Compare(uint64(p.Job)<<32|uint64(p.Candidate), uint64(other.Job)<<32|uint64(other.Candidate))
}

// PastMail is one job mailed to one candidate by other means than scoutmail.
type PastMail struct {
	CandidateID string
	JobID       string
	Day         Date
}

// HistoryBlock is some of the pairs mailed on one day. Blocks may overlap.
type HistoryBlock struct {
	Day   Date
	Pairs PackedPairs
	// Settled marks pairs that were applied for or dismissed. They have no day: their jobs stay out for good, and
	// their employers do not.
	Settled bool
}

// PackedPairs holds pairs in about two bytes each. For each job there is a varint of its distance from
// the job before, a varint of the length of its PackedCandidates, and those.
type PackedPairs []byte

// PackedCandidates is ascending numbers, each a varint of its distance from the one before.
type PackedCandidates []byte

// PackPairs packs pairs that are sorted and distinct.
func PackPairs(pairs []Pair) PackedPairs {
	var (
		packed, candidates []byte
		lastJob            JobNum
	)
	for len(pairs) > 0 {
		job, last := pairs[0].Job, CandidateNum(0)
		candidates = candidates[:0]
		for ; len(pairs) > 0 && pairs[0].Job == job; pairs = pairs[1:] {
			candidates = binary.AppendUvarint(candidates, uint64(pairs[0].Candidate-last))
			last = pairs[0].Candidate
		}
		packed = binary.AppendUvarint(packed, uint64(job-lastJob))
		packed = binary.AppendUvarint(packed, uint64(len(candidates)))
		packed, lastJob = append(packed, candidates...), job
	}
	return packed
}

// Jobs yields each job with its candidates, without unpacking them.
func (p PackedPairs) Jobs() iter.Seq2[JobNum, PackedCandidates] {
	return func(yield func(JobNum, PackedCandidates) bool) {
		for rest, job := p, JobNum(0); len(rest) > 0; {
			step, n := binary.Uvarint(rest)
			length, m := binary.Uvarint(rest[n:])
			job, rest = job+JobNum(step), rest[n+m:]
			if !yield(job, PackedCandidates(rest[:length])) {
				return
			}
			rest = rest[length:]
		}
	}
}

// All yields the candidates in order.
func (p PackedCandidates) All() iter.Seq[CandidateNum] {
	return func(yield func(CandidateNum) bool) {
		for rest, num := p, CandidateNum(0); len(rest) > 0; {
			step, n := binary.Uvarint(rest)
			if num, rest = num+CandidateNum(step), rest[n:]; !yield(num) {
				return
			}
		}
	}
}

// Cooldowns are the days that must pass between two mails.
type Cooldowns struct {
	// PairDays is before a candidate may be sent the same job again.
	PairDays int `json:"pair_days"`
	// EmployerDays is before the same employer may reach a candidate again.
	EmployerDays int `json:"employer_days"`
}

// PairsSince returns the first day whose mail keeps its pairs out of a mail on today.
func (c Cooldowns) PairsSince(today Date) Date { return today - Date(c.PairDays) + 1 }

// EmployersSince returns the first day whose mail keeps its employers out of a mail on today.
func (c Cooldowns) EmployersSince(today Date) Date { return today - Date(c.EmployerDays) + 1 }

// Since returns the first day whose mail keeps anything out of a mail on today.
func (c Cooldowns) Since(today Date) Date { return min(c.PairsSince(today), c.EmployersSince(today)) }
