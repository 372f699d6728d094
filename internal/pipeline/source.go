package pipeline

import (
	"context"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

const (
	// recordsPerPage is how many records one query reads.
	recordsPerPage = 2048
	// recordsPerCompile is how many records are read, compiled and stored together.
	recordsPerCompile = 1000
)

// source is the candidates or the jobs as of a revision. It is safe for concurrent use.
type source struct {
	// end is above every record's number.
	end       uint32
	recipe    int64
	catalogue *scout.Catalogue
	stored    runs.Compiled
	// revisions has that of each record's version, by number, once list has been called.
	revisions []int64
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
	candidates = &source{stored: p.store.Runs.CompiledCandidates(revision, recipe)}
	candidates.compile = func(ctx context.Context, c *match.Compiler, nums []uint32) (map[uint32][]byte, error) {
		versions, err := p.store.Records.CandidatesAt(ctx, revision, nums)
		compiled := make(map[uint32][]byte, len(versions))
		for _, v := range versions {
			compiled[v.Num] = c.Candidate(&v.Candidate)
		}
		return compiled, err
	}
	jobs = &source{stored: p.store.Runs.CompiledJobs(revision, recipe)}
	jobs.compile = func(ctx context.Context, c *match.Compiler, nums []uint32) (map[uint32][]byte, error) {
		versions, err := p.store.Records.JobsAt(ctx, revision, nums)
		compiled := make(map[uint32][]byte, len(versions))
		for _, v := range versions {
			compiled[v.Num] = c.Job(&v.Job)
		}
		return compiled, err
	}
	for _, s := range []*source{candidates, jobs} {
		s.recipe, s.catalogue = recipe, catalogue
		s.newCompiler = func() (*match.Compiler, error) { return match.NewCompiler(settings, catalogue) }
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

// list makes the source ready to be read. Comparing revisions here is several times quicker than a join in MySQL.
func (s *source) list(ctx context.Context) (err error) {
	s.revisions, err = s.stored.Revisions(ctx, s.end)
	return err
}

// each visits the compiled records from first up to but not including end.
func (s *source) each(ctx context.Context, first, end uint32, visit func(uint32, []byte) error) error {
	for ; first < end; first += recordsPerPage {
		pageEnd := min(first+recordsPerPage, end)
		nums := make([]uint32, 0, recordsPerPage)
		for num := first; num < pageEnd; num++ {
			nums = append(nums, num)
		}
		query := func(found runs.VisitCompiled) error { return s.stored.EachBetween(ctx, first, pageEnd, found) }
		if err := s.read(ctx, nums, query, visit); err != nil {
			return err
		}
	}
	return nil
}

// some visits some compiled records.
func (s *source) some(ctx context.Context, nums []uint32, visit func(uint32, []byte) error) error {
	for page := range slices.Chunk(slices.Sorted(slices.Values(nums)), recordsPerPage) {
		query := func(found runs.VisitCompiled) error { return s.stored.EachOf(ctx, page, found) }
		if err := s.read(ctx, page, query, visit); err != nil {
			return err
		}
	}
	return nil
}

// read visits those of nums that exist, and compiles any that the query lacks. Both are in order.
func (s *source) read(
	ctx context.Context, nums []uint32, query func(runs.VisitCompiled) error, visit func(uint32, []byte) error,
) error {
	var missing []uint32
	if err := query(func(num uint32, revision int64, data []byte) error {
		if revision != s.revisions[num] {
			return nil
		}
		at := slices.Index(nums, num)
		missing, nums = append(missing, nums[:at]...), nums[at+1:]
		return visit(num, data)
	}); err != nil {
		return err
	}
	missing = slices.DeleteFunc(append(missing, nums...), func(num uint32) bool { return s.revisions[num] == 0 })
	return s.compileAll(ctx, missing, visit)
}
