package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/pipeline"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export",
		Short:   "Write results as CSV to standard output",
		Example: "  scoutmail export shortlists > shortlists.csv\n  scoutmail export matches --job j1",
	}
	command.AddCommand(
		a.runExport("audiences", "How many candidates are eligible for each job", exportAudiences),
		a.runExport("shortlists", "Each candidate's best jobs", exportShortlists),
		a.exportMatchesCommand(),
		a.exportDeliveriesCommand(),
		a.exportResultsCommand(),
		a.exportCandidateCommand(),
		a.exportQuotasCommand(),
		a.storeExport("cohort", "The candidates who are ours to mail, for another batch to skip", exportCohort),
		a.storeExport("unmatched-blocks", "Blocks that cover no known company", exportUnmatchedBlocks),
		a.storeExport("shadow", "What the shadow trial's slots would have sent", exportShadow),
	)
	command.AddCommand(a.optOutExports()...)
	return command
}

// export returns a subcommand of export.
func (a *app) export(name, short string, write func(context.Context, *sheet) error) *cobra.Command {
	out := a.newSheet()
	command := &cobra.Command{
		Use: name, Short: short, Example: "  scoutmail export " + name + " > " + name + ".csv", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := write(cmd.Context(), out); err != nil {
				return err
			}
			return out.flush()
		},
	}
	command.Flags().BoolVar(&out.raw, "raw", false,
		"put no ' before a cell that a spreadsheet would take for a formula")
	return command
}

// storeExport returns a subcommand of export that needs no run.
func (a *app) storeExport(name, short string, write func(context.Context, *store.Store, *sheet) error) *cobra.Command {
	return a.export(name, short, func(ctx context.Context, out *sheet) error {
		db, err := a.openStore(ctx)
		if err != nil {
			return err
		}
		return write(ctx, db, out)
	})
}

// runExport returns a subcommand of export that reads the latest published run.
func (a *app) runExport(
	name, short string, write func(context.Context, *store.Store, *scout.Run, *sheet) error,
) *cobra.Command {
	return a.export(name, short, func(ctx context.Context, out *sheet) error {
		db, run, err := a.openRun(ctx)
		if err != nil {
			return err
		}
		return write(ctx, db, run, out)
	})
}

func exportAudiences(ctx context.Context, db *store.Store, run *scout.Run, out *sheet) error {
	sizes, err := db.Runs.AudienceSizes(ctx, run)
	if err != nil {
		return err
	}
	if err := out.row("job_id", "matched"); err != nil {
		return err
	}
	for _, size := range sizes {
		if err := out.row(size.JobID, strconv.Itoa(size.Matched)); err != nil {
			return err
		}
	}
	return nil
}

func exportShortlists(ctx context.Context, db *store.Store, run *scout.Run, out *sheet) error {
	if err := out.row("candidate_id", "rank", "job_id", "score"); err != nil {
		return err
	}
	return pipeline.New(db, nil).EachShortlisted(ctx, run, func(e pipeline.Entry) error {
		return out.row(e.CandidateID, strconv.Itoa(e.Rank), e.JobID, e.Score.String())
	})
}

func (a *app) exportMatchesCommand() *cobra.Command {
	var jobID string
	write := func(ctx context.Context, db *store.Store, run *scout.Run, out *sheet) error {
		if err := out.row("job_id", "candidate_id", "score"); err != nil {
			return err
		}
		return pipeline.New(db, nil).EachMatch(ctx, run, jobID, func(e pipeline.Entry) error {
			return out.row(e.JobID, e.CandidateID, e.Score.String())
		})
	}
	command := a.runExport("matches", "Whole audiences, best first", write)
	command.Flags().StringVar(&jobID, "job", "", "only this job's audience")
	return command
}

func (a *app) exportCandidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "candidate ID",
		Short:   "All that is held on one candidate, with their consent record, as JSON",
		Example: "  scoutmail export candidate c7 > c7.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			data, err := db.Retention.PersonalData(cmd.Context(), strings.TrimSpace(args[0]))
			if err != nil {
				return err
			}
			return writeJSON(a.stdout, data)
		},
	}
}

func exportUnmatchedBlocks(ctx context.Context, db *store.Store, out *sheet) error {
	blocks, err := db.Companies.UnmatchedBlocks(ctx)
	if err == nil {
		err = out.row("candidate_id", "company")
	}
	for i := 0; err == nil && i < len(blocks); i++ {
		err = out.row(blocks[i].CandidateID, blocks[i].Company)
	}
	return err
}
