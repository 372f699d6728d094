package masschange

import (
	"strings"

	"scoutmail/internal/scout"
)

const (
	// Two people may swap addresses, but three who take over others' are a column that has slipped.
	fewestHandedOver = 3
	// Some move to an address that its owner keeps, as when accounts are merged: a few, or one in a thousand.
	fewestShared, sharedOneIn = 5, 1000
)

// Moves gathers the changes of address in one input.
type Moves struct {
	from map[string]bool
	to   []string
}

// Add notes a row about a stored candidate.
func (m *Moves) Add(stored, wanted *scout.Candidate) {
	from, to := scout.Address(stored.Email), scout.Address(wanted.Email)
	if from == to {
		return
	}
	if m.from == nil {
		m.from = map[string]bool{}
	}
	m.from[from] = true
	// The address may be a slice of its whole row, which must not be kept alive.
	m.to = append(m.to, strings.Clone(to))
}

// Destinations returns the addresses that candidates move to.
func (m *Moves) Destinations() []string { return m.to }

// Findings judges the moves, given which destinations a stored candidate has, and how many candidates there are.
// It holds for an input of any size, since every such move may send one person's mail to another.
func (m *Moves) Findings(inUse map[string]bool, candidates int) []Finding {
	taken, handedOver := 0, 0
	for _, address := range m.to {
		if inUse[address] {
			taken++
		}
		if m.from[address] {
			handedOver++
		}
	}
	if handedOver < fewestHandedOver && taken < max(fewestShared, candidates/sharedOneIn) {
		return nil
	}
	return []Finding{{Change: "take another candidate's address", Among: "candidates", Count: taken, Of: candidates}}
}
