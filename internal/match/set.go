package match

import (
	"sync"

	"scoutmail/internal/scout"
)

// set is a group of candidates, which must not change after its first use with a bitset. A nil set is empty.
type set struct {
	Members []scout.CandidateNum

	once sync.Once
	bits bitset
}

func (s *set) members() []scout.CandidateNum {
	if s == nil {
		return nil
	}
	return s.Members
}

func (s *set) len() int { return len(s.members()) }

// dense returns the set as a bitset of the same size as b, or nil if it is quicker to go through the members.
func (s *set) dense(b bitset) bitset {
	if s.len() <= len(b)/2 {
		return nil
	}
	s.once.Do(func() {
		s.bits = make(bitset, len(b))
		s.bits.addAll(s.Members)
	})
	return s.bits
}

func (s *set) copyTo(b bitset) {
	if dense := s.dense(b); dense != nil {
		copy(b, dense)
		return
	}
	clear(b)
	b.addAll(s.members())
}

func (s *set) addTo(b bitset) {
	if dense := s.dense(b); dense != nil {
		b.or(dense)
		return
	}
	b.addAll(s.members())
}

func (s *set) removeFrom(b bitset) {
	if dense := s.dense(b); dense != nil {
		b.andNot(dense)
		return
	}
	b.removeAll(s.members())
}

// labelSets says who has each label.
type labelSets map[string]*set

// blankLabel lists those who left a field blank. No real label has a line break.
const blankLabel = "\n"

func (l labelSets) add(label string, nums ...scout.CandidateNum) {
	s := l[label]
	if s == nil {
		s = &set{}
		l[label] = s
	}
	s.Members = append(s.Members, nums...)
}
