package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
)

func (a *app) supportFrequencyCommand() *cobra.Command {
	var to string
	command := a.supportAction("frequency", "Set the most mail that someone wants", "--candidate c1 --to weekly",
		func(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject) error {
			frequency := scout.Frequency(to)
			if !frequency.Valid() {
				return usageError("--to takes every_slot, daily or weekly")
			}
			if err := db.Consent.SupportFrequency(ctx, by, who, frequency); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Their choice is now %s.\n", frequency)
			box, err := db.Consent.MailboxOf(ctx, who)
			if err == nil && box.Frequency() != box.Choice.Frequency {
				fmt.Fprintf(a.stdout, "A candidate's record says %s, which is stricter and holds.\n", box.Frequency())
			}
			return err
		})
	command.Flags().StringVar(&to, "to", "", "every_slot, daily or weekly")
	return command
}

func (a *app) supportPauseCommand() *cobra.Command {
	var days int
	command := a.supportAction("pause", "Stop someone's mail for a while", "--email taro@example.com --days 30",
		func(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject) error {
			until, valid := scout.PauseEnd(a.today(), days)
			if !valid {
				return usageError("--days takes a number from 1 to %d", scout.MaxPauseDays)
			}
			if err := db.Consent.SupportPause(ctx, by, who, until); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Paused. They get no mail before %s.\n", until)
			return nil
		})
	command.Flags().IntVar(&days, "days", 30, "how long the pause lasts")
	return command
}

func (a *app) supportResume(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject) error {
	if err := db.Consent.SupportPause(ctx, by, who, 0); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "Any pause is over.")
	return nil
}
