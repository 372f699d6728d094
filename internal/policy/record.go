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
	// last is the latest reason. Most jobs have the same as the one before, and a reason is slow to hash.
	last      reason.Reason
	lastIndex uint64
	count     uint64
	reasons   []byte
	entries   []byte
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
	if why == r.last {
		return r.lastIndex
	}
	index, known := r.indexes[why]
	if !known {
		if r.indexes == nil {
			r.indexes = map[reason.Reason]uint64{}
		}
		index = r.addReason([]byte(why.Stored()))
		r.indexes[why] = index
	}
	r.last, r.lastIndex = why, index
	return index
}

// addReason lists a stored reason, and returns its index.
func (r *Record) addReason(stored []byte) uint64 {
	r.reasons = append(appendVarints(r.reasons, uint64(len(stored))), stored...)
	r.count++
	return r.count
}

func appendVarints(data []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, n)
	}
	return data
}

// Pack returns the record as Unpack reads it.
func (r *Record) Pack() []byte {
	packed := appendVarints([]byte{recordFormat}, r.count)
	return append(append(packed, r.reasons...), r.entries...)
}

var errDamagedRecord = errors.New("a record of decisions is damaged")

// Unpack returns the decisions of a packed record, in the order in which they were added. No bytes are no decisions.
func Unpack(packed []byte) ([]Decisions, error) {
	u := newUnpacker(packed)
	reasons := make([]reason.Reason, len(u.reasons))
	for i := 0; i < len(reasons) && u.err == nil; i++ {
		u.err = reasons[i].Scan(u.reasons[i])
	}
	var all []Decisions
	for u.more() {
		d := Decisions{Candidate: scout.CandidateNum(u.number()), Person: reasons[u.index()]}
		for n := u.number(); n > 0 && u.err == nil; n-- {
			d.Jobs = append(d.Jobs, JobDecision{scout.JobNum(u.number()), reasons[u.index()]})
		}
		all = append(all, d)
	}
	return all, u.err
}

// Without returns a packed record less the decisions about some candidates, and less the reasons that only they had.
// It decodes no reason, because forgetting a day's leavers goes through millions of decisions.
func Without(packed []byte, gone func(scout.CandidateNum) bool) ([]byte, error) {
	u := newUnpacker(packed)
	kept, newIndexes := Record{entries: make([]byte, 0, len(packed))}, make([]uint64, len(u.reasons))
	keep := func(index uint64) uint64 {
		if index != 0 && newIndexes[index] == 0 {
			newIndexes[index] = kept.addReason(u.reasons[index])
		}
		return newIndexes[index]
	}
	for u.more() {
		candidate, person, jobs := u.number(), u.index(), u.number()
		stays := !gone(scout.CandidateNum(candidate))
		if stays {
			kept.entries = appendVarints(kept.entries, candidate, keep(person), jobs)
		}
		for ; jobs > 0 && u.err == nil; jobs-- {
			if job, why := u.number(), u.index(); stays {
				kept.entries = appendVarints(kept.entries, job, keep(why))
			}
		}
	}
	return kept.Pack(), u.err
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
	rest []byte
	// reasons are in their stored form, by index.
	reasons [][]byte
	err     error
}

// newUnpacker reads a record up to its first candidate.
func newUnpacker(packed []byte) *unpacker {
	u := &unpacker{reasons: [][]byte{nil}}
	switch {
	case len(packed) == 0:
	case packed[0] != recordFormat:
		u.err = fmt.Errorf("a record of decisions has format %d, which needs a newer release", packed[0])
	default:
		u.rest = packed[1:]
		for n := u.number(); n > 0 && u.err == nil; n-- {
			u.readReason()
		}
	}
	return u
}

func (u *unpacker) more() bool { return len(u.rest) > 0 && u.err == nil }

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
	u.reasons, u.rest = append(u.reasons, u.rest[:length]), u.rest[length:]
}

// index reads the index of a reason.
func (u *unpacker) index() uint64 {
	index := u.number()
	if index >= uint64(len(u.reasons)) {
		u.err = errDamagedRecord
		return 0
	}
	return index
}
