package runs

import "context"

// InputRevision returns the revision of the latest change that calls for a new match: to jobs, candidates,
// companies, fields, labels, experiments or the model. Mail, refusals and outcomes take revisions too, but a slot
// applies those itself.
func (s *Store) InputRevision(ctx context.Context) (revision int64, err error) {
	// A retired record keeps no revision, so only the log of imports knows when it went.
	err = s.db.GetContext(ctx, &revision, `SELECT COALESCE(MAX(revision), 0) FROM (
		SELECT MAX(revision) AS revision FROM jobs
		UNION ALL SELECT MAX(revision) FROM candidates
		UNION ALL SELECT MAX(revision) FROM company_parents
		UNION ALL SELECT MAX(revision) FROM catalogues
		UNION ALL SELECT MAX(COALESCE(stopped_revision, started_revision)) FROM experiments
		UNION ALL SELECT MAX(revision) FROM adopted_models
		UNION ALL SELECT MAX(last_revision) FROM imports) latest`)
	return revision, err
}
