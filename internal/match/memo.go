package match

// memo remembers a value for each of some numbers, and can forget them all in one step.
type memo[T any] struct {
	entries []memoEntry[T]
	// An entry of another epoch is forgotten.
	epoch uint32
}

type memoEntry[T any] struct {
	epoch uint32
	value T
}

func newMemo[T any](size int) memo[T] { return memo[T]{entries: make([]memoEntry[T], size), epoch: 1} }

func (m *memo[T]) forget()               { m.epoch++ }
func (m *memo[T]) has(n uint32) bool     { return m.entries[n].epoch == m.epoch }
func (m *memo[T]) at(n uint32) T         { return m.entries[n].value }
func (m *memo[T]) set(n uint32, value T) { m.entries[n] = memoEntry[T]{m.epoch, value} }
