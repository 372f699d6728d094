package scout

import "encoding/binary"

// Without returns the pairs of all other candidates than those who are gone.
func (p PackedPairs) Without(gone func(CandidateNum) bool) PackedPairs {
	var (
		packed     = make([]byte, 0, len(p))
		candidates []byte
		lastJob    JobNum
	)
	for job, all := range p.Jobs() {
		var last CandidateNum
		candidates = candidates[:0]
		for num := range all.All() {
			if !gone(num) {
				candidates, last = binary.AppendUvarint(candidates, uint64(num-last)), num
			}
		}
		if len(candidates) > 0 {
			packed = binary.AppendUvarint(packed, uint64(job-lastJob))
			packed = binary.AppendUvarint(packed, uint64(len(candidates)))
			packed, lastJob = append(packed, candidates...), job
		}
	}
	return packed
}
