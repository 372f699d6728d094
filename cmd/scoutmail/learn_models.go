package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/config"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/models"
)

func (a *app) listModelsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "list", Short: "List the models that were offered", Example: "  scoutmail learn list", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			entries, err := db.Models.List(cmd.Context())
			return report(a, asJSON, append([]models.Entry{}, entries...), err, a.printModels)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (a *app) printModels(entries []models.Entry) error {
	if len(entries) == 0 {
		fmt.Fprintln(a.stdout, "No model has been offered yet.")
		return nil
	}
	rows := [][]string{{"MODEL", "LEARNT", "GAIN"}}
	for _, e := range entries {
		row := []string{
			e.ID.String(), e.LearntAt.In(a.settings.Zone).Format(time.DateOnly) + trialMark(e.InTrial),
			fmt.Sprintf("%+.1f%%", 100*e.Gain),
		}
		if e.InForce {
			row = append(row, "in force")
		}
		rows = append(rows, row)
	}
	return printTable(a.stdout, rows)
}

// modelCommand makes a command whose one argument names a model.
func (a *app) modelCommand(
	command *cobra.Command, run func(context.Context, *store.Store, scout.ModelID) error,
) *cobra.Command {
	command.Args = cobra.ExactArgs(1)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		id, err := scout.ParseModelID(args[0])
		if err != nil {
			return usageError("%v", err)
		}
		db, err := a.openStore(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd.Context(), db, id)
	}
	return command
}

func (a *app) useModelCommand() *cobra.Command {
	var by audit.Staff
	command := &cobra.Command{
		Use:     "use MODEL",
		Short:   "Score everyone by a model from the next run on, or by the weights alone with `none`",
		Example: "  scoutmail learn use 3\n  scoutmail learn use none",
	}
	declareStaff(command, &by)
	return a.modelCommand(command, func(ctx context.Context, db *store.Store, id scout.ModelID) error {
		trial, err := db.Ledger.ShadowTrial(ctx)
		if err != nil {
			return err
		}
		before, err := db.Models.InForce(ctx)
		if err != nil {
			return err
		}
		if id == before {
			return scout.ErrUnchanged
		}
		if err := db.Models.Adopt(ctx, by, id, trial); err != nil {
			return err
		}
		a.printAdoption(id, before, trial != 0)
		running, err := scoringExperiment(ctx, db)
		if running != "" {
			fmt.Fprintf(a.stderr, "Warning: experiment %s is running, and its treatment keeps its scoring.\n", running)
		}
		return err
	})
}

func (a *app) showModelCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "show MODEL", Short: "Show what a model has learnt", Example: "  scoutmail learn show 3",
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write the whole model as JSON")
	return a.modelCommand(command, func(ctx context.Context, db *store.Store, id scout.ModelID) error {
		if id == scout.NoModel {
			return usageError("give the number of a model; `scoutmail learn list` has them")
		}
		model, err := db.Models.Model(ctx, id)
		return report(a, asJSON, model, err, a.printModel)
	})
}

// shownLabels is how many of a field's labels, or of the employers, a model's table has.
const shownLabels = 6

func (a *app) printModel(m *scout.Model) error {
	rows := [][]string{{"PART", "WHAT", "RESPONSES"}}
	add := func(part, what string, effect float64) {
		rows = append(rows, []string{part, oneLine(what), fmt.Sprintf("%+.0f%%", 100*math.Expm1(effect))})
	}
	addLabels := func(part, prefix string, effects map[string]float64) {
		labels := slices.Sorted(maps.Keys(effects))
		slices.SortStableFunc(labels, func(x, y string) int { return cmp.Compare(effects[y], effects[x]) })
		if len(labels) > shownLabels {
			labels = slices.Delete(labels, shownLabels/2, len(labels)-shownLabels/2)
		}
		for _, label := range labels {
			add(part, prefix+label, effects[label])
		}
	}
	addSteps := func(part, format string, steps scout.EffectSteps) {
		for _, step := range steps {
			add(part, fmt.Sprintf(format, step.From), steps.At(scout.Some(step.From)))
		}
	}
	for _, w := range config.NamedWeights(m.PartEffects(a.settings.Match.Weights)) {
		add(w.Part, "all of it, against none", w.Value)
	}
	addLabels("employer", "", m.Employers)
	for _, field := range m.Fields {
		addLabels("traits", field.Field+": ", field.Labels)
		addSteps("traits", field.Field+": from %g", field.Steps)
	}
	addSteps("seniority", "years beyond those asked: from %g", m.Seniority)
	fmt.Fprintf(a.stdout, "Model %s, from mail up to %s. Of long lists, only the ends are shown.\n\n", m.ID, m.Through)
	return printTable(a.stdout, rows)
}
