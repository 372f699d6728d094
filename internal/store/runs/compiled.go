package runs

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Compiled is the stored results of match.Compiler for one kind of record, as one revision and recipe see them.
type Compiled struct {
	db                   *sqldb.DB
	table, ids, versions string
	// key is the narrowest index that lists the versions.
	key              string
	revision, recipe int64
}

// CompiledCandidates returns the candidates as of a revision.
func (s *Store) CompiledCandidates(revision, recipe int64) Compiled {
	return Compiled{s.db, "compiled_candidates", "candidates", "candidate_versions", "listing", revision, recipe}
}

// CompiledJobs returns the jobs as of a revision.
func (s *Store) CompiledJobs(revision, recipe int64) Compiled {
	return Compiled{s.db, "compiled_jobs", "jobs", "job_versions", "PRIMARY", revision, recipe}
}

// Revisions returns the revision of each record's version, by number. It is 0 where there is none.
func (c Compiled) Revisions(ctx context.Context, end uint32) ([]int64, error) {
	var num, revision int64
	revisions := make([]int64, end)
	return revisions, sqldb.EachRow(ctx, c.db, func(rows *sqlx.Rows) error {
		err := rows.Scan(&num, &revision)
		revisions[num] = revision
		return err
	}, `SELECT num, revision FROM `+c.versions+` FORCE INDEX (`+c.key+`)
		WHERE num < ? AND revision <= ? AND until_revision > ?`, end, c.revision, c.revision)
}

// Missing returns the records from first up to but not including end that have yet to be compiled. It looks only at
// those that are newer than the last run with this recipe, which has compiled all the others. Any of those that
// another recipe has overwritten since are compiled again when they are read.
func (c Compiled) Missing(ctx context.Context, first, end uint32) ([]uint32, error) {
	var compiledTo int64
	err := c.db.GetContext(ctx, &compiledTo, `SELECT COALESCE((SELECT IF(recipe = ?, revision, 0) FROM runs
		WHERE recipe IS NOT NULL ORDER BY id DESC LIMIT 1), 0)`, c.recipe)
	if err != nil {
		return nil, err
	}
	return sqldb.Select[uint32](ctx, c.db, `SELECT v.num FROM `+c.versions+` v FORCE INDEX (`+c.key+`)
		LEFT JOIN `+c.table+` c ON c.num = v.num AND c.revision = v.revision AND c.recipe = ?
		WHERE v.num >= ? AND v.num < ? AND v.revision > ? AND v.revision <= ? AND v.until_revision > ?
		AND c.num IS NULL`, c.recipe, first, end, compiledTo, c.revision, c.revision)
}

// VisitCompiled is given what is stored of a record, which may be of any of its versions. The bytes last only for
// the call.
type VisitCompiled func(num uint32, revision int64, data []byte) error

// EachBetween visits the records from first up to but not including end, in order.
func (c Compiled) EachBetween(ctx context.Context, first, end uint32, visit VisitCompiled) error {
	return c.each(ctx, visit, `num >= ? AND num < ?`, first, end)
}

// EachOf visits some records, in order.
func (c Compiled) EachOf(ctx context.Context, nums []uint32, visit VisitCompiled) error {
	return c.each(ctx, visit, `num IN (?)`, nums)
}

func (c Compiled) each(ctx context.Context, visit VisitCompiled, where string, args ...any) error {
	var (
		num, revision int64
		data          sql.RawBytes
	)
	return sqldb.EachRowIn(ctx, c.db, func(rows *sqlx.Rows) error {
		if err := rows.Scan(&num, &revision, &data); err != nil {
			return err
		}
		return visit(uint32(num), revision, data)
	}, `SELECT num, revision, data FROM `+c.table+` WHERE `+where+` AND recipe = ? ORDER BY num`,
		append(args, c.recipe)...)
}

// Put stores compiled records, by number, in place of those of any other version or recipe.
func (c Compiled) Put(ctx context.Context, records map[uint32][]byte) error {
	if len(records) == 0 {
		return nil
	}
	type version struct {
		Num      uint32 `db:"num"`
		Revision int64  `db:"revision"`
	}
	return c.db.InTx(ctx, func(tx *sqldb.DB) error {
		// The lock keeps a worker that was frozen from writing back someone who has been erased since.
		versions, err := sqldb.Select[version](ctx, tx, `SELECT num, revision FROM `+c.versions+`
			WHERE num IN (?) AND revision <= ? AND until_revision > ? ORDER BY num FOR SHARE`,
			slices.Sorted(maps.Keys(records)), c.revision, c.revision)
		if err != nil {
			return err
		}
		save := sqldb.NewBulk(ctx, tx, `INSERT INTO `+c.table+` (num, revision, recipe, data)`,
			`AS new ON DUPLICATE KEY UPDATE revision = new.revision, recipe = new.recipe, data = new.data`)
		for _, v := range versions {
			save.Add(v.Num, v.Revision, c.recipe, records[v.Num])
		}
		return save.Flush()
	})
}

// DropRetired deletes what is stored of the retired records from first up to but not including end.
func (c Compiled) DropRetired(ctx context.Context, first, end uint32) error {
	nums, err := sqldb.Select[uint32](ctx, c.db, `SELECT i.num FROM `+c.ids+` i
		STRAIGHT_JOIN `+c.table+` c ON c.num = i.num
		WHERE i.num >= ? AND i.num < ? AND i.revision IS NULL`, first, end)
	if err != nil {
		return err
	}
	return c.drop(ctx, nums)
}

// EraseCompiled deletes what is stored of some candidates. Delete their versions first, or it could be made again.
func (s *Store) EraseCompiled(ctx context.Context, nums []scout.CandidateNum) error {
	return s.CompiledCandidates(0, 0).drop(ctx, nums)
}

func (c Compiled) drop(ctx context.Context, nums []uint32) error {
	for page := range slices.Chunk(nums, sqldb.PageRows) {
		if err := sqldb.ExecIn(ctx, c.db, `DELETE FROM `+c.table+` WHERE num IN (?)`, page); err != nil {
			return err
		}
	}
	return nil
}
