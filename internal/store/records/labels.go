package records

import (
	"context"
	"strings"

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

// jobLabels and candidateLabels start a query. It reads by an index, so that a LIMIT ends it early.
func jobLabels(index string) string {
	return `SELECT r.num, r.id, v.title, IF(v.company_name = '', v.company_id, v.company_name) AS name, '' AS address
		FROM jobs r FORCE INDEX (` + index + `) STRAIGHT_JOIN job_versions v ON v.num = r.num
		AND v.revision = COALESCE(r.revision, (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = r.num)) `
}

func candidateLabels(index string) string {
	return `SELECT r.num, r.id, v.title, v.name, r.address
		FROM candidates r FORCE INDEX (` + index + `) STRAIGHT_JOIN candidate_versions v ON v.num = r.num
		AND v.revision = COALESCE(r.revision, (SELECT MAX(m.revision) FROM candidate_versions m WHERE m.num = r.num)) `
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// FindJobs returns up to limit jobs whose ids start with prefix.
func (s *Store) FindJobs(ctx context.Context, prefix string, limit int) (found []Label, err error) {
	err = s.db.SelectContext(ctx, &found, jobLabels("by_id")+`WHERE r.id LIKE ? ORDER BY r.id LIMIT ?`,
		likeEscaper.Replace(prefix)+"%", limit)
	return found, err
}

// FindCandidates returns up to limit candidates whose ids start with prefix, and as many whose addresses do.
func (s *Store) FindCandidates(ctx context.Context, prefix string, limit int) (found []Label, err error) {
	err = s.db.SelectContext(ctx, &found, `(`+candidateLabels("by_id")+`WHERE r.id LIKE ? ORDER BY r.id LIMIT ?)
		UNION (`+candidateLabels("by_address")+`WHERE r.address LIKE ? ORDER BY r.address LIMIT ?) ORDER BY id`,
		likeEscaper.Replace(prefix)+"%", limit, likeEscaper.Replace(scout.Address(prefix))+"%", limit)
	return found, err
}

// JobLabels returns the labels of jobs.
func (s *Store) JobLabels(ctx context.Context, nums []scout.JobNum) (map[scout.JobNum]Label, error) {
	return s.labels(ctx, jobLabels("PRIMARY"), nums)
}

// CandidateLabels returns the labels of candidates.
func (s *Store) CandidateLabels(ctx context.Context, nums []scout.CandidateNum) (map[scout.CandidateNum]Label, error) {
	return s.labels(ctx, candidateLabels("PRIMARY"), nums)
}

func (s *Store) labels(ctx context.Context, query string, nums []uint32) (map[uint32]Label, error) {
	labels := make(map[uint32]Label, len(nums))
	if len(nums) == 0 {
		return labels, nil
	}
	add := func(label Label) { labels[label.Num] = label }
	return labels, sqldb.Each(ctx, s.db, add, query+`WHERE r.num IN (?)`, nums)
}
