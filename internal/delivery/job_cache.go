package delivery

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// cachedJobs bounds a sender's copies of jobs. The best jobs are in many mails, so a few serve most of a slot.
const cachedJobs = 32_000

// jobCache keeps jobs with their text. Its callers must not change them. It is safe for concurrent use.
type jobCache struct {
	jobs *lru.Cache[scout.JobNum, cachedJob]
}

type cachedJob struct {
	*scout.JobVersion
	// latestAt is a revision at which no newer version existed.
	latestAt int64
}

func newJobCache() *jobCache {
	jobs, _ := lru.New[scout.JobNum, cachedJob](cachedJobs) // Only a size below 1 is an error.
	return &jobCache{jobs: jobs}
}

// latest returns some jobs as of a revision that the database has reached, or newer.
func (c *jobCache) latest(
	ctx context.Context, db *store.Store, revision int64, nums []scout.JobNum,
) (map[scout.JobNum]*scout.JobVersion, error) {
	jobs := make(map[scout.JobNum]*scout.JobVersion, len(nums))
	var doubtful []scout.JobNum
	for _, num := range nums {
		if job, cached := c.jobs.Get(num); cached {
			if jobs[num] = job.JobVersion; job.latestAt < revision {
				doubtful = append(doubtful, num)
			}
		}
	}
	// Most revisions change no job, and asking is cheaper than reading again.
	current, err := db.Records.JobRevisions(ctx, doubtful)
	if err != nil {
		return nil, err
	}
	for _, num := range doubtful {
		if jobs[num].Revision == current[num] {
			c.jobs.Add(num, cachedJob{JobVersion: jobs[num], latestAt: revision})
		} else {
			delete(jobs, num)
		}
	}
	missing := slices.DeleteFunc(append([]scout.JobNum{}, nums...), func(num scout.JobNum) bool {
		return jobs[num] != nil
	})
	read, err := db.Records.LatestJobs(ctx, missing, true)
	for num, job := range read {
		jobs[num] = job
		c.jobs.Add(num, cachedJob{JobVersion: job, latestAt: revision})
	}
	return jobs, err
}
