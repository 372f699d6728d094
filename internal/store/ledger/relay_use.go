package ledger

import "context"

// RelayInUse reports whether mail may go through the relay: there is no shadow trial, and the relay is for tests or
// an operator has confirmed it.
func (s *Store) RelayInUse(ctx context.Context, forTests bool) (inUse bool, err error) {
	err = s.db.GetContext(ctx, &inUse, `SELECT r.shadow = 0 AND (? OR l.relay_confirmed)
		FROM ledger l, rollout r WHERE l.id = 1 AND r.id = 1`, forTests)
	return inUse, err
}
