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

// The fits of a run's entries are in a column beside them, a byte each. A run that has none dates from before fits,
// and there every job suits everyone.
func fitAt(fits []byte, i int) scout.Fit {
	if i >= len(fits) {
		return scout.MaxFit
	}
	return scout.Fit(fits[i])
}

// PackFits returns the column that goes beside a run's shortlist.
func PackFits(jobs []scout.ScoredJob) []byte {
	fits := make([]byte, len(jobs))
	for i, job := range jobs {
		fits[i] = byte(job.Fit)
	}
	return fits
}

// WithFits fills in the fits of a run's shortlist, and returns it.
func WithFits(jobs []scout.ScoredJob, fits []byte) []scout.ScoredJob {
	for i := range jobs {
		jobs[i].Fit = fitAt(fits, i)
	}
	return jobs
}

func PackBest(candidates []scout.ScoredCandidate) (packed, fits []byte) {
	packed, fits = make([]byte, 0, len(candidates)*entrySize), make([]byte, len(candidates))
	for i, candidate := range candidates {
		packed, fits[i] = appendEntry(packed, candidate.Candidate, candidate.Score), byte(candidate.Fit)
	}
	return packed, fits
}

func UnpackBest(packed, fits []byte) []scout.ScoredCandidate {
	candidates := make([]scout.ScoredCandidate, len(packed)/entrySize)
	for i := range candidates {
		candidates[i].Candidate, candidates[i].Score = entryAt(packed, i)
		candidates[i].Fit = fitAt(fits, i)
	}
	return candidates
}
