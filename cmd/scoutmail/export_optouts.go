package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/store"
)

// optOutExports returns the subcommands of export that list what candidates, relays and staff have asked for.
func (a *app) optOutExports() []*cobra.Command {
	return []*cobra.Command{
		a.storeExport("optouts", "Unsubscribes, as `import optouts` reads them", a.exportUnsubscribes),
		a.exportSuppressionsCommand(),
		a.storeExport("blocks", "Blocked employers, as `import exclusions` reads them", a.exportBlocks),
		a.storeExport("audit", "What support staff have done", a.exportAudit),
	}
}

// stamp keeps every digit, so that a row read back is known for the same one.
func (a *app) stamp(t time.Time) string { return t.In(a.settings.Zone).Format(time.RFC3339Nano) }

func (a *app) exportUnsubscribes(ctx context.Context, db *store.Store, out *sheet) error {
	return a.writeOptOuts(out, func(visit func(store.Notice) error) error { return db.EachUnsubscribe(ctx, visit) })
}

func (a *app) writeOptOuts(out *sheet, each func(visit func(store.Notice) error) error) error {
	if err := out.row("candidate_id", "email", "at", "reason", table.SourceColumn); err != nil {
		return err
	}
	return each(func(n store.Notice) error {
		return out.row(n.CandidateID, n.Address, a.stamp(n.At), n.Reason, string(n.Source))
	})
}

func (a *app) exportBlocks(ctx context.Context, db *store.Store, out *sheet) error {
	if err := out.row("candidate_id", "company_id", "reason", "email", "at", table.SourceColumn); err != nil {
		return err
	}
	return db.EachBlock(ctx, func(n store.Notice) error {
		return out.row(n.CandidateID, n.CompanyID, n.Reason, n.Address, a.stamp(n.At), string(n.Source))
	})
}

func (a *app) exportAudit(ctx context.Context, db *store.Store, out *sheet) error {
	if err := out.row("at", "actor", "action", "candidate_id", "email", "object", "note"); err != nil {
		return err
	}
	return db.EachAuditEntry(ctx, func(e store.AuditEntry) error {
		return out.row(a.stamp(e.At), e.Actor, e.Action, e.CandidateID, e.Address, e.Object, e.Note)
	})
}
