package ledger

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// reached selects the rows of deliveries whose mail has reached the address, or may have.
const reached = `(d.state IN ('claimed', 'sent', 'unknown') OR d.doubted <> '')`

// markServed finds the mailboxes that take one mail a day and have had it from a slot of the date other than except.
func markServed(ctx context.Context, db *sqldb.DB, boxes map[string]*scout.Mailbox, date scout.Date, except int64) error {
	var (
		addresses []string
		members   []scout.CandidateNum
		byMember  = map[scout.CandidateNum]*scout.Mailbox{}
	)
	for address, box := range boxes {
		if box.OneADay {
			addresses, members = append(addresses, address), append(members, box.Members...)
			for _, member := range box.Members {
				byMember[member] = box
			}
		}
	}
	if len(members) == 0 {
		return nil
	}
	var slots []int64
	if err := sqlx.SelectContext(ctx, db, &slots, `SELECT id FROM slots WHERE date = ? AND id <> ?`, date.String(), except); err != nil || len(slots) == 0 {
		return err
	}
	// By candidate too, since the earlier mail may have gone to a former address.
	const others = `SELECT candidate, address FROM deliveries d FORCE INDEX (PRIMARY, by_address) WHERE slot_id IN (?) AND ` + reached
	return sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			member  scout.CandidateNum
			address string
		)
		err := rows.Scan(&member, &address)
		for _, box := range []*scout.Mailbox{byMember[member], boxes[address]} {
			if box != nil && box.OneADay {
				box.Served = true
			}
		}
		return err
	}, others+` AND candidate IN (?) UNION `+others+` AND address IN (?)`, slots, members, slots, addresses)
}
