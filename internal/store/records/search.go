package records

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

const (
	maxSearchKey = 1000
	// maxSearchWords bounds a search's work. Further words are left out.
	maxSearchWords = 8
)

// searchKey returns the value of the column search_key. No word of a search can span two of its lines.
func searchKey(id string, texts ...string) string {
	key := scout.SearchKey(id)
	for _, text := range texts {
		key += "\n" + scout.SearchKey(text)
	}
	return sqldb.Clip(key, maxSearchKey)
}

// Search asks for a page of the records that contain every word of a text.
type Search struct {
	Text string
	// After is the Found.Next of the page before, or 0 for the first.
	After uint32
	Limit int
}

// Found is a page of records. Those whose whole id or address is the text come first, and the rest in order of number.
type Found struct {
	Labels []Label
	// Next is 0 on the last page.
	Next uint32
}

// FindJobs searches the jobs' ids, titles and employers.
func (s *Store) FindJobs(ctx context.Context, search Search) (Found, error) {
	exact := sqldb.Stmt(`r.id IN (?)`, spellings(search.Text))
	return s.find(ctx, search, jobLabels, exact, "r.search_key")
}

// FindCandidates searches the candidates' ids, names and addresses.
func (s *Store) FindCandidates(ctx context.Context, search Search) (Found, error) {
	exact := sqldb.Stmt(`(r.id IN (?) OR r.address = ?)`, spellings(search.Text), scout.Fold(search.Text))
	return s.find(ctx, search, candidateLabels, exact, "r.search_key", "r.address")
}

// spellings returns the ids that a text most likely means.
func spellings(text string) []string {
	narrow := norm.NFKC.String(text)
	return []string{text, narrow, strings.ToLower(narrow), strings.ToUpper(narrow)}
}

// containing returns the condition that each word of a text is in one of the columns.
func containing(text string, columns []string) sqldb.Statement {
	// The keys are folded already, and comparing bytes takes half the time.
	const like = ` LIKE CAST(? AS BINARY)`
	where, words := sqldb.Stmt(`TRUE`), strings.Fields(text)
	for _, word := range words[:min(len(words), maxSearchWords)] {
		where.Text += ` AND (` + strings.Join(columns, like+` OR `) + like + `)`
		pattern := sqldb.Containing(scout.SearchKey(word))
		where.Args = append(where.Args, slices.Repeat([]any{pattern}, len(columns))...)
	}
	return where
}

func (s *Store) find(
	ctx context.Context, search Search, labels string, exact sqldb.Statement, columns ...string,
) (found Found, err error) {
	first, err := sqldb.Select[Label](ctx, s.db, labels+`WHERE `+exact.Text+` ORDER BY r.num LIMIT ?`,
		append(exact.Args, search.Limit)...)
	if err != nil {
		return found, err
	}
	skipped := []uint32{0}
	for _, label := range first {
		skipped = append(skipped, label.Num)
	}
	where := containing(search.Text, columns)
	found.Labels, err = sqldb.Select[Label](ctx, s.db,
		labels+`WHERE `+where.Text+` AND r.num > ? AND r.num NOT IN (?) ORDER BY r.num LIMIT ?`,
		append(where.Args, search.After, skipped, search.Limit+1)...)
	if len(found.Labels) > search.Limit {
		found.Labels, found.Next = found.Labels[:search.Limit], found.Labels[search.Limit-1].Num
	}
	if search.After == 0 {
		found.Labels = append(first, found.Labels...)
	}
	return found, err
}

// DropPrunedNames takes out of the search keys the names that pruning has removed, among the candidates numbered from
// first up to but not including end.
func DropPrunedNames(ctx context.Context, db *sqldb.DB, first, end scout.CandidateNum) error {
	return sqldb.ExecIn(ctx, db, `UPDATE candidates c SET search_key = SUBSTRING_INDEX(search_key, '\n', 1)
		WHERE num >= ? AND num < ? AND revision IS NULL
		AND NOT EXISTS (SELECT 1 FROM candidate_versions v WHERE v.num = c.num AND v.name <> '')`, first, end)
}

// FillSearchKeys is a migration: it gives the stored records their search keys.
func (s *Store) FillSearchKeys(ctx context.Context) error {
	ofJob := func(l Label) string { return searchKey(l.ID, l.Title, l.Name) }
	if err := s.fillSearchKeys(ctx, JobTable.IDs, jobLabels, ofJob); err != nil {
		return err
	}
	ofCandidate := func(l Label) string { return searchKey(l.ID, l.Name) }
	return s.fillSearchKeys(ctx, CandidateTable.IDs, candidateLabels, ofCandidate)
}

func (s *Store) fillSearchKeys(ctx context.Context, table, labels string, keyOf func(Label) string) error {
	for last := uint32(0); ; {
		page, err := sqldb.Select[Label](ctx, s.db, labels+`WHERE r.num > ? ORDER BY r.num LIMIT ?`,
			last, sqldb.BatchRows)
		if err != nil || len(page) == 0 {
			return err
		}
		update := sqldb.NewBulk(ctx, s.db, `INSERT INTO `+table+` (num, id, search_key)`,
			`AS new ON DUPLICATE KEY UPDATE search_key = new.search_key`)
		for _, label := range page {
			update.Add(label.Num, label.ID, keyOf(label))
		}
		if err := update.Flush(); err != nil {
			return err
		}
		last = page[len(page)-1].Num
	}
}
