package scout

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// CandidateVersion is a candidate as stored at one revision. It never changes, so runs share it.
type CandidateVersion struct {
	Candidate
	Num      CandidateNum
	Revision int64
	// TextRevision is when SearchText last changed. Only such a change costs reindexing.
	TextRevision int64
	TextDigest   uint64
}

// StampText records that the searchable text is new as of the version's revision.
func (c *CandidateVersion) StampText() {
	c.TextRevision = c.Revision
	digest := xxhash.NewWithSeed(uint64(c.Num))
	_, _ = digest.Write(binary.BigEndian.AppendUint64(nil, uint64(c.TextRevision)))
	for _, text := range c.SearchText() {
		_, _ = digest.WriteString(text)
		_, _ = digest.WriteString("\x00")
	}
	c.TextDigest = digest.Sum64()
}

// JobVersion is a job as stored at one revision.
type JobVersion struct {
	Job
	Num      JobNum
	Revision int64
}
