package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"scoutmail/internal/config"
)

// rootCommand returns every command, and a flag that is set once one has accepted its arguments.
func (a *app) rootCommand() (root *cobra.Command, began *bool) {
	root = &cobra.Command{
		Use:   "scoutmail",
		Short: "Match jobs with candidates, and mail each candidate their best new jobs",
		Example: `  scoutmail demo
  scoutmail up
  scoutmail import jobs jobs.csv
  scoutmail import candidates candidates.csv
  scoutmail run --slot morning`,
		Version:      currentVersion().Version,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if isHelp(cmd) {
				return nil
			}
			return a.loadSettings()
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	addGroup(root, "Try it on this machine:",
		a.demoCommand(),
		a.upCommand(),
		a.downCommand(),
		a.envCommand(),
	)
	addGroup(root, "Get data in:",
		a.importCommand(),
		a.holdsCommand(),
		a.pullCommand(),
		a.indexCommand(),
		a.bounceCommand(),
	)
	addGroup(root, "Match and mail:",
		a.matchCommand(),
		a.mailCommand(),
		a.runCommand(),
		a.slotCommand(),
		a.deadCommand(),
		a.previewCommand(),
	)
	addGroup(root, "See what happened:",
		a.statusCommand(),
		a.exportCommand(),
		a.explainCommand(),
		a.keywordsCommand(),
		a.evaluateCommand(),
		a.experimentCommand(),
		a.learnCommand(),
	)
	addGroup(root, "Choose who is mailed, and move from another batch:",
		a.shadowCommand(),
		a.compareCommand(),
		a.rolloutCommand(),
		a.employerCommand(),
	)
	addGroup(root, "Run the service:",
		a.migrateCommand(),
		a.doctorCommand(),
		a.workerCommand(),
		a.serveCommand(),
		a.loginCommand(),
		a.sessionCommand(),
		a.tokenCommand(),
		a.scheduleCommand(),
		a.supportCommand(),
		a.unsuppressCommand(),
		a.forgetCommand(),
		a.pruneCommand(),
		a.reconcileCommand(),
	)
	root.AddCommand(a.versionCommand())
	root.AddCommand(&cobra.Command{
		Use: "settings", Short: "Every setting, with its default", Long: settingsHelp(a.settings.Flags()),
	})

	// Every command takes every setting as a flag, but its help shows only its own flags, to stay short.
	a.settings.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "home" && flag.Name != "config" })
	root.PersistentFlags().AddFlagSet(a.settings.Flags())
	a.completeSlotFlags(root)
	began = new(bool)
	noteBeginning(root, began)
	return root, began
}

// isHelp reports one of cobra's own commands. They must work even when the settings are wrong.
func isHelp(command *cobra.Command) bool {
	name := strings.Fields(command.CommandPath())[1]
	return slices.Contains([]string{"help", "completion", cobra.ShellCompRequestCmd}, name)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// noteBeginning lets main tell wrong usage from failure. It also makes a missing or unknown
// subcommand wrong usage, where cobra would print help and succeed.
func noteBeginning(command *cobra.Command, began *bool) {
	var names []string
	for _, child := range command.Commands() {
		noteBeginning(child, began)
		names = append(names, child.Name())
	}
	if work := command.RunE; work != nil {
		command.RunE = func(cmd *cobra.Command, args []string) error {
			*began = true
			return work(cmd, args)
		}
	} else if command.HasParent() && len(names) > 0 {
		command.RunE = func(*cobra.Command, []string) error {
			return usageError("%s takes one of: %s", command.Name(), strings.Join(names, ", "))
		}
	}
}

func settingsHelp(flags *pflag.FlagSet) string {
	var help strings.Builder
	help.WriteString("Every setting is a flag, a variable and a key of scoutmail.toml, " +
		"and they override in that order:\n" +
		"--quiet-hours, SCOUTMAIL_QUIET_HOURS, quiet_hours.\n" +
		"An installation has one value of each that is marked [shared]: that of its workers.\n")
	flags.VisitAll(func(flag *pflag.Flag) {
		fmt.Fprintf(&help, "\n  %s", config.Value{Name: flag.Name}.Env())
		if flag.DefValue != "" {
			fmt.Fprintf(&help, "=%s", flag.DefValue)
		}
		fmt.Fprintf(&help, "\n      %s", flag.Usage)
		if config.IsShared(flag) {
			help.WriteString(" [shared]")
		}
	})
	return help.String()
}
