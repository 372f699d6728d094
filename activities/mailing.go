package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"

	"scoutmail/internal/delivery"
	"scoutmail/internal/importer"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// Checkpointer checks MySQL against the checkpoint that is kept outside it, and holds all mail if MySQL was restored.
type Checkpointer interface {
	Checkpoint(ctx context.Context) error
}

// Mailing is the steps of a slot.
type Mailing struct {
	Slots        *delivery.Slots
	Sources      *importer.Sources
	Checkpointer Checkpointer
	// Sender is nil if this worker's settings allow no mail, and then Unfit says why. It can still match.
	Sender *delivery.Sender
	Unfit  error
}

// OpenSlotInput names a slot and when it was started.
type OpenSlotInput struct {
	Name string
	// Date is missing for the day of Start in the configured zone.
	Date      *scout.Date `json:",omitempty"`
	Start     time.Time
	Confirmed bool
}

// OpenedSlot is a slot as a trigger finds it.
type OpenedSlot struct {
	Key     scout.SlotKey
	Planned bool
	Ended   bool
	Status  string
	Reason  string `json:",omitempty"`
	// Trial numbers the shadow trial under way. If it is not 0, no real slot was opened.
	Trial int64 `json:",omitempty"`
}

// OpenSlot creates the slot or finds it. It refuses to start one while no mail could be sent.
func (m *Mailing) OpenSlot(ctx context.Context, in OpenSlotInput) (OpenedSlot, error) {
	defer startHeartbeat(ctx).stop()
	key := scout.SlotKey{Date: scout.DateOf(in.Start, m.Slots.Calendar.Zone), Name: in.Name}
	if in.Date != nil {
		key.Date = *in.Date
	}
	trial, err := m.Slots.Store.Ledger.ShadowTrial(ctx)
	if err != nil || trial != 0 && scout.CheckSlotName(in.Name) == nil {
		return OpenedSlot{Key: key, Trial: trial}, err
	}
	if err := errors.Join(scout.CheckSlotName(in.Name), m.Unfit); err != nil {
		return OpenedSlot{}, finalIf(err, err)
	}
	slot, err := m.Slots.Open(ctx, key, in.Start)
	if err != nil {
		return OpenedSlot{}, finalIf(err, ledger.ErrSlotPruned)
	}
	if in.Confirmed {
		err = m.Slots.Store.Ledger.ConfirmSlot(ctx, key)
	}
	return OpenedSlot{
		Key: key, Planned: slot.Run != 0, Ended: slot.Ended(), Status: slot.Status(), Reason: slot.Reason.String(),
	}, err
}

// FindDayRun looks for the published run of a slot's date, and says how fresh a run the slot should wait for.
func (m *Mailing) FindDayRun(ctx context.Context, slot OpenedSlot) (delivery.DayRun, error) {
	defer startHeartbeat(ctx).stop()
	day, err := m.Slots.DayRun(ctx, slot.Trial, slot.Key)
	return day, finalIf(err, sqldb.ErrNotFound)
}

// AbandonSlotInput says why a slot got no plan.
type AbandonSlotInput struct {
	Slot   scout.SlotKey
	Reason string
}

// AbandonSlot gives up a slot that has no plan.
func (m *Mailing) AbandonSlot(ctx context.Context, in AbandonSlotInput) error {
	defer startHeartbeat(ctx).stop()
	return m.Slots.Store.Ledger.AbandonSlot(ctx, in.Slot, reason.Quote(in.Reason))
}

// PlanSlotInput names a slot and the run to plan it from.
type PlanSlotInput struct {
	Slot scout.SlotKey
	Run  scout.RunID
	// Unread reports that a configured source could not be pulled.
	Unread bool `json:",omitempty"`
}

// PlanSlot chooses each candidate's jobs and writes the ledger.
func (m *Mailing) PlanSlot(ctx context.Context, in PlanSlotInput) error {
	defer startHeartbeat(ctx).stop()
	stale, err := m.staleness(ctx, in.Unread)
	if err != nil {
		return err
	}
	return finalIf(m.Slots.Write(ctx, in.Slot, in.Run, stale), sqldb.ErrNotFound)
}

// staleness returns why the sources hold a slot, if they do.
func (m *Mailing) staleness(ctx context.Context, unread bool) (reason.Reason, error) {
	if !unread {
		return reason.Reason{}, nil
	}
	return m.Sources.Staleness(ctx)
}

// AdmitRedriveInput names a slot that has been redriven.
type AdmitRedriveInput struct {
	Slot scout.SlotKey
	// Unread reports that a configured source could not be pulled.
	Unread bool `json:",omitempty"`
}

// AdmitRedrive lets redriven mail go, or holds it if the sources are stale.
func (m *Mailing) AdmitRedrive(ctx context.Context, in AdmitRedriveInput) error {
	defer startHeartbeat(ctx).stop()
	stale, err := m.staleness(ctx, in.Unread)
	if err != nil {
		return err
	}
	return finalIf(m.Slots.Store.Ledger.AdmitRedrive(ctx, in.Slot, stale), sqldb.ErrNotFound)
}

// SurveySlotInput is what the workflow knows and the ledger does not.
type SurveySlotInput struct {
	Slot scout.SlotKey
	// Live names the senders that are running.
	Live []string `json:",omitempty"`
	// Delay is why the last sender got nothing through, if it did not.
	Delay reason.Encoded `json:",omitzero"`
}

// SurveySlot does the ledger's bookkeeping and says how the slot stands.
func (m *Mailing) SurveySlot(ctx context.Context, in SurveySlotInput) (delivery.Standing, error) {
	defer startHeartbeat(ctx).stop()
	// A survey comes before every sender, so the checkpoint covers a slot before its first mail goes.
	if err := m.Checkpointer.Checkpoint(ctx); err != nil {
		return delivery.Standing{}, err
	}
	standing, err := m.Slots.Survey(ctx, in.Slot, in.Live, in.Delay.Decode())
	return standing, finalIf(err, sqldb.ErrNotFound)
}

// SendMailInput names a slot, and the sender in the ledger.
type SendMailInput struct {
	Slot  scout.SlotKey
	Claim string
}

// SendMail sends the slot's due mail, beside any other worker that does the same.
func (m *Mailing) SendMail(ctx context.Context, in SendMailInput) (delivery.Report, error) {
	beat := startHeartbeat(ctx)
	defer beat.stop()
	if m.Unfit != nil {
		return delivery.Report{}, m.Unfit
	}
	// The task may have waited for a worker while MySQL was restored.
	if err := m.Checkpointer.Checkpoint(ctx); err != nil {
		return delivery.Report{}, err
	}
	return m.Sender.Send(ctx, delivery.Order{
		Slot: in.Slot, Claim: in.Claim, Stop: activity.GetWorkerStopChannel(ctx), Progress: beat.report,
	})
}

// CancelSlot ends a slot whose workflow was cancelled.
func (m *Mailing) CancelSlot(ctx context.Context, key scout.SlotKey) error {
	defer startHeartbeat(ctx).stop()
	if err := m.Slots.Store.Ledger.CancelSlot(ctx, key); !errors.Is(err, ledger.ErrSlotState) {
		return err
	}
	return nil
}

// FoldLedger adds what was mailed to the history that matching reads, so that the next match need not.
func (m *Mailing) FoldLedger(ctx context.Context) error {
	defer startHeartbeat(ctx).stop()
	return m.Slots.Store.Ledger.FoldLedger(ctx)
}
