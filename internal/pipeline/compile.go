package pipeline

import (
	"context"

	"golang.org/x/sync/errgroup"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// partsAhead is how many parts one worker compiles at once outside a run.
const partsAhead = 4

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
