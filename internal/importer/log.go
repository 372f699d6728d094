package importer

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
)

// logged runs an import under an entry in the log of imports.
func (s *session) logged(ctx context.Context) error {
	mode, err := s.db.Imports.Begin(ctx, string(s.kind), s.source.Name)
	if err != nil {
		return err
	}
	// The log ties revisions to an import only for its undo, and takes them to call for a new match.
	if s.kind.guarded() {
		s.mode = mode
	}
	err = s.run(ctx)
	ended := imports.Import{
		ID: mode.ImportID(), State: imports.Done, Doubts: strings.Join(s.doubts, "; "),
		Added: s.summary.Added, Updated: s.summary.Updated, Unchanged: s.summary.Unchanged, Retired: s.summary.Retired,
		Rejected: s.summary.Rejected, Withheld: s.summary.Withheld, Held: s.summary.Held,
	}
	if errors.Is(err, ErrMassChange) || errors.Is(err, ErrInUse) {
		ended.State = imports.Refused
	} else if err != nil {
		ended.State = imports.Failed
		s.problems.kept = append(s.problems.kept, imports.Problem{Cause: err.Error()})
	}
	return cmp.Or(err, s.db.Imports.End(ctx, ended), s.db.Imports.AddProblems(ctx, ended.ID, s.problems.kept))
}

// The log keeps few rows of each cause, so that a common one does not hide the others.
const (
	maxLoggedRows     = 200
	maxLoggedPerCause = 20
)

// problemSample chooses the rejected rows that the log keeps.
type problemSample struct {
	kept    []imports.Problem
	byCause map[string]int
}

func (s *problemSample) add(p imports.Problem) {
	if s.byCause == nil {
		s.byCause = map[string]int{}
	}
	if len(s.kept) < maxLoggedRows && s.byCause[p.Cause] < maxLoggedPerCause {
		s.kept = append(s.kept, p)
		s.byCause[p.Cause]++
	}
}

// problemOf describes a rejected row. It leaves out an id that may have come from the wrong cell, since that could be
// anyone's name, which `forget` would not find. For the same reason it gives an address only where there is no id.
func problemOf[R any](kind Kind, schema *schema[R], r *row[R]) imports.Problem {
	p := imports.Problem{Line: r.Line, Cause: r.fault.Error()}
	switch {
	case r.doubtful || r.Broken != nil:
	case kind == Jobs && len(r.ids) == 1:
		p.JobID = r.ids[0]
	case schema.about != nil:
		if p.Subject = schema.about(&r.values); p.CandidateID != "" {
			p.Subject = scout.Subject{CandidateID: p.CandidateID}
		}
	}
	return p
}
