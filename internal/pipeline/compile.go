package pipeline

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

const (
	// recordsPerCompile is how many records are read, compiled and stored together.
	recordsPerCompile = 1000
	// partsAhead is how many parts one worker compiles at once outside a run.
	partsAhead = 4
)

// Compile compiles one of so many parts of a run's records, as far as they are new. It leaves no record of a step,
// because it only spreads work over the workers: Prepare compiles whatever it finds missing.
func (p *Pipeline) Compile(ctx context.Context, id scout.RunID, part, parts int) (compiled int64, err error) {
	run, err := p.store.Runs.Run(ctx, id)
	if err != nil {
		return 0, err
	}
	if run.State != scout.RunRunning {
		return 0, runs.ErrRunEnded
	}
	return p.compilePart(ctx, run.Revision, &run.Settings, part, parts)
}

// CompileAhead compiles the latest records outside a run, for the runs that will have some settings.
func (p *Pipeline) CompileAhead(ctx context.Context, settings *scout.MatchSettings) error {
	revision, err := p.store.Revision(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for part := range partsAhead {
		group.Go(func() error {
			_, err := p.compilePart(ctx, revision, settings, part, partsAhead)
			return err
		})
	}
	return group.Wait()
}

func (p *Pipeline) compilePart(
	ctx context.Context, revision int64, settings *scout.MatchSettings, part, parts int,
) (compiled int64, err error) {
	candidates, jobs, err := p.sources(ctx, revision, settings)
	if err != nil {
		return 0, err
	}
	for _, s := range []*source{candidates, jobs} {
		first, end := uint32(int(s.end)*part/parts), uint32(int(s.end)*(part+1)/parts)
		if err := s.stored.DropRetired(ctx, first, end); err != nil {
			return 0, err
		}
		missing, err := s.stored.Missing(ctx, first, end)
		if err != nil {
			return 0, err
		}
		if err := s.compileAll(ctx, missing, func(uint32, []byte) error { return nil }); err != nil {
			return 0, err
		}
		compiled += int64(len(missing))
	}
	return compiled, nil
}

// source is the candidates or the jobs as of a revision. It is safe for concurrent use.
type source struct {
	// end is above every record's number.
	end    uint32
	stored runs.Compiled
	// compile reads and compiles some records.
	compile     func(context.Context, *match.Compiler, []uint32) (map[uint32][]byte, error)
	newCompiler func() (*match.Compiler, error)
}

func (p *Pipeline) sources(
	ctx context.Context, revision int64, settings *scout.MatchSettings,
) (candidates, jobs *source, err error) {
	catalogue, err := p.store.Catalogues.At(ctx, revision)
	if err != nil {
		return nil, nil, err
	}
	recipe, err := match.Recipe(settings, catalogue)
	if err != nil {
		return nil, nil, err
	}
	newCompiler := func() (*match.Compiler, error) { return match.NewCompiler(settings, catalogue) }
	candidates = &source{stored: p.store.Runs.CompiledCandidates(revision, recipe), newCompiler: newCompiler}
	candidates.compile = func(ctx context.Context, c *match.Compiler, nums []uint32) (map[uint32][]byte, error) {
		versions, err := p.store.Records.CandidatesAt(ctx, revision, nums)
		compiled := make(map[uint32][]byte, len(versions))
		for _, v := range versions {
			compiled[v.Num] = c.Candidate(&v.Candidate)
		}
		return compiled, err
	}
	jobs = &source{stored: p.store.Runs.CompiledJobs(revision, recipe), newCompiler: newCompiler}
	jobs.compile = func(ctx context.Context, c *match.Compiler, nums []uint32) (map[uint32][]byte, error) {
		versions, err := p.store.Records.JobsAt(ctx, revision, nums)
		compiled := make(map[uint32][]byte, len(versions))
		for _, v := range versions {
			compiled[v.Num] = c.Job(&v.Job)
		}
		return compiled, err
	}
	if candidates.end, err = p.store.Records.CandidateEnd(ctx); err != nil {
		return nil, nil, err
	}
	jobs.end, err = p.store.Records.JobEnd(ctx)
	return candidates, jobs, err
}

// compileAll compiles, stores and visits some records.
func (s *source) compileAll(ctx context.Context, nums []uint32, visit func(uint32, []byte) error) error {
	if len(nums) == 0 {
		return nil
	}
	compiler, err := s.newCompiler()
	if err != nil {
		return err
	}
	for page := range slices.Chunk(nums, recordsPerCompile) {
		compiled, err := s.compile(ctx, compiler, page)
		if err != nil {
			return err
		}
		if err := s.stored.Put(ctx, compiled); err != nil {
			return err
		}
		for num, data := range compiled {
			if err := visit(num, data); err != nil {
				return err
			}
		}
	}
	return nil
}

// each visits the compiled records from first up to but not including end.
func (s *source) each(ctx context.Context, first, end uint32, visit func(uint32, []byte) error) error {
	var missing []uint32
	for ; first < end; first += recordsPerPage {
		more, err := s.stored.Each(ctx, first, min(first+recordsPerPage, end), visit)
		if err != nil {
			return err
		}
		missing = append(missing, more...)
	}
	return s.compileAll(ctx, missing, visit)
}
