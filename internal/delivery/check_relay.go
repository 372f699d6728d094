package delivery

import "context"

// CheckRelay reports whether the sender's relay answers.
func (s *Sender) CheckRelay(ctx context.Context) error { return s.opts.Relay.Check(ctx) }
