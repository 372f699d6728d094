package ledger

import (
	"errors"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// loadRecheck prepares the recheck of the slot's run, once for a desk.
func (c *claimer) loadRecheck() error {
	if c.recheck != nil {
		return nil
	}
	runs, err := runs.Query(c.ctx, c.tx, `WHERE id = ?`, c.slot.Run)
	run, err := sqldb.Only(runs, err, "the slot's run")
	if errors.Is(err, sqldb.ErrNotFound) {
		// It was pruned, so every record counts as changed since.
		run, err = &scout.Run{Date: c.slot.Date}, nil
	}
	if err != nil {
		return err
	}
	c.runRevision = run.Revision
	c.recheck, err = match.NewRecheck(run)
	return err
}

// loadKeywords notes the keywords that jobs had in the slot's run.
func (c *claimer) loadKeywords(jobs []*scout.JobVersion) error {
	var edited []scout.JobNum
	for _, job := range jobs {
		if job.Revision > c.runRevision {
			edited = append(edited, job.Num)
		} else {
			c.keywords[job.Num] = job.Scout.Keywords
		}
	}
	if len(edited) == 0 {
		return nil
	}
	then, err := records.QueryJobs(c.ctx, c.tx, `WHERE v.num IN (?) AND v.revision <= ? AND v.until_revision > ?`,
		edited, c.runRevision, c.runRevision)
	for _, job := range then {
		c.keywords[job.Num] = job.Scout.Keywords
	}
	return err
}
