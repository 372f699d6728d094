package records

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Label is what a list shows of a record, as its latest version has it. A retired record keeps its label.
type Label struct {
	Num   uint32 `db:"num"`
	ID    string `db:"id"`
	Title string `db:"title"`
	// Name is a candidate's own, or that of a job's employer.
	Name string `db:"name"`
	// Address is a candidate's.
	Address string `db:"address"`
}

// jobLabels and candidateLabels start a query of the records r. They read r first, so that a LIMIT ends it early.
const (
	jobLabels = `SELECT r.num, r.id, v.title, IF(v.company_name = '', v.company_id, v.company_name) AS name
		FROM jobs r STRAIGHT_JOIN job_versions v ON v.num = r.num
		AND v.revision = COALESCE(r.revision, (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = r.num)) `
	candidateLabels  = `SELECT r.num, r.id, v.title, v.name, r.address ` + latestCandidates
	latestCandidates = `FROM candidates r STRAIGHT_JOIN candidate_versions v ON v.num = r.num
		AND v.revision = COALESCE(r.revision, (SELECT MAX(m.revision) FROM candidate_versions m WHERE m.num = r.num)) `
)

// JobLabels returns the labels of jobs.
func (s *Store) JobLabels(ctx context.Context, nums []scout.JobNum) (map[scout.JobNum]Label, error) {
	return s.labels(ctx, jobLabels, nums)
}

// CandidateLabels returns the labels of candidates.
func (s *Store) CandidateLabels(ctx context.Context, nums []scout.CandidateNum) (map[scout.CandidateNum]Label, error) {
	return s.labels(ctx, candidateLabels, nums)
}

func (s *Store) labels(ctx context.Context, query string, nums []uint32) (map[uint32]Label, error) {
	labels := make(map[uint32]Label, len(nums))
	if len(nums) == 0 {
		return labels, nil
	}
	add := func(label Label) { labels[label.Num] = label }
	return labels, sqldb.Each(ctx, s.db, add, query+`WHERE r.num IN (?)`, nums)
}
