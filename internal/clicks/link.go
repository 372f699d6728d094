// Package clicks leads a mail's job links through the public server, and records the visits that people make.
package clicks

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/optout"
	"scoutmail/internal/scout"
)

// linkPath comes between the public URL and a token.
const linkPath = "/c/"

// ticketFormat is the version of a ticket's layout. Old ones must still open: links stay in mailboxes for years.
const ticketFormat = 1

// ticket is the fixed part of what a link carries. The destination follows it, so a redirect needs no database.
type ticket struct {
	Format    uint8
	Slot      uint32
	Candidate scout.CandidateNum
	Job       scout.JobNum
	// IDDigest tells whether the numbers still stand for the same ids, which they may not in a rebuilt database.
	IDDigest uint32
	// SentAt is in seconds since 1970, and Links counts the job links of the mail.
	SentAt uint32
	Links  uint8
}

func (t ticket) ref() scout.ScoutRef {
	return scout.ScoutRef{Slot: int64(t.Slot), Pair: scout.Pair{Candidate: t.Candidate, Job: t.Job}}
}

func digestIDs(candidateID, jobID string) uint32 {
	return uint32(xxhash.Sum64String(candidateID + "\n" + jobID))
}

// Links makes and reads job links. A token is encrypted, so it shows nothing and cannot be made to lead elsewhere.
type Links struct{ Sealer *optout.Links }

// JobURL returns the link that leads to a job's destination, in a mail with so many job links that is sent now.
func (l Links) JobURL(
	slot *scout.Slot, candidate *scout.CandidateVersion, job *scout.JobVersion, links int, destination string,
) string {
	return l.seal(ticket{
		Format: ticketFormat, Slot: uint32(slot.ID), Candidate: candidate.Num, Job: job.Num,
		IDDigest: digestIDs(candidate.ID, job.ID), SentAt: uint32(time.Now().Unix()), Links: uint8(links),
	}, destination)
}

func (l Links) seal(t ticket, destination string) string {
	// Append fails only for types of no fixed size.
	plain, _ := binary.Append(nil, binary.BigEndian, t)
	return l.Sealer.Seal(linkPath, append(plain, destination...))
}

func (l Links) open(token string) (t ticket, destination string, err error) {
	plain, err := l.Sealer.Unseal(linkPath, token)
	if err != nil {
		return t, "", err
	}
	size, err := binary.Decode(plain, binary.BigEndian, &t)
	if err != nil || t.Format != ticketFormat {
		return t, "", errors.New("the link has an unknown format")
	}
	return t, string(plain[size:]), nil
}
