package retention

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// subjectTables hold rows about a candidate's id, an address or both.
var subjectTables = []string{"optouts", "queued_unsubscribes", "exclusions", "mail_choices", "holds", "import_problems"}

// aboutPerson takes ids and addresses, and selects the rows of such a table that are about them and no other id.
const aboutPerson = `(candidate_id IN (?) OR candidate_id = '' AND address IN (?))`

// person is all the names under which a candidate is stored.
type person struct {
	// num is 0 for an id that only opt-outs, exclusions or the cohort name.
	num scout.CandidateNum
	id  string
	// addresses ends with one that nobody has, so that it can stand in an IN (?).
	addresses []string
}

func notFound(id string) error { return fmt.Errorf("candidate %q: %w", id, sqldb.ErrNotFound) }

func personOf(ctx context.Context, db *sqldb.DB, id string) (person, error) {
	people, err := peopleOf(ctx, db, []string{id})
	if err != nil {
		return person{}, err
	}
	if people[id] == nil {
		return person{}, notFound(id)
	}
	return *people[id], nil
}

// peopleOf finds some ids, and leaves out those that nothing names.
func peopleOf(ctx context.Context, db *sqldb.DB, ids []string) (map[string]*person, error) {
	names, err := storedNames(ctx, db, ids)
	if err != nil {
		return nil, err
	}
	people := map[string]*person{}
	for _, name := range names {
		if people[name.ID] == nil {
			people[name.ID] = &person{id: name.ID}
		}
		p := people[name.ID]
		p.num = max(p.num, name.Num)
		if name.Email != "" && name.Email != placeholder(name.Num) {
			p.addresses = append(p.addresses, scout.Address(name.Email))
		}
	}
	for _, p := range people {
		mistaken, err := records.MistakenAddresses(ctx, db, p.num)
		if err != nil {
			return nil, err
		}
		slices.Sort(p.addresses)
		isMistaken := func(address string) bool { return slices.Contains(mistaken, address) }
		p.addresses = append(slices.DeleteFunc(slices.Compact(p.addresses), isMistaken), sqldb.NoMatch)
	}
	return people, nil
}

// storedName is an id as some row has it, with the number and the address if that row has them.
type storedName struct {
	ID    string             `db:"id"`
	Num   scout.CandidateNum `db:"num"`
	Email string             `db:"email"`
}

func storedNames(ctx context.Context, db *sqldb.DB, ids []string) ([]storedName, error) {
	const joined = `SELECT c.id, c.num, %s AS email FROM candidates c %s WHERE c.id IN (?)`
	queries := []string{
		fmt.Sprintf(joined, `''`, ``),
		fmt.Sprintf(joined, `v.email`, `STRAIGHT_JOIN candidate_versions v ON v.num = c.num`),
		fmt.Sprintf(joined, `v.email`, `STRAIGHT_JOIN consents v ON v.num = c.num`),
		fmt.Sprintf(joined, `d.address`,
			`STRAIGHT_JOIN slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id AND d.candidate = c.num`),
		`SELECT candidate_id, 0, '' FROM cohort_members WHERE candidate_id IN (?)`,
	}
	for _, table := range append([]string{"audit_log"}, subjectTables...) {
		queries = append(queries, `SELECT candidate_id, 0, address FROM `+table+` WHERE candidate_id IN (?)`)
	}
	// Rows about an address alone have an empty id.
	ids = append(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" }), sqldb.NoMatch)
	args := slices.Repeat([]any{ids}, len(queries))
	return sqldb.Select[storedName](ctx, db, strings.Join(queries, ` UNION `), args...)
}
