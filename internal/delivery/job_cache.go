package delivery

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2/simplelru"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// cachedJobs bounds a sender's copies of jobs. The best jobs are in many mails, so a few serve most of a slot.
const cachedJobs = 16_000

// jobCache keeps jobs with their text. Its callers must not change them. It is not safe for concurrent use.
type jobCache struct {
	jobs *lru.LRU[scout.JobNum, *cachedJob]
}

type cachedJob struct {
	*scout.JobVersion
	// latestAt is a revision at which no newer version existed.
	latestAt int64
}

func newJobCache() *jobCache {
	jobs, _ := lru.NewLRU[scout.JobNum, *cachedJob](cachedJobs, nil) // Only a size below 1 is an error.
	return &jobCache{jobs: jobs}
}

// latest returns some jobs as of a revision that the database has reached, or newer.
func (c *jobCache) latest(
	ctx context.Context, db *store.Store, revision int64, nums []scout.JobNum,
) (map[scout.JobNum]*scout.JobVersion, error) {
	if err := c.dropChanged(ctx, db, revision, nums); err != nil {
		return nil, err
	}
	jobs, missing := make(map[scout.JobNum]*scout.JobVersion, len(nums)), []scout.JobNum{}
	for _, num := range nums {
		if job, cached := c.jobs.Get(num); cached {
			jobs[num] = job.JobVersion
		} else {
			missing = append(missing, num)
		}
	}
	read, err := db.Records.LatestJobs(ctx, missing, true)
	if err != nil {
		return nil, err
	}
	for num, job := range read {
		jobs[num] = job
		c.jobs.Add(num, &cachedJob{JobVersion: job, latestAt: revision})
	}
	return jobs, nil
}

// dropChanged asks MySQL about the copies that are older than a revision. Most revisions change no job.
func (c *jobCache) dropChanged(ctx context.Context, db *store.Store, revision int64, nums []scout.JobNum) error {
	var doubtful []scout.JobNum
	for _, num := range nums {
		if job, cached := c.jobs.Peek(num); cached && job.latestAt != revision {
			doubtful = append(doubtful, num)
		}
	}
	current, err := db.Records.JobRevisions(ctx, doubtful)
	if err != nil {
		return err
	}
	for _, num := range doubtful {
		if job, _ := c.jobs.Peek(num); job != nil && job.Revision == current[num] {
			job.latestAt = revision
		} else {
			c.jobs.Remove(num)
		}
	}
	return nil
}
