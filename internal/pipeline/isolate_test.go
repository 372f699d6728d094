package pipeline

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// panicky panics over some jobs, once they have left their mark on the scorer.
type panicky struct {
	jobScorer
	on []scout.JobNum
}

func (b *panicky) Add(job *match.CompiledJob, idOrder uint32) error {
	err := b.jobScorer.Add(job, idOrder)
	if slices.Contains(b.on, job.Num) {
		panic("a sample fault")
	}
	return err
}

func TestAPanicCostsOnlyItsJob(t *testing.T) {
	w, ctx := newWorld(t, 6, 120, 200), t.Context()
	run := w.begin()
	_, err := w.Search(ctx, run.ID, 0)
	must(t, err)
	chunk, err := w.chunk(ctx, run, 0)
	must(t, err)
	pool, err := w.shard(ctx, run.ID, 0)
	must(t, err)
	jobs, err := w.jobsOf(ctx, run, chunk)
	must(t, err)
	score := func(listed []match.ChunkJob, panicOn ...scout.JobNum) runs.Scored {
		newScorer, err := New(w.store, nil).chunkScorers(ctx, run, 0, pool, chunk)
		must(t, err)
		newPanicky := func() jobScorer { return &panicky{jobScorer: newScorer(), on: panicOn} }
		scored, err := scoreJobs(ctx, listed, jobs, newPanicky, unwatched)
		must(t, err)
		return scored
	}
	reaching := slices.DeleteFunc(score(chunk.Jobs).Audiences, func(a scout.Audience) bool { return a.Matched == 0 })
	bad := []scout.JobNum{reaching[1].Job, reaching[len(reaching)-1].Job}

	got := score(chunk.Jobs, bad...)
	isBad := func(job match.ChunkJob) bool { return slices.Contains(bad, job.Num) }
	want := score(slices.DeleteFunc(slices.Clone(chunk.Jobs), isBad))
	if !reflect.DeepEqual(got.Partials, want.Partials) || !reflect.DeepEqual(got.Audiences, want.Audiences) {
		t.Error("the results differ from those of a chunk without the two jobs")
	}
	if len(got.Dead) != 2 || got.Dead[0].Job != bad[0] || !strings.Contains(got.Dead[0].Cause, "panicky).Add") {
		t.Errorf("dead are %v, want %v", got.Dead, bad)
	}
}
