package match

import "scoutmail/internal/scout"

// Compile compiles a job by the rules of the release that made the pool.
func (p *Pool) Compile(job *scout.JobVersion) (*CompiledJob, error) {
	c := &Compiler{empty: p, counter: newTermCounter(&p.aliases), labels: foldCache{}}
	return DecodeJob(job.Num, c.Job(&job.Job))
}
