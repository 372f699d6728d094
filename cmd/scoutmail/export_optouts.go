package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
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

// stamp writes a time with every digit, so that importing an exported row adds no second copy.
func (a *app) stamp(t time.Time) string { return t.In(a.settings.Zone).Format(time.RFC3339Nano) }

func (a *app) exportUnsubscribes(ctx context.Context, db *store.Store, out *sheet) error {
	return a.writeOptOuts(out, func(visit func(consent.Notice) error) error {
		return db.Consent.EachUnsubscribe(ctx, visit)
	})
}

func (a *app) writeOptOuts(out *sheet, each func(visit func(consent.Notice) error) error) error {
	if err := out.row("candidate_id", "email", "at", "reason", table.SourceColumn); err != nil {
		return err
	}
	return each(func(n consent.Notice) error {
		return out.row(n.CandidateID, n.Address, a.stamp(n.At), n.Reason, string(n.Source))
	})
}

func (a *app) exportBlocks(ctx context.Context, db *store.Store, out *sheet) error {
	if err := out.row("candidate_id", "company_id", "reason", "email", "at", table.SourceColumn); err != nil {
		return err
	}
	return db.Consent.EachBlock(ctx, func(n consent.Notice) error {
		return out.row(n.CandidateID, n.CompanyID, n.Reason, n.Address, a.stamp(n.At), string(n.Source))
	})
}

func (a *app) exportAudit(ctx context.Context, db *store.Store, out *sheet) error {
	if err := out.row("at", "actor", "action", "candidate_id", "email", "object", "note"); err != nil {
		return err
	}
	return db.Audit.Each(ctx, func(e audit.Entry) error {
		return out.row(a.stamp(e.At), e.Actor, e.Action, e.CandidateID, e.Address, e.Object, e.Note)
	})
}
