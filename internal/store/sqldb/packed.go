package sqldb

import (
	"encoding/binary"

	"scoutmail/internal/scout"
)

// entrySize is the bytes of one entry of a shortlist or of a job's best. The views unpack the same layout.
const entrySize = 7

func appendEntry(packed []byte, num uint32, score scout.Score) []byte {
	return append(binary.BigEndian.AppendUint32(packed, num), byte(score>>16), byte(score>>8), byte(score))
}

func entryAt(packed []byte, i int) (num uint32, score scout.Score) {
	entry := packed[i*entrySize:]
	return binary.BigEndian.Uint32(entry), scout.Score(entry[4])<<16 | scout.Score(entry[5])<<8 | scout.Score(entry[6])
}

func PackShortlist(jobs []scout.ScoredJob) []byte {
	packed := make([]byte, 0, len(jobs)*entrySize)
	for _, job := range jobs {
		packed = appendEntry(packed, job.Job, job.Score)
	}
	return packed
}

func UnpackShortlist(packed []byte) []scout.ScoredJob {
	jobs := make([]scout.ScoredJob, len(packed)/entrySize)
	for i := range jobs {
		jobs[i].Job, jobs[i].Score = entryAt(packed, i)
	}
	return jobs
}

func PackBest(candidates []scout.ScoredCandidate) []byte {
	packed := make([]byte, 0, len(candidates)*entrySize)
	for _, candidate := range candidates {
		packed = appendEntry(packed, candidate.Candidate, candidate.Score)
	}
	return packed
}

func UnpackBest(packed []byte) []scout.ScoredCandidate {
	candidates := make([]scout.ScoredCandidate, len(packed)/entrySize)
	for i := range candidates {
		candidates[i].Candidate, candidates[i].Score = entryAt(packed, i)
	}
	return candidates
}
