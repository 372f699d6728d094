package worker

import (
	"context"

	"go.temporal.io/sdk/worker"

	"scoutmail/internal/throttle"
)

// gated makes a worker poll for an activity only when the gate has room, so that what it does not take
// stays in the queue for other workers. A poll that is open when the limit drops may still bring a task.
type gated struct {
	worker.WorkerTuner
	gate *throttle.Gate
}

func (g gated) GetActivityTaskSlotSupplier() worker.SlotSupplier { return g }

func (g gated) ReserveSlot(ctx context.Context, _ worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	if err := g.gate.Enter(ctx); err != nil {
		return nil, err
	}
	return &worker.SlotPermit{}, nil
}

func (g gated) TryReserveSlot(worker.SlotReservationInfo) *worker.SlotPermit {
	if !g.gate.TryEnter() {
		return nil
	}
	return &worker.SlotPermit{}
}

func (gated) MarkSlotUsed(worker.SlotMarkUsedInfo) {}
func (g gated) ReleaseSlot(worker.SlotReleaseInfo) { g.gate.Leave() }
func (g gated) MaxSlots() int                      { return g.gate.Limit() }
