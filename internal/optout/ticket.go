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
	address  string
}

// ticketHead is the fixed part of an encoded ticket. The jobs follow it, and then the address.
type ticketHead struct {
	Format    uint8
	Candidate scout.CandidateNum
	IDDigest  uint32
	English   bool
	Jobs      uint8
}

// ticketFormat must change with the encoding: links stay in mailboxes for years.
const ticketFormat = 1

func digestID(id string) uint32 { return uint32(xxhash.Sum64String(id)) }

func newTicket(candidate *scout.CandidateVersion, jobs []*scout.JobVersion) ticket {
	t := ticket{candidate: candidate.Num, idDigest: digestID(candidate.ID), locale: candidate.Locale, address: scout.Address(candidate.Email)}
	for _, job := range jobs {
		t.jobs = append(t.jobs, job.Num)
	}
	return t
}

func (t ticket) encode() []byte {
	// Append fails only for types of no fixed size.
	data, _ := binary.Append(nil, binary.BigEndian, ticketHead{ticketFormat, t.candidate, t.idDigest, t.locale == scout.English, uint8(len(t.jobs))})
	data, _ = binary.Append(data, binary.BigEndian, t.jobs)
	return append(data, t.address...)
}

func decodeTicket(data []byte) (ticket, error) {
	var head ticketHead
	headBytes, err := binary.Decode(data, binary.BigEndian, &head)
	if err != nil || head.Format != ticketFormat {
		return ticket{}, errBadToken
	}
	t := ticket{candidate: head.Candidate, idDigest: head.IDDigest, locale: scout.Japanese, jobs: make([]scout.JobNum, head.Jobs)}
	if head.English {
		t.locale = scout.English
	}
	jobBytes, err := binary.Decode(data[headBytes:], binary.BigEndian, t.jobs)
	if err != nil {
		return ticket{}, errBadToken
	}
	t.address = string(data[headBytes+jobBytes:])
	return t, nil
}
