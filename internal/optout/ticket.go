package optout

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/scout"
)

// ticket is all that a link knows of its mail. It needs no ledger row, so it outlives pruning.
type ticket struct {
	candidate scout.CandidateNum
	// idDigest tells whether the number still stands for the same id, which it may not in a
	// rebuilt database. The id itself may be too long for a mail header.
	idDigest uint32
	locale   scout.Locale
	jobs     []scout.JobNum
	// revisions has the version of each job that was mailed. It is nil in a ticket of the first format.
	revisions []int64
	address   string
}

// ticketHead is the fixed part of an encoded ticket. The jobs follow it, then their revisions as varints, and
// then the address.
type ticketHead struct {
	Format    uint8
	Candidate scout.CandidateNum
	IDDigest  uint32
	English   bool
	Jobs      uint8
}

// A change of the encoding needs a new format, and the old ones must still open: links stay in mailboxes for years.
const (
	formatWithoutRevisions = 1
	ticketFormat           = 2
)

func digestID(id string) uint32 { return uint32(xxhash.Sum64String(id)) }

func newTicket(candidate *scout.CandidateVersion, jobs []*scout.JobVersion) ticket {
	t := ticket{
		candidate: candidate.Num,
		idDigest:  digestID(candidate.ID),
		locale:    candidate.Locale,
		address:   scout.Address(candidate.Email),
	}
	for _, job := range jobs {
		t.jobs = append(t.jobs, job.Num)
		t.revisions = append(t.revisions, job.Revision)
	}
	return t
}

func (t ticket) encode() []byte {
	// Append fails only for types of no fixed size.
	head := ticketHead{ticketFormat, t.candidate, t.idDigest, t.locale == scout.English, uint8(len(t.jobs))}
	data, _ := binary.Append(nil, binary.BigEndian, head)
	data, _ = binary.Append(data, binary.BigEndian, t.jobs)
	for _, revision := range t.revisions {
		data = binary.AppendUvarint(data, uint64(revision))
	}
	return append(data, t.address...)
}

func decodeTicket(data []byte) (ticket, error) {
	var head ticketHead
	headBytes, err := binary.Decode(data, binary.BigEndian, &head)
	if err != nil || head.Format != ticketFormat && head.Format != formatWithoutRevisions {
		return ticket{}, errBadToken
	}
	t := ticket{
		candidate: head.Candidate,
		idDigest:  head.IDDigest,
		locale:    scout.Japanese,
		jobs:      make([]scout.JobNum, head.Jobs),
	}
	if head.English {
		t.locale = scout.English
	}
	jobBytes, err := binary.Decode(data[headBytes:], binary.BigEndian, t.jobs)
	if err != nil {
		return ticket{}, errBadToken
	}
	rest := data[headBytes+jobBytes:]
	if head.Format == ticketFormat {
		for range t.jobs {
			revision, size := binary.Uvarint(rest)
			if size <= 0 {
				return ticket{}, errBadToken
			}
			t.revisions = append(t.revisions, int64(revision))
			rest = rest[size:]
		}
	}
	t.address = string(rest)
	return t, nil
}
