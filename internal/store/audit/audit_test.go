package audit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestAuditLog(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	by := audit.Staff{Actor: "support", Note: "asked by phone?"}
	who := scout.Subject{CandidateID: "c1", Address: "c1@example.com"}
	require.ErrorContains(t, db.Audit.Record(ctx, audit.Staff{Actor: " "}, "pause", ""), "needs the name")
	require.NoError(t, db.Audit.Record(ctx, by, "pause", strings.Repeat("あ", 300)))
	require.NoError(t, db.Consent.SupportOptOut(ctx, by, who))

	var entries []audit.Entry
	require.NoError(t, db.Audit.Each(ctx, func(e audit.Entry) error {
		entries = append(entries, e)
		return nil
	}))
	require.Len(t, entries, 2)
	require.Equal(t, strings.Repeat("あ", 85), entries[0].Object, "a long object is cut to fit")
	last := entries[1]
	require.Equal(t, audit.Entry{Staff: by, Subject: who, Action: "optout", Seq: last.Seq, At: last.At}, last)
	require.False(t, last.At.IsZero())

	recent, err := db.Audit.Recent(ctx, 1)
	require.NoError(t, err)
	require.Equal(t, []audit.Entry{last}, recent)
}
