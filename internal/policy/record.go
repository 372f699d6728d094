package policy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Decisions is what a slot decided for one candidate.
type Decisions struct {
	Candidate scout.CandidateNum
	// Person is why they got no mail at all, if that was so.
	Person reason.Reason
	Jobs   []JobDecision
}

// About returns the decision about a job, if there was one.
func (d *Decisions) About(job scout.JobNum) reason.Reason {
	for _, decision := range d.Jobs {
		if decision.Job == job {
			return decision.Reason
		}
	}
	return reason.Reason{}
}

// recordFormat is the first byte of a packed record.
const recordFormat = 1

// Record packs the decisions of some candidates, at about four bytes a job. The zero value is empty.
//
// After the format's byte come the distinct reasons, counted, each as its length and its stored form. Then comes each
// candidate: their number, the index of Person, the count of jobs, and each job's number and index. All numbers are
// varints, and index 0 is no reason.
type Record struct {
	indexes map[reason.Reason]uint64
	reasons []byte
	entries []byte
}

// Add appends one candidate's decisions.
func (r *Record) Add(d Decisions) {
	r.entries = appendVarints(r.entries, uint64(d.Candidate), r.index(d.Person), uint64(len(d.Jobs)))
	for _, job := range d.Jobs {
		r.entries = appendVarints(r.entries, uint64(job.Job), r.index(job.Reason))
	}
}

func (r *Record) index(why reason.Reason) uint64 {
	if !why.Given() {
		return 0
	}
	index, known := r.indexes[why]
	if !known {
		if r.indexes == nil {
			r.indexes = map[reason.Reason]uint64{}
		}
		index = uint64(len(r.indexes) + 1)
		r.indexes[why] = index
		stored := why.Stored()
		r.reasons = append(appendVarints(r.reasons, uint64(len(stored))), stored...)
	}
	return index
}

func appendVarints(data []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, n)
	}
	return data
}

// Pack returns the record as Unpack reads it.
func (r *Record) Pack() []byte {
	packed := appendVarints([]byte{recordFormat}, uint64(len(r.indexes)))
	return append(append(packed, r.reasons...), r.entries...)
}

var errDamagedRecord = errors.New("a record of decisions is damaged")

// Unpack returns the decisions of a packed record, in the order in which they were added. No bytes are no decisions.
func Unpack(packed []byte) ([]Decisions, error) {
	if len(packed) == 0 {
		return nil, nil
	}
	if packed[0] != recordFormat {
		return nil, fmt.Errorf("a record of decisions has format %d, which needs a newer release", packed[0])
	}
	u := &unpacker{rest: packed[1:], reasons: []reason.Reason{{}}}
	for n := u.number(); n > 0 && u.err == nil; n-- {
		u.readReason()
	}
	var all []Decisions
	for len(u.rest) > 0 && u.err == nil {
		d := Decisions{Candidate: scout.CandidateNum(u.number()), Person: u.reason()}
		for n := u.number(); n > 0 && u.err == nil; n-- {
			d.Jobs = append(d.Jobs, JobDecision{scout.JobNum(u.number()), u.reason()})
		}
		all = append(all, d)
	}
	return all, u.err
}

// Without returns a packed record less the decisions about some candidates.
func Without(packed []byte, gone func(scout.CandidateNum) bool) ([]byte, error) {
	all, err := Unpack(packed)
	var record Record
	for _, d := range all {
		if !gone(d.Candidate) {
			record.Add(d)
		}
	}
	return record.Pack(), err
}

// Amend returns a packed record of one candidate, in which decisions take the place of any about the same jobs.
func Amend(packed []byte, candidate scout.CandidateNum, decisions []JobDecision) ([]byte, error) {
	earlier, err := Unpack(packed)
	amended := Decisions{Candidate: candidate, Jobs: slices.Clone(decisions)}
	for _, d := range earlier {
		for _, job := range d.Jobs {
			if !amended.About(job.Job).Given() {
				amended.Jobs = append(amended.Jobs, job)
			}
		}
	}
	var record Record
	record.Add(amended)
	return record.Pack(), err
}

// unpacker keeps its first error, and reads zeros after it.
type unpacker struct {
	rest    []byte
	reasons []reason.Reason
	err     error
}

func (u *unpacker) number() uint64 {
	n, size := binary.Uvarint(u.rest)
	if size <= 0 {
		u.err = errDamagedRecord
		return 0
	}
	u.rest = u.rest[size:]
	return n
}

func (u *unpacker) readReason() {
	length := u.number()
	if u.err != nil || length > uint64(len(u.rest)) {
		u.err = errDamagedRecord
		return
	}
	var why reason.Reason
	u.err = why.Scan(u.rest[:length])
	u.reasons, u.rest = append(u.reasons, why), u.rest[length:]
}

func (u *unpacker) reason() reason.Reason {
	index := u.number()
	if index >= uint64(len(u.reasons)) {
		u.err = errDamagedRecord
		return reason.Reason{}
	}
	return u.reasons[index]
}
