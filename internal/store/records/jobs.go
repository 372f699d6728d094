package records

import (
	"context"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

var (
	jobColumns = append(columnsOf(scout.JobFields), ownJobColumns...)
	// shortJobColumns leave out the text that is only shown, and that no decision reads.
	shortJobColumns = append(
		columnsOf(scout.JobFields, scout.TypeLine, scout.TypeLongText, scout.TypeURL), ownJobColumns...,
	)
)

// The joins of the jobs j with their versions v.
const (
	allJobVersions    = `JOIN job_versions v ON v.num = j.num `
	latestJobVersions = `STRAIGHT_JOIN job_versions v ON v.num = j.num
		AND v.revision = COALESCE(j.revision, (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = j.num)) `
)

// jobRow is a version of a job, and whether the job is retired now.
type jobRow struct {
	scout.JobVersion
	retired bool
}

// eachJob reads some columns of the versions that a join and its conditions select.
func eachJob(
	ctx context.Context, db *sqldb.DB, read columns[scout.Job], visit func(*jobRow), join string, args ...any,
) error {
	query := sqldb.Stmt(`SELECT j.num, j.id, v.revision, j.revision IS NULL, `+read.names("v.")+`
		FROM jobs j `+join, args...)
	var j jobRow
	targets := read.targets(&j.Job, &j.Num, &j.ID, &j.Revision, &j.retired)
	return eachVersion(ctx, db, query, &j, targets, visit)
}

// QueryJobs reads the versions that a condition on the jobs j and their versions v selects.
func QueryJobs(ctx context.Context, db *sqldb.DB, where string, args ...any) ([]*scout.JobVersion, error) {
	var found []*scout.JobVersion
	add := func(j *jobRow) { found = append(found, &j.JobVersion) }
	err := eachJob(ctx, db, jobColumns, add, allJobVersions+where, args...)
	return found, err
}

// LatestJobs returns the latest version of each numbered job, or of every job if nums is nil. A retired job is
// returned as closed. Without withText, the description, URL, title and company name are left empty.
func (s *Store) LatestJobs(
	ctx context.Context, nums []scout.JobNum, withText bool,
) (map[scout.JobNum]*scout.JobVersion, error) {
	read := shortJobColumns
	if withText {
		read = jobColumns
	}
	jobs := make(map[scout.JobNum]*scout.JobVersion, len(nums))
	add := func(j *jobRow) {
		j.Closed = j.Closed || j.retired
		jobs[j.Num] = &j.JobVersion
	}
	switch {
	case nums == nil:
		return jobs, eachJob(ctx, s.db, read, add, latestJobVersions)
	case len(nums) == 0:
		return jobs, nil
	}
	return jobs, eachJob(ctx, s.db, read, add, latestJobVersions+`WHERE j.num IN (?)`, nums)
}

// JobsBetween returns the jobs numbered from first up to but not including end, as of a revision.
func (s *Store) JobsBetween(ctx context.Context, revision int64, first, end scout.JobNum) ([]*scout.JobVersion, error) {
	const where = `WHERE v.num >= ? AND v.num < ? AND ` + atRevision + ` ORDER BY v.num`
	return QueryJobs(ctx, s.db, where, first, end, revision, revision)
}

// JobsAt returns those of the numbered jobs that exist as of a revision, in order of number.
func (s *Store) JobsAt(ctx context.Context, revision int64, nums []scout.JobNum) ([]*scout.JobVersion, error) {
	return QueryJobs(ctx, s.db, `WHERE v.num IN (?) AND `+atRevision+` ORDER BY v.num`, nums, revision, revision)
}

// Job returns one job as of a revision.
func (s *Store) Job(ctx context.Context, revision int64, id string) (*scout.JobVersion, error) {
	found, err := QueryJobs(ctx, s.db, `WHERE j.id = ? AND `+atRevision, id, revision, revision)
	return sqldb.Only(found, err, fmt.Sprintf("job %q", id))
}

// JobEnd returns a number above that of every job.
func (s *Store) JobEnd(ctx context.Context) (scout.JobNum, error) {
	last, err := LastNum(ctx, s.db, JobTable.IDs)
	return last + 1, err
}

// Employers returns, by job number, the company that each job last had as of a revision. Retired jobs
// count, since their mail still keeps their employer in its cooldown.
func (s *Store) Employers(ctx context.Context, revision int64) ([]string, error) {
	end, err := s.JobEnd(ctx)
	if err != nil {
		return nil, err
	}
	employers := make([]string, end)
	type version struct {
		Num       scout.JobNum `db:"num"`
		CompanyID string       `db:"company_id"`
	}
	err = sqldb.Each(ctx, s.db, func(v version) { employers[v.Num] = v.CompanyID },
		`SELECT num, company_id FROM job_versions WHERE num < ? AND revision <= ? ORDER BY num, revision`,
		end, revision)
	return employers, err
}
