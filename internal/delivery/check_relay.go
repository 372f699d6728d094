package delivery

import "context"

// CheckRelay reports whether the sender's relay answers. It leaves the relay alone in a shadow trial, and a real
// one until an operator has let the first slot go through it.
func (s *Sender) CheckRelay(ctx context.Context) error {
	// An error here is MySQL's, and must not be blamed on the relay. It leaves the answer false.
	if inUse, _ := s.store.Ledger.RelayInUse(ctx, s.opts.TestRelay); !inUse {
		return nil
	}
	return s.opts.Relay.Check(ctx)
}
