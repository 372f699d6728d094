package delivery

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

func TestWhatTheRelaySaysIsKeptForLaterReports(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 3, at(relaytest.EndOfData, func(recipient string) relaytest.Action {
		return map[string]relaytest.Action{
			address(1): {Reply: "250 Ok 0100-relay-id-000000"},
			address(2): {Reply: "552 5.2.2 Mailbox full"},
		}[recipient]
	}))
	w.opts.Composer.BounceAddress = "bounces+{id}@jobs.example"
	key := w.morning()
	w.wantEnd(key, scout.Tally{Planned: 3, Sent: 2, Failed: 1})

	mail, err := w.db.Ledger.MailByID(w.ctx, nil, []string{"0100-relay-id-000000"})
	must(t, err)
	require.Equal(t, address(1), mail.Address)

	slot, err := w.db.Ledger.Slot(w.ctx, key)
	must(t, err)
	var senders []string
	for _, message := range w.server.Messages() {
		senders = append(senders, message.From)
	}
	require.Contains(t, senders, "bounces+"+slot.MailID(3)+"@jobs.example")

	var kinds string
	must(t, w.sql().QueryRowContext(w.ctx, `SELECT GROUP_CONCAT(kind) FROM mail_reports`).Scan(&kinds))
	require.Equal(t, string(scout.SoftBounce), kinds)
}
