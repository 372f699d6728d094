package delivery_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/delivery"
	"scoutmail/internal/explain"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func TestLookupShowsThingsAsTheyStoodThen(t *testing.T) {
	t.Parallel()
	db := delivery.MailedThenChanged(t)

	found, err := explain.Lookup(t.Context(), db, " C1@Mail.example", "jobs.example")
	require.NoError(t, err)
	mail := found.Mails[0]
	require.Equal(t, scout.Sent, mail.State)
	require.EqualValues(t, 1e9, mail.ConsentedAt.Unix())
	require.Equal(t, "Role 1.", mail.Jobs[0].Title)
	require.EqualValues(t, 900_001, mail.Jobs[0].Score)
	require.Equal(t, []reason.Reason{{Code: reason.FitsSkills, Text: "Go"}}, mail.Jobs[0].Reasons)

	found, err = explain.Lookup(t.Context(), db, "<"+mail.MessageID+">", "jobs.example")
	require.NoError(t, err)
	require.Equal(t, "c1@mail.example", found.Address)
	require.Len(t, found.Mails, 1)

	_, err = explain.Lookup(t.Context(), db, "c1", "jobs.example")
	require.ErrorIs(t, err, explain.ErrLookup)
}
