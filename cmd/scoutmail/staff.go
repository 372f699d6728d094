package main

import (
	"fmt"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"scoutmail/internal/store/audit"
)

// loginName returns the name of whoever runs this process, or their number where the system has no name.
func loginName() string {
	login, err := user.Current()
	if err != nil {
		return fmt.Sprint("uid ", os.Getuid())
	}
	return login.Username
}

// declareStaff gives a command the flags that say, for the audit log, who acts and why.
func declareStaff(command *cobra.Command, by *audit.Staff) {
	command.Flags().StringVar(&by.Actor, "by", loginName(), "who does this, for the audit log")
	command.Flags().StringVar(&by.Note, "note", "", "why, for the audit log")
}
