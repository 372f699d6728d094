package match

import "scoutmail/internal/scout"

// set is a fixed group of candidates. A nil set is empty.
type set struct {
	Members []scout.CandidateNum
	// dense repeats Members where going through whole words is the quicker way.
	dense bitset
}

func newSet(members []scout.CandidateNum, size int) *set {
	s := &set{Members: members}
	s.index(size)
	return s
}

func (s *set) index(size int) {
	if s.len() > size/128 {
		dense := newBitset(size)
		s.addTo(dense)
		s.dense = dense
	}
}

func (s *set) len() int {
	if s == nil {
		return 0
	}
	return len(s.Members)
}

func (s *set) copyTo(b bitset) {
	if s != nil && s.dense != nil {
		copy(b, s.dense)
		return
	}
	clear(b)
	s.addTo(b)
}

func (s *set) addTo(b bitset) {
	switch {
	case s == nil:
	case s.dense != nil:
		b.or(s.dense)
	default:
		for _, num := range s.Members {
			b.add(num)
		}
	}
}

func (s *set) removeFrom(b bitset) {
	switch {
	case s == nil:
	case s.dense != nil:
		b.andNot(s.dense)
	default:
		b.removeAll(s.Members)
	}
}

// labelSets says who has each label.
type labelSets map[string]*set

func (l labelSets) add(label string, nums ...scout.CandidateNum) {
	s := l[label]
	if s == nil {
		s = &set{}
		l[label] = s
	}
	s.Members = append(s.Members, nums...)
}
