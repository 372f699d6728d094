package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/importer/masschange"
)

// ErrMassChange reports an input that would widen who may be mailed by more than churn explains.
var ErrMassChange = errors.New("the input looks broken, so no row that would widen who is mailed was applied")

// guard is what the search for mass changes needs to know of one kind of record.
type guard[R any] struct {
	tally *masschange.Tally[R]
	// each visits the current records.
	each func(context.Context, func(*R)) error
	// trusted returns, by id, the latest versions that no refused import wrote.
	trusted func(context.Context, []string) (map[string]*R, error)
	// narrow applies the part of a refused row that limits mail.
	narrow func(stored, wanted *R)

	// The rest are nil for jobs.
	noteMove     func(stored, wanted *R)
	judgeMoves   func(context.Context) ([]masschange.Finding, error)
	refusedToAdd func(context.Context, []*row[R]) error
}

func guardCandidates(ctx context.Context, s *session, live int) (*guard[candidate], error) {
	unsubscribes, err := s.db.Records.LatestUnsubscribes(ctx)
	checks := masschange.Candidates(s.catalogue, func(c *candidate) time.Time { return unsubscribes[c.ID] })
	moves := new(masschange.Moves)
	return &guard[candidate]{
		tally:    masschange.NewTally(checks),
		each:     s.db.Records.EachCandidate,
		trusted:  s.db.Records.TrustedCandidates,
		narrow:   func(stored, wanted *candidate) { masschange.NarrowCandidate(s.catalogue, stored, wanted) },
		noteMove: moves.Add,
		judgeMoves: func(ctx context.Context) ([]masschange.Finding, error) {
			inUse, err := s.db.Records.AddressesInUse(ctx, moves.Destinations())
			return moves.Findings(inUse, live), err
		},
		refusedToAdd: s.holdSharers,
	}, err
}

func guardJobs(_ context.Context, s *session, _ int) (*guard[job], error) {
	return &guard[job]{
		tally:   masschange.NewTally(masschange.Jobs(s.catalogue, time.Now())),
		each:    s.db.Records.EachJob,
		trusted: s.db.Records.TrustedJobs,
		narrow:  func(stored, wanted *job) { masschange.NarrowJob(s.catalogue, stored, wanted) },
	}, nil
}

// edit is what an accepted row asks of its record.
type edit[R any] struct {
	id             string
	stored, wanted *R
	// deferred reports that the row waits until the whole input has been judged.
	deferred bool
}

// count adds a batch of edits to the tally.
func (g *guard[R]) count(ctx context.Context, edits []edit[R]) error {
	var ids []string
	for _, e := range edits {
		if e.deferred && e.stored != nil {
			ids = append(ids, e.id)
		}
	}
	// A refused input still applies what limits mail. Its repair must not be refused for taking that back.
	trusted, err := g.trusted(ctx, ids)
	if err != nil {
		return err
	}
	for _, e := range edits {
		if e.stored == nil {
			continue
		}
		g.tally.Add(cmp.Or(trusted[e.id], e.stored), e.wanted)
		if g.noteMove != nil {
			g.noteMove(e.stored, e.wanted)
		}
	}
	return nil
}

func (g *guard[R]) findings(ctx context.Context) ([]masschange.Finding, error) {
	findings, err := g.tally.Findings(func(visit func(*R)) error { return g.each(ctx, visit) })
	if err != nil || g.judgeMoves == nil {
		return findings, err
	}
	moved, err := g.judgeMoves(ctx)
	return slices.Concat(moved, findings), err
}

// judge returns the refusal that the findings call for, unless the operator has accepted them.
func (s *session) judge(ctx context.Context, findings []masschange.Finding) (refusal, err error) {
	if s.summary.MassChanges = findings; len(findings) == 0 {
		return nil, nil
	}
	changes := make([]string, len(findings))
	for i, found := range findings {
		changes[i] = found.String()
	}
	doubt := strings.Join(changes, "; ")
	if accepted, err := s.noteDoubt(ctx, doubt); accepted || err != nil {
		return nil, err
	}
	return fmt.Errorf("%w: %s. If that is meant, add --force", ErrMassChange, doubt), nil
}

// noteDoubt keeps a doubt for the log of imports, and reports whether the operator has accepted it.
func (s *session) noteDoubt(ctx context.Context, doubt string) (accepted bool, err error) {
	s.doubts = append(s.doubts, doubt)
	if !s.Force || s.DryRun {
		return s.Force, nil
	}
	by := s.By
	by.Actor = cmp.Or(by.Actor, "import")
	return true, s.db.Audit.Record(ctx, by, "force-import", fmt.Sprintf("import %d: %s", s.mode.ImportID(), doubt))
}
