package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"scoutmail/internal/config"
)

func TestExitStatusesAndMessagesWithNoServices(t *testing.T) {
	for _, c := range []struct {
		args, variable string
		status         int
		mention        string
	}{
		{"--help", "", exitDone, "Match and mail"},
		{"help settings", "", exitDone, "SCOUTMAIL_QUIET_HOURS=22:00-07:00"},
		{"help settings", "SCOUTMAIL_SHORTLIST=3", exitDone, "SCOUTMAIL_SHORTLIST_SIZE=20"},
		{"completion bash", "SCOUTMAIL_SHORTLIST=3", exitDone, "bash completion"},
		{"__complete import j", "", exitDone, "jobs\ncandidates\n"},
		{"__complete slot pause --slot n", "SCOUTMAIL_SLOTS=noon=12:00", exitDone, "noon\n"},
		{"__complete schedule pause --slots noon=12:00 n", "", exitDone, "noon\nmatch\nprune\n"},
		{"run --slot morning --jobs-per-mail 1", "", exitUsage, "no effect"},
		{"run --slot morning", "SCOUTMAIL_JOBS_PER_MAIL=1", exitFailed, "scoutmail up"},
		{"prune --keep-runs 1", "", exitUsage, "no effect"},
		{"prune", "SCOUTMAIL_KEEP_RUNS=1", exitFailed, "scoutmail up"},
		{"mail --slot morning --jobs-per-mail 1 --dry-run", "", exitFailed, "scoutmail up"},
		{"import jobs - --map title", "", exitUsage, "--map"},
		{"down", "", exitDone, "is down"},
		{"nonsense", "", exitUsage, "unknown command"},
		{"match --nonsense", "", exitUsage, "unknown flag"},
		{"match extra", "", exitUsage, "extra"},
		{"export", "", exitUsage, "shortlists"},
		{"export nonsense", "", exitUsage, "shortlists"},
		{"demo --jobs 0", "", exitUsage, "--jobs"},
		{"status", "SCOUTMAIL_SHORTLIST=3", exitUsage, "no such setting"},
		{"status", "", exitFailed, "scoutmail up"},
		{"env", "", exitFailed, "scoutmail up"},
		{"status", "TEMPORAL_NAMESPACE=ours", exitFailed, "SCOUTMAIL_MYSQL_DSN is not set"},
	} {
		var said strings.Builder
		environ := []string{"SCOUTMAIL_HOME=" + t.TempDir(), c.variable}
		status := run(t.Context(), strings.Fields(c.args), environ, strings.NewReader(""), &said, &said)
		if status != c.status || !strings.Contains(said.String(), c.mention) {
			t.Errorf("%s %s exits with %d, want %d and %q:\n%s", c.variable, c.args, status, c.status, c.mention, &said)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		if command.Runnable() && command.Example == "" {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for _, child := range command.Commands() {
			check(child)
		}
	}
	root, _ := (&app{settings: config.New()}).rootCommand()
	check(root)
}
