package records

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// MailedJob is a job's employer and title as a mail showed them.
type MailedJob struct {
	// CompanyID is that of the oldest version left where the mailed one is not known, and empty if none is left.
	CompanyID string
	// CompanyName and Title are empty where the mailed version is not known.
	CompanyName, Title string
}

// headingFields are the columns that job_headings keeps of job_versions.
const headingFields = `num, revision, company_id, company_name, title`

type jobHeading struct {
	Num         scout.JobNum `db:"num"`
	Revision    int64        `db:"revision"`
	CompanyID   string       `db:"company_id"`
	CompanyName string       `db:"company_name"`
	Title       string       `db:"title"`
}

// KeepHeadings returns the statement that saves the headings of the job versions v that a WHERE clause selects for
// pruning. A version that left the heading as it was needs no row.
func KeepHeadings(where string) string {
	const heading = `JSON_ARRAY(company_id, company_name, title)`
	return `INSERT INTO job_headings (` + headingFields + `) SELECT ` + headingFields + ` FROM (
			SELECT v.*, ` + heading + ` <=> LAG(` + heading + `) OVER (PARTITION BY num ORDER BY revision) AS repeated
			FROM (SELECT ` + headingFields + `, 0 AS until_revision FROM job_headings
				UNION ALL SELECT ` + headingFields + `, until_revision FROM job_versions) v` + where + `
		) compared WHERE NOT repeated ON DUPLICATE KEY UPDATE job_headings.num = job_headings.num`
}

// MailedJobs returns each of the jobs as it was at the revision that goes with it.
func (s *Store) MailedJobs(ctx context.Context, jobs []scout.JobNum, revisions []int64) ([]MailedJob, error) {
	var headings []jobHeading
	if err := sqldb.SelectIn(ctx, s.db, &headings, `SELECT `+headingFields+` FROM job_headings WHERE num IN (?)
		UNION ALL SELECT `+headingFields+` FROM job_versions WHERE num IN (?) ORDER BY revision`,
		jobs, jobs); err != nil {
		return nil, err
	}
	mailed := make([]MailedJob, len(jobs))
	for _, h := range headings {
		switch i := slices.Index(jobs, h.Num); {
		case h.Revision <= revisions[i]:
			mailed[i] = MailedJob{CompanyID: h.CompanyID, CompanyName: h.CompanyName, Title: h.Title}
		case mailed[i].CompanyID == "":
			mailed[i].CompanyID = h.CompanyID
		}
	}
	return mailed, nil
}
