// Package importer turns files and queries into stored records. A bad row is reported and costs only itself.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"scoutmail/internal/importer/masschange"
	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/catalogues"
	"scoutmail/internal/store/feed"
	"scoutmail/internal/store/imports"
)

// Kind is what an input holds.
type Kind string

// The kinds of input.
const (
	Jobs       Kind = "jobs"
	Candidates Kind = "candidates"
	OptOuts    Kind = "optouts"
	Exclusions Kind = "exclusions"
	History    Kind = "history"
	Companies  Kind = "companies"
	Outcomes   Kind = "outcomes"
	Fields     Kind = catalogues.FieldsKind
	Labels     Kind = catalogues.LabelsKind
)

// Kinds lists every kind.
var Kinds = []Kind{Jobs, Candidates, OptOuts, Exclusions, History, Companies, Outcomes, Fields, Labels}

// ErrRefused reports that an input was loaded but not trusted to be complete, so nothing was retired.
var ErrRefused = errors.New("nothing was retired")

// Source is where rows come from.
type Source struct {
	// Name stands for the source in messages.
	Name string
	open func(context.Context, table.Options, *time.Location) (table.Reader, error)
}

// Stream reads a file in any of the formats.
func Stream(name string, file io.Reader) Source {
	return Source{name, func(_ context.Context, options table.Options, _ *time.Location) (table.Reader, error) {
		return table.Open(file, options)
	}}
}

// Query reads the result of a query on a MySQL server.
func Query(name, dsn, query string) Source {
	return Source{name, func(ctx context.Context, _ table.Options, zone *time.Location) (table.Reader, error) {
		feed, err := feed.Open(ctx, dsn, query, zone)
		if err != nil {
			return nil, err
		}
		return table.FromResult(feed), nil
	}}
}

// Options say how to import. Only Zone is required.
type Options struct {
	// Zone is that of times written without one.
	Zone *time.Location
	// Currency is the one that pay must be in.
	Currency scout.Currency
	Encoding string
	Sheet    string
	Escapes  string
	// Map gives the field of each column whose name does not tell, or Ignore.
	Map map[string]string

	DryRun bool
	// Replace takes the input as complete, and retires the jobs, candidates, fields or labels that it lacks.
	Replace bool
	// Force accepts an input that looks cut short or broken, and By says who does, for the audit log.
	Force bool
	By    audit.Staff

	// Rejects receives the rejected rows, in a form that can be fixed and imported.
	Rejects io.Writer
	// Report is called for each problem, and Progress after each batch, on the goroutine that called Run.
	Report   func(Problem)
	Progress func(Summary)
}

// Ignore, in Options.Map, leaves a column out.
const Ignore = "-"

// Problem is what is wrong with a row. It repeats no name, address or resume.
type Problem struct {
	Source string
	Line   int
	// Cause starts with the field, where the fault lies in one.
	Cause error
	// Rejected is false for a row that is only skipped: a copy, or one about someone who was forgotten.
	Rejected bool
}

func (p Problem) String() string { return fmt.Sprintf("%s:%d: %v", p.Source, p.Line, p.Cause) }

// Summary counts what an import did, or in a dry run would do.
type Summary struct {
	// Rows is the sum of the next seven, once the import is done.
	Rows      int `json:"rows"`
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	// Repeated rows are exact copies of an earlier row with their id.
	Repeated int `json:"repeated"`
	Rejected int `json:"rejected"`
	// Forgotten rows are skipped, being about someone who was forgotten.
	Forgotten int `json:"forgotten"`
	// Withheld rows would have widened who is mailed, in an input that was refused.
	Withheld int `json:"withheld"`

	Retired int `json:"retired"`
	// Held counts the people who get no mail because their row was rejected.
	Held int `json:"held"`
	// Unidentified counts the rejected rows of jobs or candidates whose id could not be read.
	Unidentified int `json:"unidentified"`
	// UnmatchedBlocks counts the blocks that cover no company that is known yet.
	UnmatchedBlocks int `json:"unmatched_blocks"`
	// Columns says which field each column became.
	Columns []ColumnReading `json:"columns,omitempty"`
	// UnmatchedOutcomes counts the stored outcomes, of the days that the input covers, that belong to no sent mail.
	UnmatchedOutcomes int `json:"unmatched_outcomes,omitempty"`
	// Unused names the columns that were left out.
	Unused []string `json:"unused,omitempty"`
	// MassChanges are what made the input look broken.
	MassChanges []masschange.Finding `json:"mass_changes,omitempty"`
	// Warnings are about stored records, such as what a change of fields or labels has done to their rules.
	Warnings []string `json:"warnings,omitempty"`
}

// withhold takes rows that were not applied after all out of the counts of those that were.
func (s *Summary) withhold(added, updated int) {
	s.Added -= added
	s.Updated -= updated
	s.Withheld += added + updated
}

// guarded reports whether imports of the kind replace values, and so are checked for mass changes and can be undone.
func (k Kind) guarded() bool { return slices.Contains(imports.UndoableKinds, string(k)) }

// replaceable reports whether an input of the kind can be taken as complete.
func (k Kind) replaceable() bool { return k == Jobs || k == Candidates || k == Fields || k == Labels }

// Check reports a kind that is unknown, or options that do not suit it.
func (o Options) Check(kind Kind) error {
	switch {
	case !slices.Contains(Kinds, kind):
		return fmt.Errorf("cannot import %q; the kinds are %v", kind, Kinds)
	case o.Replace && !kind.replaceable():
		return fmt.Errorf("--replace is for jobs, candidates, fields and labels; an import never removes %s", kind)
	case o.Force && !kind.guarded():
		return errors.New("--force is for jobs, candidates, companies, fields and labels")
	}
	return nil
}

// Run imports a source. Rejected rows are no error. After an error the summary tells what had been
// done, and running again is safe.
func Run(ctx context.Context, db *store.Store, kind Kind, source Source, options Options) (Summary, error) {
	if err := options.Check(kind); err != nil {
		return Summary{}, err
	}
	s := &session{db: db, kind: kind, mode: imports.Write, source: source, Options: options}
	run := s.logged
	if options.DryRun {
		s.mode, run = imports.DryRun, s.run
	}
	err := run(ctx)
	if err != nil {
		err = fmt.Errorf("%s: %w", source.Name, err)
	}
	return s.summary, err
}

var importers = map[Kind]func(context.Context, *session) error{
	Jobs:       warningOfTwins(importJobs),
	Candidates: importCandidates,
	OptOuts:    importOptOuts,
	Exclusions: importExclusions,
	History:    importHistory,
	Outcomes:   importOutcomes,
	Companies:  warningOfTwins(importCompanies),
	Fields:     importFields,
	Labels:     importLabels,
}

func (s *session) run(ctx context.Context) (err error) {
	if s.catalogue, err = s.db.Catalogues.Current(ctx); err != nil {
		return err
	}
	if err := importers[s.kind](ctx, s); err != nil {
		return err
	}
	return s.endHolds(ctx, s.kind)
}
