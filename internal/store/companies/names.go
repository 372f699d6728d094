package companies

import (
	"context"
	"maps"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Company is a company's id, and a name for it, which may be empty.
type Company struct {
	ID   string `db:"company_id"`
	Name string `db:"company_name"`
}

// NoteCompanies lets blocks find companies by their names, and by other spellings of their ids.
func NoteCompanies(ctx context.Context, db *sqldb.DB, companies []Company) error {
	if err := noteKeys(ctx, db, companies); err != nil {
		return err
	}
	ids := map[string]bool{}
	for _, company := range companies {
		ids[company.ID] = true
	}
	delete(ids, "")
	return noteTwins(ctx, db, slices.Collect(maps.Keys(ids)))
}

// noteKeys stores the keys of companies' ids and names.
func noteKeys(ctx context.Context, db *sqldb.DB, companies []Company) error {
	insert := sqldb.NewBulk(ctx, db, `INSERT INTO company_names (company_id, name_key)`,
		`ON DUPLICATE KEY UPDATE name_key = company_names.name_key`)
	seen := map[Company]bool{}
	for _, company := range companies {
		if company.ID == "" || seen[company] {
			continue
		}
		seen[company] = true
		insert.Add(company.ID, scout.CompanyKey(company.ID))
		if key := scout.CompanyKey(company.Name); key != "" {
			insert.Add(company.ID, key)
		}
	}
	return insert.Flush()
}

// NoteBlocks keeps the keys of those blocks that are no company's id, since the company may be imported later.
func NoteBlocks(ctx context.Context, db *sqldb.DB, names []string) error {
	unknown, err := withoutKnownIDs(ctx, db, names)
	if err != nil {
		return err
	}
	insert := sqldb.NewBulk(ctx, db, `INSERT INTO blocked_names (name, name_key)`,
		`ON DUPLICATE KEY UPDATE name = blocked_names.name`)
	for _, name := range unknown {
		if key := scout.CompanyKey(name); key != "" {
			insert.Add(name, key)
		}
	}
	return insert.Flush()
}

// withoutKnownIDs returns the distinct names that are no company's id, in order.
func withoutKnownIDs(ctx context.Context, db *sqldb.DB, names []string) ([]string, error) {
	unknown := map[string]bool{}
	for _, name := range names {
		unknown[name] = true
	}
	delete(unknown, "")
	for page := range slices.Chunk(slices.Collect(maps.Keys(unknown)), sqldb.BatchRows) {
		known, err := sqldb.Select[string](ctx, db,
			`SELECT company_id FROM company_names WHERE company_id IN (?)`, page)
		if err != nil {
			return nil, err
		}
		for _, id := range known {
			delete(unknown, id)
		}
	}
	return slices.Sorted(maps.Keys(unknown)), nil
}

// BlockMeanings returns the companies that each block refers to, apart from the one whose id it is.
func (s *Store) BlockMeanings(ctx context.Context) (scout.BlockMeanings, error) {
	const all = `SELECT name AS item FROM blocked_names UNION SELECT name FROM twin_blocks`
	return blockMeanings(ctx, s.db, sqldb.Stmt(all))
}

// blockMeanings returns the meanings of the blocks that a query gives, as its column item.
func blockMeanings(ctx context.Context, db *sqldb.DB, blocks sqldb.Statement) (scout.BlockMeanings, error) {
	query := `WITH blocks AS (` + blocks.Text + `)
		SELECT company_id, b.name AS company_name FROM blocks STRAIGHT_JOIN block_meanings b ON b.name = item
		UNION SELECT company_id, b.name FROM blocks STRAIGHT_JOIN twin_blocks b ON b.name = item
			WHERE ` + sqldb.HasRows("twin_blocks") + `
		UNION SELECT t.company_id, b.name FROM blocks STRAIGHT_JOIN block_meanings b ON b.name = item
			STRAIGHT_JOIN twin_blocks t ON t.name = b.company_id WHERE ` + sqldb.HasRows("twin_blocks")
	rows, err := sqldb.Select[Company](ctx, db, query, blocks.Args...)
	meanings := scout.BlockMeanings{}
	for _, row := range rows {
		meanings[row.Name] = append(meanings[row.Name], row.ID)
	}
	return meanings, err
}

// AddMeanings adds to the mailboxes' blocks the ids of the companies that those mean.
func AddMeanings(ctx context.Context, db *sqldb.DB, boxes map[string]*scout.Mailbox) error {
	var names []string
	for _, box := range boxes {
		names = append(names, box.BlockedCompanies...)
	}
	if len(names) == 0 {
		return nil
	}
	blocks := sqldb.Stmt(`SELECT DISTINCT item FROM `+sqldb.TextList+` names`, sqldb.TextListValue(names))
	meanings, err := blockMeanings(ctx, db, blocks)
	for _, box := range boxes {
		for _, name := range box.BlockedCompanies {
			box.BlockedCompanies = append(box.BlockedCompanies, meanings[name]...)
		}
	}
	return err
}

// Unmatched returns the distinct blocks that match neither a company's id nor the key of its name.
func (s *Store) Unmatched(ctx context.Context, names []string) (unmatched []string, err error) {
	unknown, err := withoutKnownIDs(ctx, s.db, names)
	if err != nil {
		return nil, err
	}
	for page := range slices.Chunk(unknown, sqldb.BatchRows) {
		keys := make([]string, len(page))
		for i, name := range page {
			keys[i] = scout.CompanyKey(name)
		}
		known, err := sqldb.Select[string](ctx, s.db, `SELECT DISTINCT name_key FROM company_names
			WHERE name_key IN (?) AND name_key <> '' ORDER BY name_key`, keys)
		if err != nil {
			return nil, err
		}
		for i, name := range page {
			if _, found := slices.BinarySearch(known, keys[i]); !found {
				unmatched = append(unmatched, name)
			}
		}
	}
	return unmatched, nil
}

// UnmatchedBlock is a block that covers no company that is known.
type UnmatchedBlock struct{ CandidateID, Company string }

// UnmatchedBlocks returns the unmatched blocks of current candidates and of exclusions. It leaves out
// candidates' current employers, since most of those never have a job here.
func (s *Store) UnmatchedBlocks(ctx context.Context) ([]UnmatchedBlock, error) {
	type blocker struct {
		ID     string           `db:"id"`
		Blocks sqldb.ListColumn `db:"blocked_companies"`
	}
	blockers, err := sqldb.Select[blocker](ctx, s.db, `SELECT c.id, v.blocked_companies FROM candidates c
		JOIN candidate_versions v ON v.num = c.num AND v.revision = c.revision WHERE v.blocked_companies <> ''
		UNION SELECT candidate_id, company_id FROM exclusions e
		WHERE company_id <> '' AND `+sqldb.InForce("e")+` ORDER BY id`)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, b := range blockers {
		names = append(names, b.Blocks...)
	}
	unmatched, err := s.Unmatched(ctx, names)
	var blocks []UnmatchedBlock
	for _, b := range blockers {
		for _, name := range b.Blocks {
			if _, found := slices.BinarySearch(unmatched, name); found {
				blocks = append(blocks, UnmatchedBlock{b.ID, name})
			}
		}
	}
	return blocks, err
}

// StoredBlocks returns the blocks and employers in the candidate versions and exclusions that two WHERE
// clauses select. An empty clause selects all.
func StoredBlocks(ctx context.Context, db *sqldb.DB, versions, exclusions string, args ...any) ([]string, error) {
	query := `SELECT CONCAT(company_id, '\n', blocked_companies) FROM candidate_versions ` + versions + `
		UNION SELECT company_id FROM exclusions ` + exclusions
	lists, err := sqldb.Select[sqldb.ListColumn](ctx, db, query, args...)
	return slices.Concat(lists...), err
}

// DropUnusedBlocks deletes those of some blocked names that no record or exclusion has any more.
// It reads the records once, however many names there are.
func DropUnusedBlocks(ctx context.Context, db *sqldb.DB, names []string) error {
	unknown, err := sqldb.Select[string](ctx, db, `SELECT name FROM blocked_names b WHERE name IN (?)
		AND NOT EXISTS (SELECT 1 FROM company_names known WHERE known.company_id = b.name)`,
		append(names, sqldb.NoMatch))
	if err != nil || len(unknown) == 0 {
		return err
	}
	used, err := StoredBlocks(ctx, db, ``, ``)
	if err != nil {
		return err
	}
	slices.Sort(used)
	unused := slices.DeleteFunc(unknown, func(name string) bool {
		_, found := slices.BinarySearch(used, name)
		return found
	})
	return sqldb.ExecIn(ctx, db, `DELETE FROM blocked_names WHERE name IN (?)`, append(unused, sqldb.NoMatch))
}

// FillNames is a migration: it gives keys to the companies and blocks that are stored.
func (s *Store) FillNames(ctx context.Context) error {
	db := s.db
	companies, err := sqldb.Select[Company](ctx, db, `SELECT company_id, company_name FROM job_versions
		UNION SELECT company_id, '' FROM company_parents UNION SELECT parent_id, '' FROM company_parents`)
	if err != nil {
		return err
	}
	if err := noteKeys(ctx, db, companies); err != nil {
		return err
	}
	names, err := StoredBlocks(ctx, db, ``, ``)
	if err != nil {
		return err
	}
	return NoteBlocks(ctx, db, names)
}

// Knows reports whether a job or a company group has ever had the id.
func (s *Store) Knows(ctx context.Context, id string) (bool, error) {
	unknown, err := withoutKnownIDs(ctx, s.db, []string{id})
	return len(unknown) == 0, err
}
