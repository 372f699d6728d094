package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/learning"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// learnt is what the learn command shows.
type learnt struct {
	*learning.Result
	// Against is the model that was in force.
	Against scout.ModelID `json:"against_model"`
	Adopted bool          `json:"adopted"`
	// Experiment names the one that kept a better model from being adopted.
	Experiment string `json:"held_back_by_experiment,omitempty"`
	inTrial    bool
}

func (a *app) learnCommand() *cobra.Command {
	var adopt, asJSON bool
	var by audit.Staff
	command := &cobra.Command{
		Use:   "learn",
		Short: "Fit the score to clicks, replies and applications, and offer the result if it is better",
		Long: fmt.Sprintf("Fits a model to the outcomes of the last %d days' mail, and judges it on the latest days.\n",
			learning.WindowDays) +
			"It is offered only if it beats the scoring in force by more than chance. The exit status is 0 either way.",
		Example: `  scoutmail learn
  scoutmail learn --adopt
  scoutmail learn use none`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			result, err := a.learn(cmd.Context(), db, by, adopt)
			return report(a, asJSON, result, err, a.printLearnt)
		},
	}
	command.Flags().BoolVar(&adopt, "adopt", false, "use a better model from the next run on")
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	declareStaff(command, &by)
	command.AddCommand(a.listModelsCommand(), a.showModelCommand(), a.useModelCommand())
	return command
}

func (a *app) learn(ctx context.Context, db *store.Store, by audit.Staff, adopt bool) (*learnt, error) {
	trial, err := db.Ledger.ShadowTrial(ctx)
	if err != nil {
		return nil, err
	}
	l := &learnt{inTrial: trial != 0}
	if l.Against, err = db.Models.InForce(ctx); err != nil {
		return nil, err
	}
	in, err := pastScouts(ctx, db, trial)
	if err != nil {
		return nil, err
	}
	in.Weights = a.settings.Match.Weights
	if in.InForce, err = db.Models.Model(ctx, l.Against); err != nil {
		return nil, err
	}
	if l.Result, err = learning.Learn(in); err != nil || l.Model == nil {
		return l, err
	}
	if err := db.Models.Add(ctx, l.Model, trial, l.Gain.Estimate); err != nil || !adopt {
		return l, err
	}
	if l.Experiment, err = scoringExperiment(ctx, db); err != nil || l.Experiment != "" {
		return l, err
	}
	l.Adopted = true
	return l, db.Models.Adopt(ctx, by, l.Model.ID, trial)
}

// scoringExperiment names the running experiment, if its arms are scored differently. Another model would change
// only its control arm.
func scoringExperiment(ctx context.Context, db *store.Store) (string, error) {
	e, err := db.Experiments.Running(ctx)
	if e == nil || e.Changes.Scoring == nil {
		return "", err
	}
	return e.Name, nil
}

// pastScouts returns none if no run has been published.
func pastScouts(ctx context.Context, db *store.Store, trial int64) (*learning.Input, error) {
	run, err := db.Runs.CurrentRun(ctx)
	if errors.Is(err, sqldb.ErrNotFound) {
		return &learning.Input{}, nil
	}
	if err != nil {
		return nil, err
	}
	return pipeline.New(db, nil).PastScouts(ctx, run, trial)
}

func (a *app) printLearnt(l *learnt) error {
	out := a.stdout
	if l.Verdict == learning.TooLittleData {
		fmt.Fprintf(out, "There is too little data to learn from. People who responded: %s to earlier days' mail, "+
			"and %s to later days'. Each needs %d.\n",
			commas(l.Fitted.People), commas(l.Judged.People), learning.LeastPeople)
		if l.Against != scout.NoModel {
			fmt.Fprintf(out, "Only days that model %s has not seen count as later ones.\n", l.Against)
		}
		return nil
	}
	fmt.Fprintf(out, "Fitted to the mail of %s to %s, to which %s people responded.\n",
		l.Fitted.From, l.Fitted.To, commas(l.Fitted.People))
	fmt.Fprintf(out, "Judged on the mail of %s to %s, to which %s people responded.\n",
		l.Judged.From, l.Judged.To, commas(l.Judged.People))
	fmt.Fprintf(out, "Gain over %s: %+.1f%% (%.0f%% interval: %+.1f%% to %+.1f%%).\n",
		scoringName(l.Against), 100*l.Gain.Estimate, 100*learning.Level, 100*l.Gain.Low, 100*l.Gain.High)
	if l.Verdict == learning.NoBetter {
		fmt.Fprintln(out, "That is not better by more than chance, so no model is offered.")
		return nil
	}
	id := l.Model.ID
	fmt.Fprintf(out, "Model %s is better. `scoutmail learn show %s` says what it has learnt.\n", id, id)
	if l.Adopted {
		a.printAdoption(id, l.Against, l.inTrial)
		return nil
	}
	if l.Experiment != "" {
		fmt.Fprintf(out, "It is not adopted, because experiment %s is comparing scores.\n", l.Experiment)
	}
	fmt.Fprintf(out, "To use it for all:  scoutmail learn use %s\n", id)
	fmt.Fprintf(out, "To try it on half:  scoutmail experiment start model-%s --share 50%% --set model=%s\n", id, id)
	return nil
}

func scoringName(id scout.ModelID) string {
	if id == scout.NoModel {
		return "the weights alone"
	}
	return "model " + id.String()
}

func (a *app) printAdoption(id, before scout.ModelID, inTrial bool) {
	until := ""
	if inTrial {
		until = ", until the shadow trial ends"
	}
	fmt.Fprintf(a.stdout, "From the next run, scores are by %s%s.\n", scoringName(id), until)
	if id != before {
		fmt.Fprintf(a.stdout, "To go back:  scoutmail learn use %s\n", before)
	}
}
