package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/health"
	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
	"scoutmail/starter"
)

// checkTimeout keeps one silent service from holding up the other checks.
const checkTimeout = 15 * time.Second

// finding is the outcome of one of doctor's checks.
type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// warning is what a check returns for something that works, but perhaps not as meant.
type warning string

func (w warning) Error() string { return string(w) }

// doctor runs the checks in order. Later ones use the connections that earlier ones made.
type doctor struct {
	*app
	db        *store.Store
	starter   *starter.Starter
	diagnosis health.Diagnosis
}

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings and the services",
		Long: `Checks the settings, each service, the schema, the workers, the schedules, the sender, and its SPF,
DKIM and DMARC records. It sends no mail.`,
		Example: "  scoutmail doctor\n  scoutmail doctor --json",
		Args:    cobra.NoArgs,
		// Wrong settings are a finding here, not wrong usage.
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings, failed := (&doctor{app: a}).examine(cmd.Context())
			if err := report(a, asJSON, findings, nil, a.printFindings); err != nil || failed == 0 {
				return err
			}
			return fmt.Errorf("%d of the checks failed", failed)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (d *doctor) examine(ctx context.Context) (findings []finding, failed int) {
	for i, check := range []struct {
		name string
		run  func(context.Context) (string, error)
	}{
		{"settings", d.checkSettings}, {"mysql", d.checkMySQL}, {"solr", d.checkSolr},
		{"temporal", d.checkTemporal}, {"workers", d.checkWorkers}, {"schedules", d.checkSchedules},
		{"relay", d.checkRelay}, {"sender", d.checkSender},
		{"spf", d.inDNS(checkSPF)}, {"dkim", d.inDNS(d.checkDKIM)}, {"dmarc", d.inDNS(checkDMARC)},
	} {
		limited, cancel := context.WithTimeout(ctx, checkTimeout)
		detail, err := check.run(limited)
		cancel()
		f := finding{check.name, "ok", detail}
		if _, mild := errors.AsType[warning](err); mild {
			f.Status, f.Detail = "warning", err.Error()
		} else if err != nil {
			f.Status, f.Detail = "failed", err.Error()
		}
		if f = withDiagnosis(f, err, d.diagnosis); f.Status == "failed" {
			failed++
		}
		// With wrong settings, the other checks might look at the wrong services.
		if findings = append(findings, f); i == 0 && failed > 0 {
			break
		}
		if i == 0 {
			// If there is none, the checks of MySQL and Temporal say why.
			d.diagnosis, _ = d.diagnose(ctx)
		}
	}
	return findings, failed
}

func (a *app) printFindings(findings []finding) error {
	var rows [][]string
	for _, f := range findings {
		for line := range strings.SplitSeq(f.Detail, "\n") {
			rows = append(rows, []string{f.Check, f.Status, line})
			f.Check, f.Status = "", ""
		}
	}
	return printTable(a.stdout, rows)
}

func (d *doctor) checkSettings(context.Context) (string, error) {
	// It is often run on new settings before they are deployed.
	d.overrides.PreferOwn = everySetting
	err := d.loadSettings()
	detail := cmp.Or(d.settings.File, "no settings file") + "; dates in " + d.settings.Zone.String()
	if d.settings.Local {
		detail += "; the local stack in " + d.settings.Home
	}
	return detail, err
}

func (d *doctor) checkMySQL(ctx context.Context) (string, error) {
	db, err := d.openStore(ctx)
	if err != nil {
		return "", err
	}
	d.db = db
	loss, err := db.Restore.Loss(ctx)
	if loss != nil {
		err = errors.New("it was restored from a backup, so all mail is held: " +
			"start with `scoutmail reconcile --dry-run`")
	}
	if err == nil {
		err = checkIdleLimit(ctx, db)
	}
	return "the schema is current", err
}

// checkIdleLimit warns if a session does not get the wait_timeout that it asks for.
func checkIdleLimit(ctx context.Context, db *store.Store) error {
	seconds, err := db.Installation.IdleSeconds(ctx)
	if err != nil || seconds <= int(sqldb.IdleLimit.Seconds()) {
		return err
	}
	return warning(fmt.Sprintf("wait_timeout is %d seconds, so a frozen worker keeps its locks that long; "+
		"behind ProxySQL, set mysql-max_transaction_idle_time to %d", seconds, sqldb.IdleLimit.Milliseconds()))
}

func (d *doctor) checkSolr(ctx context.Context) (string, error) {
	index, err := d.openSolr()
	if err != nil {
		return "", err
	}
	if err := index.Ping(ctx); err != nil {
		return "", err
	}
	held, err := index.Fingerprint(ctx)
	return fmt.Sprintf("collection %s has %s documents", index.Collection(), commas(held.Count)), err
}

func (d *doctor) checkTemporal(ctx context.Context) (string, error) {
	temporal, err := d.openTemporal(ctx)
	if err != nil {
		return "", err
	}
	s := &starter.Starter{Temporal: temporal, Store: d.db, Settings: d.settings}
	// Dialling succeeds whatever the namespace.
	if err = s.Probe(ctx); err == nil && d.db != nil {
		err = s.ClaimNamespace(ctx)
	}
	if err == nil {
		d.starter = s
	}
	return "namespace " + d.settings.Services.TemporalNamespace, err
}

const noTemporal warning = "not checked, since Temporal was not reached"

func (d *doctor) checkWorkers(ctx context.Context) (string, error) {
	if d.starter == nil {
		return "", noTemporal
	}
	workers, err := d.starter.Workers(ctx)
	if err == nil && workers == 0 {
		err = errors.New("none is polling: start one with `scoutmail worker`")
	}
	if err == nil && d.db != nil {
		err = checkAgreement(ctx, d.db)
	}
	return fmt.Sprintf("%d polled in the last minute or so", workers), err
}

func (d *doctor) checkSchedules(ctx context.Context) (string, error) {
	if d.starter == nil {
		return "", noTemporal
	}
	schedules, err := d.starter.Schedules(ctx)
	if err != nil {
		return "", err
	}
	var times, paused []string
	for _, s := range schedules {
		if s.Outdated {
			return "", warning(s.Name + " differs from the settings: run `scoutmail schedule apply`")
		}
		if times = append(times, s.Name+" "+s.At); s.Paused {
			paused = append(paused, s.Name)
		}
	}
	if missing := d.starter.MissingSchedules(schedules); len(missing) > 0 {
		return "", warning(strings.Join(missing, ", ") + " missing: run `scoutmail schedule apply`")
	}
	if len(paused) > 0 {
		return "", warning("paused: " + strings.Join(paused, ", "))
	}
	return strings.Join(times, ", "), nil
}

func (d *doctor) checkRelay(ctx context.Context) (string, error) {
	smtp, err := d.relay()
	if err != nil {
		return "", err
	}
	conn, err := smtp.Dial(ctx)
	if err != nil {
		return "", fmt.Errorf("%s: %w", smtp, err)
	}
	conn.Close()
	return smtp.String() + " takes our connection", nil
}

func (d *doctor) checkSender(context.Context) (string, error) {
	if _, err := d.composer(); err != nil {
		return "", err
	}
	m := &d.settings.Mail
	if m.DKIMKeyFile == "" && m.TestRelay != d.settings.Services.SMTPURL {
		return "", warning("mail from " + m.SenderEmail + " is not signed: " +
			"set SCOUTMAIL_DKIM_KEY_FILE, unless the relay signs it")
	}
	return fmt.Sprintf("%s <%s>, with opt-out pages at %s", m.SenderName, m.SenderEmail, m.PublicURL), nil
}
