package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/starter"
)

func (a *app) scheduleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "schedule",
		Short:   "Manage the Temporal Schedules of the daily match, the slots and the prune",
		Example: "  scoutmail schedule apply\n  scoutmail schedule pause evening",
	}
	var (
		asJSON bool
		note   string
	)
	apply := a.scheduleAction("apply", "Make the schedules what match-at, slots, prune-at and time-zone say",
		"--slots morning=07:30,evening=18:00", a.applySchedules)
	list := a.scheduleAction("list", "Show the schedules and when each fires next", "--json",
		func(ctx context.Context, s *starter.Starter, _ []string) error {
			schedules, err := s.Schedules(ctx)
			return report(a, asJSON, schedules, err, a.printSchedules)
		})
	pause := a.scheduleAction("pause [NAME...]", "Stop schedules from firing: match, prune, a slot, or all",
		"evening --note 'relay maintenance'",
		func(ctx context.Context, s *starter.Starter, names []string) error {
			paused, err := s.PauseSchedules(ctx, names, note)
			a.printEach(paused, "paused")
			return err
		})
	resume := a.scheduleAction("resume [NAME...]", "Let paused schedules fire again", "evening",
		func(ctx context.Context, s *starter.Starter, names []string) error {
			resumed, err := s.ResumeSchedules(ctx, names)
			a.printEach(resumed, "resumed")
			return err
		})
	apply.Args, list.Args = cobra.NoArgs, cobra.NoArgs
	pause.ValidArgsFunction, resume.ValidArgsFunction = a.completeSchedule, a.completeSchedule
	list.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	pause.Flags().StringVar(&note, "note", "", "why, for the list to show")
	command.AddCommand(apply, list, pause, resume)
	return command
}

// scheduleAction returns a subcommand of schedule.
func (a *app) scheduleAction(
	use, short, example string, act func(context.Context, *starter.Starter, []string) error,
) *cobra.Command {
	name, _, _ := strings.Cut(use, " ")
	return &cobra.Command{
		Use: use, Short: short,
		Example: fmt.Sprintf("  scoutmail schedule %s\n  scoutmail schedule %[1]s %s", name, example),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A deploy applies its schedules while the earlier workers may still be running.
			a.overrides.PreferOwn = everySetting
			s, err := a.openScheduler(cmd.Context(), name)
			if err != nil {
				return err
			}
			err = act(cmd.Context(), s, args)
			if s.Store != nil && name != "list" {
				// If this fails, a worker makes the copy within a minute.
				_ = s.CopySchedules(cmd.Context())
			}
			return err
		},
	}
}

// openScheduler does without MySQL, unless the action is apply, so that schedules can be paused while MySQL is down.
func (a *app) openScheduler(ctx context.Context, action string) (*starter.Starter, error) {
	if _, err := a.openStore(ctx); err == nil || action == "apply" {
		return a.openStarter(ctx)
	}
	temporal, err := a.openTemporal(ctx)
	return &starter.Starter{Temporal: temporal, Settings: a.settings}, err
}

func (a *app) printEach(names []string, outcome string) {
	for _, name := range names {
		fmt.Fprintf(a.stdout, "%s: %s\n", name, outcome)
	}
}

func (a *app) applySchedules(ctx context.Context, s *starter.Starter, _ []string) error {
	changes, err := s.ApplySchedules(ctx)
	for _, change := range changes {
		if change.Paused {
			change.Outcome += ", and paused"
		}
		fmt.Fprintf(a.stdout, "%s: %s\n", change.Name, change.Outcome)
	}
	return err
}

func (a *app) printSchedules(schedules []starter.Schedule) error {
	if len(schedules) == 0 {
		fmt.Fprintln(a.stdout, "There are no schedules. `scoutmail schedule apply` makes them.")
		return nil
	}
	minute := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return t.Format("2006-01-02 15:04")
	}
	rows := [][]string{{"SCHEDULE", "AT", "ZONE", "LAST", "NEXT", "STATE"}}
	for _, schedule := range schedules {
		state := "active"
		if schedule.Paused {
			state = strings.TrimSuffix("paused: "+schedule.Note, ": ")
		}
		if schedule.Outdated {
			state += " (differs from the settings)"
		}
		rows = append(rows, []string{
			schedule.Name, schedule.At, schedule.Zone, minute(schedule.Last), minute(schedule.Next), state,
		})
	}
	return printTable(a.stdout, rows)
}
