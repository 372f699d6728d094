package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
)

func (a *app) supportLookupCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "lookup ADDRESS|MESSAGE-ID",
		Short: "Show what was sent, with the consent, scores and reasons as they stood then",
		Example: `  scoutmail support lookup taro@example.com
  scoutmail support lookup '<12-345.6f1c2a9e0b7d4c35@jobs.example>' --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			found, err := explain.Lookup(cmd.Context(), db, args[0], scout.Domain(a.settings.Mail.SenderEmail))
			if errors.Is(err, explain.ErrLookup) {
				return usageError("%w", err)
			}
			return report(a, asJSON, found, err, a.printAddressReport)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (a *app) printAddressReport(d *explain.AddressReport) error {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "none"
		}
		return t.In(a.settings.Zone).Format(time.DateTime)
	}
	listed := func(items []string) string { return cmp.Or(oneLine(strings.Join(items, ", ")), "none") }
	var optOuts []string
	for _, o := range d.OptOuts {
		optOuts = append(optOuts, fmt.Sprintf("%s at %s", o.Reason, when(o.At)))
	}
	fmt.Fprintf(a.stdout, "%s, now\n  Candidates: %s\n  Opt-outs: %s\n  Blocked employers: %s\n",
		d.Address, listed(d.CandidateIDs), listed(optOuts), listed(d.Blocks))
	fmt.Fprintf(a.stdout, "  Frequency: %s\n", d.Frequency)
	if d.PausedUntil > a.today() {
		fmt.Fprintf(a.stdout, "  Paused until: %s\n", d.PausedUntil)
	}
	if len(d.Mails) == 0 {
		fmt.Fprintln(a.stdout, "\nThe ledger has no mail to this address, and none with this Message-ID.")
	}
	for _, m := range d.Mails {
		fmt.Fprintf(a.stdout, "\n%s: %s at %s\n", m.SlotKey, m.State, when(m.At))
		if m.Reason.Given() {
			fmt.Fprintf(a.stdout, "  Reason: %s\n", oneLine(m.Reason.String()))
		}
		fmt.Fprintf(a.stdout, "  Message-ID: <%s>\n  Candidate: %s\n  Consent: %s\n",
			m.MessageID, oneLine(m.CandidateID), when(m.ConsentedAt))
		for _, job := range m.Jobs {
			fmt.Fprintf(a.stdout, "  Job %s, score %s, scout id %s: %s, at %s\n",
				oneLine(job.JobID), job.Score, job.ScoutID,
				oneLine(job.Title), oneLine(cmp.Or(job.CompanyName, job.CompanyID)))
			if job.Doubted {
				fmt.Fprintln(a.stdout, "    only in an earlier attempt, which may have arrived")
			}
			for _, reason := range job.Reasons {
				fmt.Fprintf(a.stdout, "    %s\n", reason)
			}
		}
	}
	return nil
}
