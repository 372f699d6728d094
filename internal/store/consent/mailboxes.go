package consent

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Mailbox returns the candidates at an address, and their current refusals.
func (s *Store) Mailbox(ctx context.Context, address string) (*scout.Mailbox, error) {
	boxes, err := s.mailboxes(ctx, []string{address}, math.MaxInt32)
	return boxes[address], err
}

// MailboxOf returns the Mailbox of the address that the subject has now.
func (s *Store) MailboxOf(ctx context.Context, who scout.Subject) (*scout.Mailbox, error) {
	current, err := records.CurrentAddresses(ctx, s.db, []string{who.CandidateID})
	if err != nil {
		return nil, err
	}
	return s.Mailbox(ctx, cmp.Or(current[who.CandidateID], who.Address))
}

// Mailboxes returns a Mailbox, perhaps empty, for each address. Every claim calls it, so it makes four queries at most.
// A placeholder costs one more, and comes without its members, who may be most of the candidates.
func (s *Store) Mailboxes(ctx context.Context, addresses []string) (map[string]*scout.Mailbox, error) {
	return s.mailboxes(ctx, addresses, scout.MaxSharers)
}

func (s *Store) mailboxes(ctx context.Context, addresses []string, maxMembers int) (map[string]*scout.Mailbox, error) {
	r := &mailboxReader{
		db:        s.db,
		byAddress: make(map[string]*scout.Mailbox, len(addresses)),
		byID:      make(map[string]*scout.Mailbox, len(addresses)),
	}
	if len(addresses) == 0 {
		return r.byAddress, nil
	}
	for _, address := range addresses {
		if r.byAddress[address] == nil {
			r.byAddress[address], r.addresses = new(scout.Mailbox), append(r.addresses, address)
		}
	}
	current, err := r.readMembers(ctx, maxMembers)
	if err != nil || len(r.addresses) == 0 {
		return r.byAddress, err
	}
	if err := r.readVersions(ctx, current); err != nil {
		return nil, err
	}
	if err := r.readRefusals(ctx); err != nil {
		return nil, err
	}
	return r.byAddress, companies.AddMeanings(ctx, s.db, r.byAddress)
}

// mailboxReader fills the mailboxes of some addresses. byID finds the same mailboxes by their members' ids.
type mailboxReader struct {
	db              *sqldb.DB
	addresses       []string
	byAddress, byID map[string]*scout.Mailbox
}

// member is a candidate at an address.
type member struct {
	scout.Subject
	Num       scout.CandidateNum `db:"num"`
	Retired   bool               `db:"retired"`
	Forgotten bool               `db:"forgotten"`
}

// findMembers marks the placeholders, and returns the candidates at each address that has at most maxMembers.
func (r *mailboxReader) findMembers(ctx context.Context, maxMembers int) ([]member, error) {
	const query = `SELECT num, id AS candidate_id, address, revision IS NULL AS retired,
		address_forgotten AS forgotten
		FROM ` + sqldb.TextList + ` a STRAIGHT_JOIN candidates FORCE INDEX (by_address) ON address = a.item LIMIT ?`
	for len(r.addresses) > 0 {
		// If this limit cuts the result short, some address has too many members, and the query runs again without it.
		limit := len(r.byAddress)*maxMembers + 1
		members, err := sqldb.Select[member](ctx, r.db, query, sqldb.TextListValue(r.addresses), limit)
		counts := make(map[string]int, len(r.addresses))
		for _, m := range members {
			if counts[m.Address]++; counts[m.Address] > scout.MaxSharers {
				r.byAddress[m.Address].Placeholder = true
			}
		}
		tooMany := func(address string) bool { return counts[address] > maxMembers }
		if err != nil || !slices.ContainsFunc(r.addresses, tooMany) {
			return members, err
		}
		r.addresses = slices.DeleteFunc(slices.Clone(r.addresses), tooMany)
	}
	return nil, nil
}

// readMembers adds the candidates at each address, and returns those who are not retired.
func (r *mailboxReader) readMembers(ctx context.Context, maxMembers int) (current []scout.CandidateNum, err error) {
	members, err := r.findMembers(ctx, maxMembers)
	for _, m := range members {
		box := r.byAddress[m.Address]
		r.byID[m.CandidateID] = box
		if m.Forgotten {
			box.Forgotten = append(box.Forgotten, m.Num)
		}
		box.Members = append(box.Members, m.Num)
		if !m.Retired {
			current = append(current, m.Num)
		}
	}
	return current, err
}

// readVersions adds the current records of some members, and the companies that those records block.
func (r *mailboxReader) readVersions(ctx context.Context, members []scout.CandidateNum) error {
	versions, err := records.New(r.db).CurrentCandidates(ctx, members)
	for _, c := range versions {
		// An import may have changed the address since readMembers.
		if box := r.byAddress[scout.Address(c.Email)]; box == r.byID[c.ID] {
			box.Current = append(box.Current, c)
			box.BlockedCompanies = append(box.BlockedCompanies, c.Avoids()...)
		}
	}
	return err
}

// refusalRow is a row of any table of refusals. The columns that its own table lacks are zero.
type refusalRow struct {
	scout.Subject
	Reason      scout.OptOutReason `db:"reason"`
	At          sqldb.TimeColumn   `db:"at"`
	JobID       string             `db:"job_id"`
	CompanyID   string             `db:"company_id"`
	Frequency   scout.Frequency    `db:"frequency"`
	PausedUntil sql.NullTime       `db:"paused_until"`
	Held        bool               `db:"held"`
	// FoundByID reports that the row was found by its candidate, and not by its address.
	FoundByID bool `db:"found_by_id"`
}

// refusalsQuery reads the five tables in one statement, so it sees them all at the same moment. Its arguments are
// the ids and the addresses.
var refusalsQuery = func() string {
	var selects []string
	add := func(table, idIndex, condition, columns string) {
		for _, by := range []struct{ id, list, index, column string }{
			{"TRUE", "ids", idIndex, "candidate_id"}, {"FALSE", "addresses", "by_address", "address"},
		} {
			selects = append(selects, fmt.Sprintf(`SELECT %s AS found_by_id, candidate_id, address, %s
				FROM %s STRAIGHT_JOIN %s o FORCE INDEX (%s) ON o.%s = item WHERE %s AND %s`,
				by.id, columns, by.list, table, by.index, by.column, sqldb.HasRows(table), condition))
		}
	}
	add("optouts", "by_candidate", sqldb.InForce("o"),
		`reason, at, '' AS job_id, '' AS company_id, '' AS frequency, NULL AS paused_until, 0 AS held`)
	add("queued_unsubscribes", "by_candidate", "TRUE", `'unsubscribe', at, '', '', '', NULL, 0`)
	add("exclusions", "by_candidate", sqldb.InForce("o"), `'', NULL, job_id, company_id, '', NULL, 0`)
	add("mail_choices", "PRIMARY", "TRUE", `'', NULL, '', '', COALESCE(frequency, ''), paused_until, 0`)
	add("holds", "by_candidate", "TRUE", `'', NULL, '', '', '', NULL, 1`)
	list := `(SELECT DISTINCT item FROM ` + sqldb.TextList + ` list)`
	return `WITH ids AS ` + list + `, addresses AS ` + list + ` ` + strings.Join(selects, ` UNION ALL `)
}()

// readRefusals also asks about an address that no candidate has, since it may still have opted out.
func (r *mailboxReader) readRefusals(ctx context.Context) error {
	ids := slices.Collect(maps.Keys(r.byID))
	return sqldb.Each(ctx, r.db, func(row refusalRow) {
		// A row covers two mailboxes if its candidate has moved to another address.
		about := scout.OptOut{Subject: row.Subject, Reason: row.Reason}.About()
		if box := r.byAddress[row.Address]; !row.FoundByID {
			row.addTo(box)
		} else if own := r.byID[about.CandidateID]; own != nil && own != box {
			row.addTo(own)
		}
	}, refusalsQuery, sqldb.TextListValue(ids), sqldb.TextListValue(r.addresses))
}

func (row refusalRow) addTo(box *scout.Mailbox) {
	choice := scout.MailChoice{Frequency: row.Frequency}
	if row.PausedUntil.Valid {
		choice.PausedUntil = scout.DateOf(row.PausedUntil.Time, time.UTC)
	}
	box.Choice = box.Choice.Stricter(choice)
	box.Held = box.Held || row.Held
	if row.Reason != "" {
		box.OptOuts = append(box.OptOuts, scout.OptOut{Reason: row.Reason, At: time.Time(row.At)})
	}
	if row.JobID != "" {
		box.ExcludedJobs = append(box.ExcludedJobs, row.JobID)
	}
	if row.CompanyID != "" {
		box.BlockedCompanies = append(box.BlockedCompanies, row.CompanyID)
	}
}
