package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"scoutmail/internal/importer"
	"scoutmail/starter"
)

// problemsShown keeps a wholly wrong file from flooding the terminal.
const problemsShown = 1000

type importFlags struct {
	importer.Options
	rejects, dsn, query string
	json                bool
}

func (a *app) importCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import KIND FILE",
		Short: "Add or update jobs, candidates or another kind of record",
		Long: `Add or update jobs, candidates, optouts, exclusions, history, outcomes, companies, fields or labels.

FILE is CSV, JSON Lines, a JSON array or .xlsx, gzipped or not; - is standard input. A column that
is absent keeps the stored value, and an empty one clears it. Bad rows are reported and the rest
load, with exit status 3.`,
		Example: `  scoutmail import jobs jobs.csv
  scoutmail import candidates members.csv --encoding shift_jis --map 会員No=id --rejects fix.csv
  scoutmail import jobs --replace --from-mysql 'reader:secret@tcp(db:3306)/site' --query 'SELECT * FROM open_jobs'`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completeImport,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.checkArguments(args); err != nil {
				return exitError{exitUsage, err}
			}
			return a.runImport(cmd.Context(), importer.Kind(args[0]), args[1:], &f)
		},
	}
	declareColumns(cmd, &f.Options)
	flags := cmd.Flags()
	flags.StringVar(&f.dsn, "from-mysql", "", "read from the MySQL server at this `DSN`, not from a file")
	flags.StringVar(&f.query, "query", "", "the `SELECT` to run there")
	flags.BoolVar(&f.DryRun, "dry-run", false, "report what would change, and change nothing")
	flags.BoolVar(&f.Replace, "replace", false,
		"take the input as complete, and retire the jobs, candidates, fields or labels that it lacks")
	flags.BoolVar(&f.Force, "force", false, "accept an input that looks broken, or with --replace cut short")
	declareStaff(cmd, &f.By)
	flags.StringVar(&f.rejects, "rejects", "", "write rejected rows to this `FILE`, to fix and import")
	flags.BoolVar(&f.json, "json", false, "print the summary as JSON")
	cmd.AddCommand(a.importListCommand(), a.importUndoCommand())
	return cmd
}

func (f *importFlags) checkArguments(args []string) error {
	switch {
	case (f.dsn == "") != (f.query == ""):
		return errors.New("--from-mysql and --query go together")
	case f.dsn != "" && len(args) != 1:
		return errors.New("with --from-mysql, import takes a kind and no file")
	case f.dsn == "" && len(args) != 2:
		return fmt.Errorf("import takes a kind, one of %v, and a file", importer.Kinds)
	}
	return f.Check(importer.Kind(args[0]))
}

func (a *app) runImport(ctx context.Context, kind importer.Kind, paths []string, f *importFlags) (err error) {
	source, input := importer.Query("query", f.dsn, f.query), io.Reader(nil)
	if f.dsn == "" {
		var name string
		if name, input, err = a.openInput(paths[0]); err != nil {
			return err
		}
		source = importer.Stream(name, input)
	}
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	if f.rejects != "" {
		rejects, createErr := createRejects(f.rejects, input)
		if createErr != nil {
			return createErr
		}
		defer func() { err = cmp.Or(rejects.Close(), err) }()
		f.Rejects = rejects
	}
	f.Zone, f.Currency = a.settings.Zone, a.settings.Currency
	summary, err := a.followImport(kind, f, func(options importer.Options) (importer.Summary, error) {
		return importer.Run(ctx, db, kind, source, options)
	})
	if err == nil && summary.Rejected > 0 {
		err = fmt.Errorf("rejected %s of %s rows", commas(summary.Rejected), commas(summary.Rows))
		return exitError{exitRejected, err}
	}
	return err
}

// followImport runs an import, and shows its progress, its problems and its summary.
func (a *app) followImport(
	kind importer.Kind, f *importFlags, run func(importer.Options) (importer.Summary, error),
) (importer.Summary, error) {
	meter, problems, options := a.newMeter(), 0, f.Options
	options.Progress = func(s importer.Summary) {
		if s.Rows > 0 {
			meter.show(starter.Progress{Stage: "Rows read", Done: s.Rows})
		}
	}
	options.Report = func(p importer.Problem) {
		if problems++; problems <= problemsShown {
			meter.clear()
			fmt.Fprintln(a.stderr, p)
		}
	}
	summary, err := run(options)
	meter.clear()
	if problems > problemsShown {
		fmt.Fprintf(a.stderr, "%s more problems are not shown; `import --rejects FILE` keeps every rejected row.\n",
			commas(problems-problemsShown))
	}
	if err == nil || summary.Rows > 0 {
		err = cmp.Or(err, a.printImport(kind, summary, f))
	}
	return summary, err
}

// createRejects opens a file that only its owner can read, since the rows are personal data.
func createRejects(path string, input io.Reader) (*os.File, error) {
	if existing, err := os.Stat(path); err == nil && existing.Mode().IsRegular() {
		if file, isFile := input.(*os.File); isFile {
			if read, err := file.Stat(); err == nil && os.SameFile(read, existing) {
				return nil, usageError("--rejects would overwrite the file being imported; give another name")
			}
		}
		if err := os.Chmod(path, 0o600); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// printColumns shows which field each column became.
func printColumns(out io.Writer, columns []importer.ColumnReading) error {
	if len(columns) == 0 {
		return nil
	}
	rows := [][]string{{"COLUMN", "FIELD", "FILLED", "NOT RECOGNISED"}}
	for _, c := range columns {
		unrecognised := commas(c.Unrecognised)
		if c.Unrecognised > 0 {
			unrecognised += fmt.Sprintf(" (first in line %d)", c.FirstLine)
		}
		rows = append(rows, []string{c.Column, c.Field, commas(c.Filled), unrecognised})
	}
	return printTable(out, rows)
}

func (a *app) printImport(kind importer.Kind, s importer.Summary, f *importFlags) error {
	if !f.json {
		if err := printColumns(a.stderr, s.Columns); err != nil {
			return err
		}
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(a.stderr, "Warning: %s.\n", warning)
	}
	if len(s.Unused) > 0 {
		fmt.Fprintf(a.stderr, "Unused columns: %q\n", s.Unused)
	}
	if s.Held > 0 && !f.DryRun {
		fmt.Fprintf(a.stderr, "People who get no mail until their rows are corrected: %s. "+
			"See `scoutmail holds list`.\n", commas(s.Held))
	}
	if s.UnmatchedBlocks > 0 {
		fmt.Fprintf(a.stderr, "Blocks that match no known company: %s. See `scoutmail export unmatched-blocks`.\n",
			commas(s.UnmatchedBlocks))
	}
	a.noteUnmatched(s.UnmatchedOutcomes)
	if s.Unidentified > 0 && kind == importer.Candidates {
		fmt.Fprintf(a.stderr, "Rejected rows with no readable id, any of which may carry a block: %s\n",
			commas(s.Unidentified))
	}
	if f.Force {
		for _, change := range s.MassChanges {
			fmt.Fprintf(a.stderr, "Accepted by --force: %s.\n", change)
		}
	}
	if f.json {
		return writeJSON(a.stdout, s)
	}
	line := fmt.Sprintf("%s: %s added, %s updated, %s unchanged, %s rejected",
		kind, commas(s.Added), commas(s.Updated), commas(s.Unchanged), commas(s.Rejected))
	if s.Repeated > 0 {
		line += fmt.Sprintf(", %s duplicates skipped", commas(s.Repeated))
	}
	if s.Forgotten > 0 {
		line += fmt.Sprintf(", %s skipped as forgotten", commas(s.Forgotten))
	}
	if s.Withheld > 0 {
		line += fmt.Sprintf(", %s withheld", commas(s.Withheld))
	}
	if f.Replace {
		line += fmt.Sprintf(", %s retired", commas(s.Retired))
	}
	if f.DryRun {
		line += " (dry run: nothing was changed)"
	}
	_, err := fmt.Fprintln(a.stdout, line)
	return err
}
