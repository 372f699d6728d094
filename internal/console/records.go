package console

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// findCandidate returns a candidate as they are now, or else their last version. Someone who was forgotten is not
// found, even before their data has been erased.
func (c *Console) findCandidate(ctx context.Context, id string) (*scout.CandidateVersion, bool, error) {
	candidate, removed, err := currentOrLast(ctx, id, c.Store.Records.Candidate, c.Store.Records.LastCandidate)
	if err != nil || !removed {
		return candidate, false, err
	}
	unerased, err := c.Store.Retention.Unerased(ctx)
	if slices.Contains(unerased, candidate.Num) {
		return nil, false, sqldb.ErrNotFound
	}
	return candidate, true, err
}

// findJob returns a job as it is now, or else its last version.
func (c *Console) findJob(ctx context.Context, id string) (job *scout.JobVersion, removed bool, err error) {
	return currentOrLast(ctx, id, c.Store.Records.Job, c.Store.Records.LastJob)
}

func currentOrLast[R any](
	ctx context.Context, id string,
	atRevision func(context.Context, int64, string) (*R, error), last func(context.Context, string) (*R, error),
) (record *R, removed bool, err error) {
	const latestRevision = sqldb.StillCurrent - 1
	if record, err = present(atRevision(ctx, latestRevision, id)); record != nil || err != nil {
		return record, false, err
	}
	record, err = last(ctx, id)
	return record, true, err
}

type candidateLabels map[scout.CandidateNum]records.Label

// labelsOf returns the labels of those candidates whom a page may name, which leaves out the forgotten.
func (c *Console) labelsOf(ctx context.Context, nums []scout.CandidateNum) (candidateLabels, error) {
	labels, err := c.Store.Records.CandidateLabels(ctx, nums)
	if err != nil {
		return nil, err
	}
	unerased, err := c.Store.Retention.Unerased(ctx)
	for _, num := range unerased {
		delete(labels, num)
	}
	return labels, err
}

// mailRow is a mail in a list, with its jobs as they were when it was made.
type mailRow struct {
	ledger.ListedMail
	Offers []mailedJob
}

type mailedJob struct {
	ID string
	records.MailedJob
}

// mailRows adds to each mail those of its jobs that are wanted. It leaves out the mail of the forgotten.
func (c *Console) mailRows(
	ctx context.Context, mails []ledger.ListedMail, wanted func(scout.JobNum) bool,
) ([]mailRow, error) {
	var recipients []scout.CandidateNum
	for _, mail := range mails {
		recipients = append(recipients, mail.Candidate)
	}
	labels, err := c.labelsOf(ctx, recipients)
	if err != nil {
		return nil, err
	}
	var rows []mailRow
	for _, mail := range mails {
		if _, shown := labels[mail.Candidate]; !shown {
			continue
		}
		var jobs []scout.JobNum
		for _, offer := range mail.Jobs {
			if wanted(offer.Job) {
				jobs = append(jobs, offer.Job)
			}
		}
		offers, err := c.mailedJobs(ctx, jobs, mail.Revision)
		if err != nil {
			return nil, err
		}
		rows = append(rows, mailRow{mail, offers})
	}
	return rows, nil
}

func (c *Console) mailedJobs(ctx context.Context, nums []scout.JobNum, revision int64) ([]mailedJob, error) {
	if len(nums) == 0 {
		return nil, nil
	}
	labels, err := c.Store.Records.JobLabels(ctx, nums)
	if err != nil {
		return nil, err
	}
	headings, err := c.Store.Records.MailedJobs(ctx, nums, slices.Repeat([]int64{revision}, len(nums)))
	jobs := make([]mailedJob, len(headings))
	for i, heading := range headings {
		jobs[i] = mailedJob{labels[nums[i]].ID, heading}
	}
	return jobs, err
}
