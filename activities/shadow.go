package activities

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// ShadowSlotInput names a trial, a slot and the run to plan it from.
type ShadowSlotInput struct {
	Trial int64
	Slot  scout.SlotKey
	Run   scout.RunID `json:",omitempty"`
}

// ShadowSlot plans a slot into a trial's ledger. It needs no sender.
func (m *Mailing) ShadowSlot(ctx context.Context, in ShadowSlotInput) error {
	defer startHeartbeat(ctx).stop()
	return finalIf(m.Slots.Shadow(ctx, in.Trial, in.Slot, in.Run), sqldb.ErrNotFound, ledger.ErrTrialEnded)
}
