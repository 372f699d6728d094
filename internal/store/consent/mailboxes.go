package consent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Mailbox returns what stands between an address and its mail now.
func (s *Store) Mailbox(ctx context.Context, address string) (*scout.Mailbox, error) {
	boxes, err := s.Mailboxes(ctx, []string{address})
	return boxes[address], err
}

// Mailboxes returns a Mailbox, perhaps empty, for each address.
func (s *Store) Mailboxes(ctx context.Context, addresses []string) (map[string]*scout.Mailbox, error) {
	db := s.db
	byAddress, byID := make(map[string]*scout.Mailbox, len(addresses)), make(map[string]*scout.Mailbox, len(addresses))
	for _, address := range addresses {
		byAddress[address] = new(scout.Mailbox)
	}
	if len(addresses) == 0 {
		return byAddress, nil
	}
	if err := loadMembers(ctx, db, addresses, byAddress, byID); err != nil {
		return nil, err
	}
	// An address that no candidate has may still have opted out.
	ids := slices.AppendSeq([]string{sqldb.Nobody}, maps.Keys(byID))
	// eachAbout reads the rows of a table of subjects, once for each mailbox that they cover.
	eachAbout := func(table, columns string, into []any, visit func(*scout.Mailbox)) error {
		standing := fmt.Sprint(` AND until_revision = `, sqldb.StillCurrent)
		if table == "holds" {
			standing = ""
		}
		return sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
			var id, address string
			err := rows.Scan(append([]any{&id, &address}, into...)...)
			for _, box := range slices.Compact([]*scout.Mailbox{byID[id], byAddress[address]}) {
				if box != nil {
					visit(box)
				}
			}
			return err
		}, `SELECT candidate_id, address, `+columns+` FROM `+table+` FORCE INDEX (by_candidate, by_address)
			WHERE `+covering+standing, ids, addresses)
	}
	var optOut scout.OptOut
	if err := eachAbout("optouts", "reason, at", []any{&optOut.Reason, &optOut.At}, func(box *scout.Mailbox) {
		box.OptOuts = append(box.OptOuts, optOut)
	}); err != nil {
		return nil, err
	}
	if err := eachAbout("daily_limits", "TRUE", []any{new(bool)}, func(box *scout.Mailbox) { box.OneADay = true }); err != nil {
		return nil, err
	}
	if err := eachAbout("holds", "TRUE", []any{new(bool)}, func(box *scout.Mailbox) { box.Held = true }); err != nil {
		return nil, err
	}
	var job, company string
	if err := eachAbout("exclusions", "job_id, company_id", []any{&job, &company}, func(box *scout.Mailbox) {
		if job != "" {
			box.ExcludedJobs = append(box.ExcludedJobs, job)
		}
		if company != "" {
			box.BlockedCompanies = append(box.BlockedCompanies, company)
		}
	}); err != nil {
		return nil, err
	}
	return byAddress, companies.AddMeanings(ctx, db, byAddress)
}

func loadMembers(ctx context.Context, db *sqldb.DB, addresses []string, byAddress, byID map[string]*scout.Mailbox) error {
	var current []scout.CandidateNum
	err := sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			num         scout.CandidateNum
			id, address string
			live        bool
			forgotten   bool
		)
		if err := rows.Scan(&num, &id, &address, &live, &forgotten); err != nil {
			return err
		}
		box := byAddress[address]
		box.Forgotten = forgotten
		byID[id], box.Members = box, append(box.Members, num)
		if live {
			current = append(current, num)
		}
		return nil
	}, `SELECT num, id, address, revision IS NOT NULL, `+forgotten.AddressIsForgotten+`
		FROM candidates FORCE INDEX (by_address) WHERE address IN (?)`, addresses)
	if err != nil || len(current) == 0 {
		return err
	}
	return sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		c, err := records.ScanCandidate(rows)
		// An import may have changed the address since the query above.
		if box := byAddress[scout.Address(c.Email)]; err == nil && box == byID[c.ID] {
			box.Current, box.BlockedCompanies = append(box.Current, c), append(box.BlockedCompanies, c.Avoids()...)
		}
		return err
	}, `SELECT c.num, c.id, v.revision, v.text_revision, v.text_digest, `+records.MemberFields+`
		FROM candidates c STRAIGHT_JOIN candidate_versions v ON v.num = c.num AND v.revision = c.revision WHERE c.num IN (?)`, current)
}

// MailboxOf returns what stands between the subject and their mail, at the address that they have now.
func (s *Store) MailboxOf(ctx context.Context, who scout.Subject) (*scout.Mailbox, error) {
	current, err := records.CurrentAddresses(ctx, s.db, []string{who.CandidateID})
	if err != nil {
		return nil, err
	}
	return s.Mailbox(ctx, cmp.Or(current[who.CandidateID], who.Address))
}
