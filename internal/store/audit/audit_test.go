package audit_test

import (
	"strings"
	"testing"
	"time"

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

func TestSearchingTheLog(t *testing.T) {
	ctx := t.Context()
	db, sql := storetest.OpenWithSQL(t)
	sql.MustExec(`INSERT INTO candidates (num, id, address) VALUES (1, 'c1', 'c1@example.com')`)
	desk, ops := audit.Staff{Actor: "desk"}, audit.Staff{Actor: "ops", Note: "Ticket 100%"}
	require.NoError(t, db.Audit.RecordLook(ctx, desk, "c1", "profile"))
	sql.MustExec(`UPDATE audit_log SET at = at - INTERVAL 2 DAY`)
	for range 2 {
		require.NoError(t, db.Audit.RecordLook(ctx, desk, "c1", "profile"))
		require.NoError(t, db.Audit.RecordLook(ctx, desk, "c2", "profile"))
	}
	require.NoError(t, db.Consent.SupportOptOut(ctx, desk, scout.Subject{Address: "c1@example.com"}))
	require.NoError(t, db.Audit.Record(ctx, ops, "pause", "2026-04-01 morning"))

	all, err := db.Audit.Search(ctx, audit.Filter{}, 10)
	require.NoError(t, err)
	require.Len(t, all, 5, "a look that is repeated at once has one entry")
	pause, optOut, other, look, oldLook := all[0], all[1], all[2], all[3], all[4]
	yesterday := time.Now().Add(-24 * time.Hour)
	for filter, want := range map[audit.Filter][]audit.Entry{
		{Actor: "ops"}:                       {pause},
		{Action: audit.Orders}:               {pause, optOut},
		{Action: audit.Look}:                 {other, look, oldLook},
		{Person: "c1"}:                       {optOut, look, oldLook},
		{Person: "C1@example.com"}:           {optOut, look, oldLook},
		{Person: "c1", From: yesterday}:      {optOut, look},
		{Until: yesterday}:                   {oldLook},
		{Text: "ｔｉｃｋｅｔ"}:                     {pause},
		{Text: "%"}:                          {pause},
		{Text: "_"}:                          {},
		{Actor: "desk", Before: other.Seq}:   {look, oldLook},
		{Actor: "desk", Before: oldLook.Seq}: {},
	} {
		found, err := db.Audit.Search(ctx, filter, 10)
		require.NoError(t, err)
		require.Equal(t, want, found, "%+v", filter)
	}
}
