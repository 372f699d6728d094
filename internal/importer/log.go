package importer

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"scoutmail/internal/store/imports"
)

// logged runs an import under an entry in the log of imports, by which it can be undone.
func (s *session) logged(ctx context.Context, kind Kind, run func(context.Context, *session) error) (err error) {
	if s.DryRun {
		return run(ctx, s)
	}
	if s.mode, err = s.db.Imports.Begin(ctx, string(kind), s.source.Name); err != nil {
		return err
	}
	err = run(ctx, s)
	ended := imports.Import{
		ID: s.mode.ImportID(), State: imports.Done, Doubts: strings.Join(s.doubts, "; "),
		Added: s.summary.Added, Updated: s.summary.Updated, Retired: s.summary.Retired,
		Rejected: s.summary.Rejected, Withheld: s.summary.Withheld,
	}
	if errors.Is(err, ErrMassChange) || errors.Is(err, ErrInUse) {
		ended.State = imports.Refused
	} else if err != nil {
		ended.State = imports.Failed
	}
	return cmp.Or(err, s.db.Imports.End(ctx, ended))
}
