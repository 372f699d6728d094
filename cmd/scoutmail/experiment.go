package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/config"
	"scoutmail/internal/digest"
	"scoutmail/internal/experiment"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
)

func (a *app) experimentCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "experiment",
		Short: "Try other settings on a share of addresses, and compare the results",
		Long: "An experiment divides all addresses into the arms control and treatment. Every rule and quota binds\n" +
			"both. One experiment runs at a time.",
		Example: `  scoutmail experiment start five-jobs --share 50% --set jobs_per_mail=5
  scoutmail experiment report five-jobs
  scoutmail experiment stop five-jobs`,
	}
	command.AddCommand(
		a.experimentStartCommand(), a.experimentReportCommand(), a.experimentStopCommand(), a.experimentListCommand())
	return command
}

// experimentFlags are those of `experiment start`.
type experimentFlags struct {
	share, measure string
	set            []string
	holdOut        bool
}

func (a *app) experimentStartCommand() *cobra.Command {
	var (
		flags experimentFlags
		by    audit.Staff
	)
	command := &cobra.Command{
		Use:   "start NAME",
		Short: "Start an experiment, from the next slot that is planned",
		Long: "--set takes any weight_* setting, min_fit, pacing, jobs_per_mail, templates and model.\n" +
			"With neither --set nor --hold-out the arms are alike, and differ only by chance.",
		Example: `  scoutmail experiment start more-pay --share 50% --set weight_salary=60 --set min_fit=75
  scoutmail experiment start no-mail --share 5% --hold-out`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.startExperiment(cmd.Context(), by, args[0], flags)
		},
	}
	command.Flags().StringVar(&flags.share, "share", "50%", "the treatment's share of addresses")
	command.Flags().StringArrayVar(&flags.set, "set", nil, "a setting of the treatment, as KEY=VALUE; may be repeated")
	command.Flags().BoolVar(&flags.holdOut, "hold-out", false, "send the treatment no mail at all")
	command.Flags().StringVar(&flags.measure, "measure", "applications",
		"what decides the experiment: applications, replies or clicks")
	command.MarkFlagsMutuallyExclusive("set", "hold-out")
	declareStaff(command, &by)
	return command
}

func (a *app) startExperiment(ctx context.Context, by audit.Staff, name string, flags experimentFlags) (err error) {
	e := scout.Experiment{Split: scout.Split{Name: name}, Settings: flags.set}
	if e.Share, err = scout.ParseShare(flags.share); err != nil {
		return usageError("--share: %v", err)
	}
	if e.Measure, err = experiment.ParseMeasure(flags.measure); err != nil {
		return usageError("--measure: %v", err)
	}
	if err := e.Check(); err != nil {
		return usageError("%v", err)
	}
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	scoring, err := a.scoringInForce(ctx, db)
	if err != nil {
		return err
	}
	if e.Changes, err = config.ParseChanges(flags.set, scoring, digest.ReadTemplates); err != nil {
		return usageError("--set: %v", err)
	}
	if tried := e.Changes.Scoring; tried != nil {
		if _, err := db.Models.Model(ctx, tried.Model); err != nil {
			return err
		}
	}
	if flags.holdOut {
		e.Changes.HoldOut, e.Settings = true, []string{"hold_out"}
	}
	if err := db.Experiments.Start(ctx, by, e); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, experimentLine(experiment.Summarise(&e)))
	fmt.Fprintln(a.stdout, "It applies from the next slot that is planned.")
	return nil
}

// scoringInForce returns how a run would score everyone now, outside any experiment.
func (a *app) scoringInForce(ctx context.Context, db *store.Store) (scout.Scoring, error) {
	model, err := db.Models.InForce(ctx)
	return scout.Scoring{Weights: a.settings.Match.Weights, Model: model}, err
}

func (a *app) experimentStopCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "stop NAME",
		Short:   "Stop an experiment; its report stays",
		Example: "  scoutmail experiment stop five-jobs",
		Args:    cobra.ExactArgs(1),
	}
	return a.changeCommand(command, func(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
		if err := db.Experiments.Stop(ctx, by, args[0]); err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "Experiment %s is stopped. A slot that is already planned keeps its arms.\n", args[0])
		return nil
	})
}
