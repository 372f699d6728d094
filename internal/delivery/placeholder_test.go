package delivery

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func TestAPlaceholderAddressGetsNoMailAndItsMembersAreNotLoaded(t *testing.T) {
	const placeholder, family = "noreply@mail.example", "family@mail.example"
	w := newWorld(t, 1, 5*scout.MaxSharers+1, nil)
	for i := range 5 * scout.MaxSharers {
		w.candidates[i].Email = placeholder
		if i%5 == 1 {
			w.candidates[i].Email = family
		}
	}
	slot := w.morning()
	boxes, err := w.db.Consent.Mailboxes(w.ctx, []string{placeholder, family})
	must(t, err)
	require.Equal(t, &scout.Mailbox{Placeholder: true}, boxes[placeholder])
	require.Len(t, boxes[family].Current, scout.MaxSharers)

	require.Equal(t, 2, w.dispatch(slot).Tally.Sent)
	require.NotContains(t, w.server.Counts(), placeholder)
	require.Equal(t, reason.PlaceholderAddress, w.deliveries(slot)[0].Reason.Code)
}
