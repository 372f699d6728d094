package scout

import "math"

// SectionSize is how many consecutive candidate numbers make a section. It is part of what is stored.
const SectionSize = 1 << 18

// Section numbers a part of the candidates. Keyword sets and mail history are stored by section, so that a worker
// which scores some candidates need not read about all.
type Section int

// SectionOf returns a candidate's section.
func SectionOf(num CandidateNum) Section { return Section(num / SectionSize) }

// Start returns the lowest number in the section.
func (s Section) Start() uint64 { return uint64(s) * SectionSize }

// Sections are those from First to Last, inclusive.
type Sections struct{ First, Last Section }

// AllSections have every candidate.
var AllSections = Sections{0, SectionOf(math.MaxUint32)}

// Has reports whether a section is one of them.
func (s Sections) Has(section Section) bool { return s.First <= section && section <= s.Last }
