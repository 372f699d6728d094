package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
	"scoutmail/starter"
)

// slotFlags name a slot on the command line.
type slotFlags struct {
	name, date string
}

func (f *slotFlags) declare(command *cobra.Command) {
	command.Flags().StringVar(&f.name, "slot", "", "the slot's name, such as morning")
	command.Flags().StringVar(&f.date, "date", "",
		"the slot's date (default: that of an unfinished slot of the name, or else today)")
	_ = command.MarkFlagRequired("slot")
}

// openSlot connects, and works out which slot is meant. Its name must be in the settings, unless it exists.
func (a *app) openSlot(
	ctx context.Context, f slotFlags, open func(context.Context) (*starter.Starter, error),
) (s *starter.Starter, key scout.SlotKey, err error) {
	if key.Name = f.name; f.date != "" {
		if key.Date, err = scout.ParseDate(f.date); err != nil {
			return nil, key, usageError("--date: %v", err)
		}
	}
	if s, err = open(ctx); err == nil && f.date == "" {
		key, err = s.SlotToJoin(ctx, f.name)
	}
	if err != nil {
		return nil, key, err
	}
	names := a.slotNames()
	if slices.Contains(names, f.name) {
		return s, key, nil
	}
	if _, err = s.Store.Ledger.Slot(ctx, key); errors.Is(err, sqldb.ErrNotFound) {
		err = usageError("there is no slot named %q; SCOUTMAIL_SLOTS has %s", f.name, strings.Join(names, ", "))
	}
	return s, key, err
}

func (a *app) slotNames() (names []string) {
	for _, slot := range a.settings.Mail.Slots {
		names = append(names, slot.Name)
	}
	return names
}

func slotArguments(key scout.SlotKey) string {
	return fmt.Sprintf("--slot %s --date %s", key.Name, key.Date)
}
