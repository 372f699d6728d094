package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/console"
	"scoutmail/internal/scout"
	"scoutmail/internal/sso"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sessions"
)

func (a *app) loginCommand() *cobra.Command {
	var name, roleName string
	command := &cobra.Command{
		Use:   "login",
		Short: "Print a link that signs in to the console",
		Long: `The link works once, within an hour, on any server that has the same secret. Until then, treat it as a
password. A viewer sees figures and no personal data. Support looks people up and acts for them. An operator also
gives orders.`,
		Example: "  scoutmail login\n  scoutmail login --by desk@example.com --role support",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if name = strings.TrimSpace(name); name == "" || len(name) > scout.MaxAccountName {
				return usageError("--by takes a name of at most %d bytes", scout.MaxAccountName)
			}
			role, err := scout.ParseStaffRole(roleName)
			if err != nil {
				return usageError("--role: %v", err)
			}
			link, err := a.signInLink(scout.Account{Name: name, Role: role})
			if err != nil {
				return a.unreachable(err)
			}
			fmt.Fprintln(a.stdout, link)
			return nil
		},
	}
	command.Flags().StringVar(&name, "by", loginName(), "the account that the link signs in, for the audit log")
	command.Flags().StringVar(&roleName, "role", string(scout.Operator), "viewer, support or operator")
	return command
}

func (a *app) consoleKeys() (*console.Keys, error) {
	return console.NewKeys(a.settings.Mail.Secret, a.settings.Console.Password)
}

func (a *app) signInLink(who scout.Account) (string, error) {
	keys, err := a.consoleKeys()
	if err != nil {
		return "", err
	}
	return keys.Link(a.settings.ConsoleURL(), who, time.Now()), nil
}

// oidcClient returns nil if there is no provider.
func (a *app) oidcClient() *sso.Client {
	s := &a.settings.OIDC
	if s.Issuer == "" {
		return nil
	}
	return &sso.Client{
		Issuer: s.Issuer, ID: s.ClientID, Secret: s.ClientSecret, Scopes: s.Scopes,
		Roles: sso.Roles{Accounts: s.Accounts, Claim: s.RoleClaim, Values: s.RoleValues},
	}
}

func (a *app) sessionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "session",
		Short:   "List who is signed in to the console, or sign an account out",
		Example: "  scoutmail session list\n  scoutmail session end desk@example.com",
	}
	command.AddCommand(a.sessionListCommand(), a.sessionEndCommand())
	return command
}

func (a *app) sessionListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "Show each session's account and role, and when it expires",
		Example: "  scoutmail session list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			list, err := db.Sessions.List(cmd.Context())
			return report(a, asJSON, append([]sessions.Session{}, list...), err, a.printSessions)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (a *app) printSessions(list []sessions.Session) error {
	rows := [][]string{{"ACCOUNT", "ROLE", "METHOD", "BEGAN", "EXPIRES"}}
	for _, s := range list {
		began, expires := a.stamp(s.BeganAt), a.stamp(s.ExpiresAt)
		rows = append(rows, []string{s.Name, string(s.Role), string(s.Method), began, expires})
	}
	return printTable(a.stdout, rows)
}

func (a *app) sessionEndCommand() *cobra.Command {
	var by audit.Staff
	command := &cobra.Command{
		Use:     "end ACCOUNT",
		Short:   "End all of an account's sessions at once, on every server",
		Long:    "The account can sign in again for as long as it has a role, or a link that it has not used.",
		Example: "  scoutmail session end desk@example.com --note 'lost laptop'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			if err := db.Sessions.EndAll(cmd.Context(), by, args[0]); err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.stdout, "Signed %s out.\n", args[0])
			return err
		},
	}
	declareStaff(command, &by)
	return command
}
