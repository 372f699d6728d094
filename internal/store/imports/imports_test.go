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
		mode, err := db.Imports.BeginImport(ctx, "companies", source)
		require.NoError(t, err)
		return mode
	}
	end := func(t *testing.T, mode imports.Mode, state imports.ImportState, doubts string) {
		require.NoError(t, db.Imports.EndImport(ctx, imports.Import{ID: mode.ImportID(), State: state, Doubts: doubts}))
	}
	write := func(mode imports.Mode, company string) error {
		_, err := db.Companies.PutAffiliations(ctx, mode, []scout.Affiliation{{CompanyID: company, ParentID: "group"}})
		return err
	}

	t.Run("the log has the revisions written until an undo begins", func(t *testing.T) {
		mode := begin(t, "file.csv")
		require.NoError(t, write(mode, "a"))
		require.NoError(t, write(mode, "b"))
		end(t, mode, imports.ImportUndoing, "")
		require.ErrorContains(t, write(mode, "c"), "undone")
		end(t, mode, imports.ImportDone, "")

		revision, err := db.Revision(ctx)
		require.NoError(t, err)
		latest, err := db.Imports.Imports(ctx, 1)
		require.NoError(t, err)
		require.Equal(t, []imports.Import{{
			ID: mode.ImportID(), Kind: "companies", Source: "file.csv", StartedAt: latest[0].StartedAt,
			State: imports.ImportUndoing, FirstRevision: revision - 1, LastRevision: revision,
		}}, latest)
	})

	t.Run("a refusal is reported until a good import follows", func(t *testing.T) {
		end(t, begin(t, "nightly"), imports.ImportRefused, "too few rows")
		refused, err := db.Imports.RefusedImports(ctx, []string{"nightly"})
		require.NoError(t, err)
		require.Len(t, refused, 1)
		end(t, begin(t, "nightly"), imports.ImportDone, "")
		refused, err = db.Imports.RefusedImports(ctx, []string{"nightly"})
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
