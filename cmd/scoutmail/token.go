package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/tokens"
)

func (a *app) tokenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "token",
		Short:   "Create, list or revoke the API's tokens",
		Example: "  scoutmail token create site\n  scoutmail token list\n  scoutmail token revoke site",
	}
	command.AddCommand(a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
	return command
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var (
		by       audit.Staff
		roleName string
	)
	command := &cobra.Command{
		Use:   "create NAME",
		Short: "Print a new token",
		Long: `Only its hash is stored, so it cannot be shown again. A viewer sees figures and no personal data. Support
also looks people up, and sends their opt-outs and blocks. An operator and the platform may call everything.`,
		Example: "  scoutmail token create site\n  scoutmail token create dashboard --role viewer",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			role, err := scout.ParseAccess(roleName)
			if err != nil {
				return usageError("--role: %v", err)
			}
			if err := tokens.CheckName(args[0]); err != nil {
				return exitError{exitUsage, err}
			}
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			secret, err := db.Tokens.Create(cmd.Context(), by, args[0], role)
			if err == nil {
				_, err = fmt.Fprintln(a.stdout, secret)
			}
			return err
		},
	}
	command.Flags().StringVar(&roleName, "role", string(scout.Platform), "viewer, support, operator or platform")
	declareStaff(command, &by)
	return command
}

func (a *app) tokenListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "Show each token's name and role, and when it was last used",
		Example: "  scoutmail token list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			list, err := db.Tokens.List(cmd.Context())
			return report(a, asJSON, append([]tokens.Token{}, list...), err, a.printTokens)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (a *app) printTokens(list []tokens.Token) error {
	minute := func(t time.Time) string { return t.In(a.settings.Zone).Format("2006-01-02 15:04") }
	rows := [][]string{{"NAME", "ROLE", "CREATED", "LAST USED"}}
	for _, token := range list {
		used := "never"
		if token.LastUsedAt != nil {
			used = minute(*token.LastUsedAt)
		}
		rows = append(rows, []string{token.Name, string(token.Role), minute(token.CreatedAt), used})
	}
	return printTable(a.stdout, rows)
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	var by audit.Staff
	command := &cobra.Command{
		Use:     "revoke NAME",
		Short:   "End a token at once, on every server",
		Example: "  scoutmail token revoke site --note 'replaced by site-2'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			if err := db.Tokens.Revoke(cmd.Context(), by, args[0]); err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.stdout, "Revoked %s.\n", args[0])
			return err
		},
	}
	declareStaff(command, &by)
	return command
}
