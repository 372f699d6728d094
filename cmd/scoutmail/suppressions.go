package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
)

// suppressionFlags choose suppressions on the command line.
type suppressionFlags struct {
	slot, date, since, until, domain, reason string
}

func (f *suppressionFlags) declare(command *cobra.Command, defaultReason scout.OptOutReason) {
	flags := command.Flags()
	flags.StringVar(&f.slot, "slot", "", "only those that followed this slot's mail")
	flags.StringVar(&f.date, "date", "", "the slot's date (default: today)")
	flags.StringVar(&f.since, "since", "", "only those from this time on, such as 2026-04-01 or '2026-04-01 08:00'")
	flags.StringVar(&f.until, "until", "", "only those before this time")
	flags.StringVar(&f.domain, "domain", "", "only the addresses at exactly this domain")
	flags.StringVar(&f.reason, "reason", string(defaultReason), "bounce or complaint")
}

func (f *suppressionFlags) filter(ctx context.Context, db *store.Store,
	zone *time.Location) (consent.SuppressionFilter, error) {
	filter := consent.SuppressionFilter{Reason: scout.OptOutReason(f.reason)}
	if !slices.Contains([]scout.OptOutReason{"", scout.Bounce, scout.Complaint}, filter.Reason) {
		return filter, usageError("--reason is %q, and must be bounce or complaint", f.reason)
	}
	if f.domain != "" {
		address := scout.Address("anyone@" + strings.TrimPrefix(strings.TrimSpace(f.domain), "@"))
		if scout.CheckEmail(address) != nil {
			return filter, usageError("--domain takes a domain, such as example.com")
		}
		filter.Domain = scout.Domain(address)
	}
	var err error
	if filter.Since, err = parseMoment("since", f.since, zone); err != nil {
		return filter, err
	}
	if filter.Until, err = parseMoment("until", f.until, zone); err != nil {
		return filter, err
	}
	filter.Slot, err = f.findSlot(ctx, db, zone)
	return filter, err
}

// findSlot returns nil if no slot is named.
func (f *suppressionFlags) findSlot(ctx context.Context, db *store.Store,
	zone *time.Location) (_ *scout.Slot, err error) {
	key := scout.SlotKey{Date: scout.DateOf(time.Now(), zone), Name: f.slot}
	switch {
	case f.slot == "" && f.date == "":
		return nil, nil
	case f.slot == "":
		return nil, usageError("--date goes with --slot; --since and --until choose by time")
	case f.date != "":
		if key.Date, err = scout.ParseDate(f.date); err != nil {
			return nil, usageError("--date: %v", err)
		}
	}
	return db.Ledger.Slot(ctx, key)
}

// parseMoment reads a flag's time. Empty text gives the zero time.
func parseMoment(flag, text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	layouts := []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly}
	for _, layout := range layouts {
		if moment, err := time.ParseInLocation(layout, text, zone); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, usageError("--%s is %q, and must be like 2026-04-01 or '2026-04-01 08:00'", flag, text)
}

func (a *app) exportSuppressionsCommand() *cobra.Command {
	var flags suppressionFlags
	command := a.storeExport("suppressions", "Bounces and complaints, as `import optouts` reads them",
		func(ctx context.Context, db *store.Store, out *sheet) error {
			filter, err := flags.filter(ctx, db, a.settings.Zone)
			if err != nil {
				return err
			}
			return a.writeOptOuts(out, func(visit func(consent.Notice) error) error {
				return db.Consent.EachSuppression(ctx, filter, visit)
			})
		})
	flags.declare(command, "")
	return command
}

func (a *app) unsuppressCommand() *cobra.Command {
	var (
		flags  suppressionFlags
		by     audit.Staff
		dryRun bool
	)
	command := &cobra.Command{
		Use:   "unsuppress",
		Short: "Lift the bounces of a slot, a period or a domain",
		Long: "Lifts the suppressions that match every flag given. `export suppressions` lists them.\n" +
			"Complaints are lifted only with --reason complaint, and an unsubscribe never.\n" +
			"For one person, use `support unsuppress`.",
		Example: "  scoutmail unsuppress --slot morning --date 2026-04-01 --dry-run\n" +
			"  scoutmail unsuppress --domain example.com --since '2026-04-01 08:00' --note 'routing fault'",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A script's empty variable must not widen the choice.
			for _, name := range []string{"slot", "date", "since", "until", "domain", "reason"} {
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return usageError("--%s is empty", name)
				}
			}
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			filter, err := flags.filter(cmd.Context(), db, a.settings.Zone)
			switch {
			case err != nil:
				return err
			case dryRun:
				return a.countSuppressions(cmd.Context(), db, filter)
			}
			return a.liftSuppressions(cmd.Context(), db, by, filter)
		},
	}
	flags.declare(command, scout.Bounce)
	declareStaff(command, &by)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "count them, and lift none")
	command.MarkFlagsOneRequired("slot", "since", "until", "domain")
	return command
}

func (a *app) countSuppressions(ctx context.Context, db *store.Store, filter consent.SuppressionFilter) error {
	found := 0
	err := db.Consent.EachSuppression(ctx, filter, func(consent.Notice) error {
		found++
		return nil
	})
	if err == nil {
		fmt.Fprintf(a.stdout, "Would lift %s suppressions: %s.\n", commas(found), filter)
	}
	return err
}

func (a *app) liftSuppressions(ctx context.Context, db *store.Store, by audit.Staff,
	filter consent.SuppressionFilter) error {
	lifted, err := db.Consent.LiftSuppressions(ctx, by, filter)
	if err != nil {
		return fmt.Errorf("after lifting %s suppressions: %w", commas(lifted), err)
	}
	fmt.Fprintf(a.stdout, "Lifted %s suppressions: %s.\n", commas(lifted), filter)
	if lifted > 0 {
		fmt.Fprintln(a.stdout, "Their mail resumes after the next match. `scoutmail slot redrive` sends what failed.")
	}
	return nil
}
