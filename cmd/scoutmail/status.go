package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/forecast"
	"scoutmail/internal/health"
	"scoutmail/internal/reason"
	"scoutmail/internal/reputation"
	"scoutmail/internal/store"
)

// status is what the status command shows, newest first.
type status struct {
	Problems   health.Diagnosis   `json:"problems"`
	Runs       []runStatus        `json:"runs"`
	Slots      []slotStatus       `json:"slots"`
	Rollout    rolloutStatus      `json:"rollout"`
	Held       holdList           `json:"held"`
	Reputation reputation.Summary `json:"reputation"`
}

func (a *app) statusCommand() *cobra.Command {
	var (
		asJSON bool
		limit  uint32
	)
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show runs and slots, with progress and counts",
		Example: "  scoutmail status\n  scoutmail status --json --limit 1",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.showStatus(cmd.Context(), asJSON, int(limit))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	command.Flags().Uint32Var(&limit, "limit", 10, "how many runs and slots to show")
	return command
}

func (a *app) showStatus(ctx context.Context, asJSON bool, limit int) error {
	diagnosis, err := a.diagnose(ctx)
	if err != nil {
		return err
	}
	if !asJSON {
		a.printDiagnosis(diagnosis)
	}
	// A frozen MySQL would keep the next step waiting for minutes.
	if diagnosis.Has(reason.MySQLDown) {
		return a.unreachable(fmt.Errorf("reaching MySQL: %s", diagnosis[0].Detail))
	}
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	s, err := a.readStatus(ctx, db, limit)
	if s.Problems = diagnosis; len(s.Runs) > 0 && diagnosis.StopsMatch() {
		s.Runs[0].Report = s.Runs[0].Stalled()
	}
	return report(a, asJSON, s, err, a.printStatus)
}

func (a *app) readStatus(ctx context.Context, db *store.Store, limit int) (s status, err error) {
	if s.Runs, err = a.runStatuses(ctx, db, limit); err != nil {
		return s, err
	}
	if s.Slots, err = slotStatuses(ctx, db, limit); err != nil {
		return s, err
	}
	if s.Held, err = readHolds(ctx, db, limit); err != nil {
		return s, err
	}
	if s.Reputation, err = a.reputation(db).Summary(ctx, a.today()); err != nil {
		return s, err
	}
	s.Rollout, err = loadRolloutStatus(ctx, db, a.today(), limit)
	return s, err
}

func (a *app) printStatus(s status) error {
	if lines := s.Rollout.lines(); len(lines) > 0 {
		fmt.Fprint(a.stdout, strings.Join(lines, "\n"), "\n\n")
	}
	a.printReputation(s.Reputation)
	if err := a.printRuns(s.Runs); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout)
	if err := a.printSlots(s.Slots); err != nil || s.Held.Total == 0 {
		return err
	}
	fmt.Fprintln(a.stdout)
	return a.printHolds(s.Held)
}

func (a *app) forecasts(db *store.Store) forecast.Reader {
	return forecast.Reader{Store: db, Slots: a.settings.Mail.Slots, Calendar: a.settings.Calendar()}
}
