package rollout_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestRollout(t *testing.T) {
	ctx, db, by := t.Context(), storetest.Open(t), audit.Staff{Actor: "tester"}
	s := db.Rollout
	want := func(t *testing.T, want scout.Rollout) {
		got, err := s.Rollout(ctx)
		require.NoError(t, err)
		require.Equal(t, want, *got)
	}

	t.Run("limits read back, and every change raises the version", func(t *testing.T) {
		none := map[string]scout.EmployerLimit{}
		want(t, scout.Rollout{Share: scout.Everyone, Employers: none})

		allowlist := scout.Allowlist{"@staff.example", "a@mail.example"}
		require.NoError(t, s.SetAllowlist(ctx, by, allowlist))
		require.NoError(t, s.SetDailyCap(ctx, by, scout.Some(0)))
		require.NoError(t, s.SetCohortShare(ctx, by, 250))
		require.NoError(t, s.SetEmployerStopped(ctx, by, "co", true))
		require.NoError(t, s.SetEmployerQuota(ctx, by, "co", scout.Some(3)))
		want(t, scout.Rollout{
			Version: 5, Allowlist: allowlist, DailyCap: scout.Some(0), Share: 250,
			Employers: map[string]scout.EmployerLimit{
				"co": {Stopped: true, CompanyTerms: scout.CompanyTerms{DailyQuota: scout.Some(3)}},
			},
		})

		require.NoError(t, s.SetAllowlist(ctx, by, nil))
		require.NoError(t, s.SetDailyCap(ctx, by, scout.Opt[int]{}))
		require.NoError(t, s.SetEmployerStopped(ctx, by, "co", false))
		require.NoError(t, s.SetEmployerQuota(ctx, by, "co", scout.Opt[int]{}))
		want(t, scout.Rollout{Version: 9, Share: 250, Employers: none})
	})

	t.Run("a listed cohort takes in all who share a member's address", func(t *testing.T) {
		const shared, other = "shared@mail.example", "other@mail.example"
		people := []scout.Candidate{{ID: "a", Email: shared}, {ID: "b", Email: shared}, {ID: "c", Email: other}}
		require.NoError(t, db.Records.PutCandidates(ctx, people))
		require.NoError(t, s.SetCohortList(ctx, by, []string{"c"}))
		require.NoError(t, s.SetCohortList(ctx, by, []string{"a", "a", "not yet known"}))

		cohort, err := s.Cohort(ctx)
		require.NoError(t, err)
		members := []scout.Subject{{CandidateID: "a", Address: shared}, {CandidateID: "b", Address: shared}}
		require.Equal(t, members, cohort)
		listed, err := s.Listed(ctx, &scout.Rollout{Listed: true}, []string{shared, other})
		require.NoError(t, err)
		require.Equal(t, map[string]bool{shared: true}, listed)
	})

	t.Run("an order that changes nothing says so, and is not logged", func(t *testing.T) {
		logged := func() (entries int) {
			require.NoError(t, db.Audit.Each(ctx, func(audit.Entry) error { entries++; return nil }))
			return entries
		}
		who := scout.Subject{CandidateID: "c", Address: "other@mail.example"}
		for name, order := range map[string]func() error{
			"allowlist": func() error { return s.SetAllowlist(ctx, by, scout.Allowlist{"@a.example"}) },
			"cap":       func() error { return s.SetDailyCap(ctx, by, scout.Some(7)) },
			"warm-up":   func() error { return s.StartWarmUp(ctx, by, 5, 500) },
			"share":     func() error { return s.SetCohortShare(ctx, by, 100) },
			"list":      func() error { return s.SetCohortList(ctx, by, []string{"b", "a", "b"}) },
			"stop":      func() error { return s.SetEmployerStopped(ctx, by, "new", true) },
			"quota":     func() error { return s.SetEmployerQuota(ctx, by, "new", scout.Some(2)) },
			"shadow":    func() error { return db.Ledger.SetShadow(ctx, by, true) },
			"block":     func() error { return db.Consent.SupportBlock(ctx, by, who, "co") },
			"frequency": func() error { return db.Consent.SupportFrequency(ctx, by, who, scout.Weekly) },
			"pause":     func() error { return db.Consent.SupportPause(ctx, by, who, 30_000) },
		} {
			before := logged()
			require.NoError(t, order(), name)
			require.ErrorIs(t, order(), scout.ErrUnchanged, name)
			require.Equal(t, before+1, logged(), name)
		}
		require.ErrorIs(t, s.SetEmployerStopped(ctx, by, "never stopped", false), scout.ErrUnchanged)
		require.ErrorIs(t, s.SetEmployerQuota(ctx, by, "never limited", scout.Opt[int]{}), scout.ErrUnchanged)
	})
}
