package imports_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestImports(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	begin := func(t *testing.T, source string) imports.Mode {
		mode, err := db.Imports.Begin(ctx, "companies", source)
		require.NoError(t, err)
		return mode
	}
	end := func(t *testing.T, mode imports.Mode, state imports.State, doubts string) {
		require.NoError(t, db.Imports.End(ctx, imports.Import{ID: mode.ImportID(), State: state, Doubts: doubts}))
	}
	write := func(mode imports.Mode, company string) error {
		_, err := db.Companies.PutAffiliations(ctx, mode, []scout.Affiliation{{CompanyID: company, ParentID: "group"}})
		return err
	}

	t.Run("the log has the revisions written until an undo begins", func(t *testing.T) {
		mode := begin(t, "file.csv")
		require.NoError(t, write(mode, "a"))
		require.NoError(t, write(mode, "b"))
		end(t, mode, imports.Undoing, "")
		require.ErrorContains(t, write(mode, "c"), "undone")
		end(t, mode, imports.Done, "")

		revision, err := db.Revision(ctx)
		require.NoError(t, err)
		latest, err := db.Imports.Latest(ctx, 1)
		require.NoError(t, err)
		require.Equal(t, []imports.Import{{
			ID: mode.ImportID(), Kind: "companies", Source: "file.csv", StartedAt: latest[0].StartedAt,
			State: imports.Undoing, FirstRevision: revision - 1, LastRevision: revision,
		}}, latest)
	})

	t.Run("a refusal is reported until a good import follows", func(t *testing.T) {
		end(t, begin(t, "nightly"), imports.Refused, "too few rows")
		refused, err := db.Imports.Refused(ctx, []string{"nightly"})
		require.NoError(t, err)
		require.Len(t, refused, 1)
		end(t, begin(t, "nightly"), imports.Done, "")
		refused, err = db.Imports.Refused(ctx, []string{"nightly"})
		require.NoError(t, err)
		require.Empty(t, refused)
	})

	t.Run("the time of a pull never goes back", func(t *testing.T) {
		at := time.Date(2026, 4, 1, 3, 0, 0, 0, time.UTC)
		require.NoError(t, db.Imports.RecordPull(ctx, "jobs", at))
		require.NoError(t, db.Imports.RecordPull(ctx, "jobs", at.Add(-time.Hour)))
		pulls, err := db.Imports.Pulls(ctx)
		require.NoError(t, err)
		require.Equal(t, map[string]time.Time{"jobs": at}, pulls)
	})
}
