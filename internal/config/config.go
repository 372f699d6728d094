// Package config parses the settings once. Each is declared as a flag, and takes its other names
// from that: --quiet-hours is SCOUTMAIL_QUIET_HOURS, and quiet_hours in scoutmail.toml. A flag's usage
// is also its row in docs/settings.md. End it with "(default: ...)" where the default is not a plain value.
package config

import (
	"errors"
	"os"
	"path/filepath"
	"time"
	_ "time/tzdata" // Dates follow the configured zone on hosts with no zone database too.

	"scoutmail/internal/scout"

	"github.com/spf13/pflag"
)

// Settings holds every setting.
type Settings struct {
	Home string
	File string
	Zone *time.Location
	// Currency is that of all pay.
	Currency scout.Currency
	// Local reports that no connection setting was given, so the local stack's are in use.
	Local bool

	Services   Services
	Match      Match
	Mail       Mail
	Sending    Sending
	Serve      Serve
	Pull       Pull
	Retention  Retention
	Observe    Observe
	Console    Console
	OIDC       OIDC
	Allocation Allocation

	flags *pflag.FlagSet
	// dropped reports that UseLocal has set some settings aside.
	dropped bool
	// commandLine says, by each flag's name, whether the command line gave it.
	commandLine map[string]bool
	// These are what Templates has read, or the installation's.
	templates    scout.Templates
	templatesErr error
}

// section is a group of settings with a file of its own.
type section interface {
	// declare registers the settings with their defaults.
	declare(*pflag.FlagSet)
	// validate checks them once every source has been read.
	validate() error
}

// titledSection is a section, and its heading in the manual.
type titledSection struct {
	section
	title string
}

func (s *Settings) sections() []titledSection {
	return []titledSection{
		{&s.Services, "Services"},
		{&s.Match, "Matching"},
		{&s.Mail, "The message"},
		{&s.Sending, "Mailbox providers"},
		{&s.Allocation, "Planning a slot"},
		{&s.Serve, "Web pages and the API"},
		{&s.Pull, "Sources"},
		{&s.Retention, "Retention"},
		{&s.Console, "The console"},
		{&s.OIDC, "Signing in by OpenID Connect"},
		{&s.Observe, "Scaling and metrics"},
	}
}

// New returns the defaults.
func New() *Settings {
	s := &Settings{flags: pflag.NewFlagSet("settings", pflag.ContinueOnError)}
	s.flags.SortFlags = false
	s.flags.StringVar(&s.Home, "home", defaultHome(), "folder of the local stack")
	s.flags.Lookup("home").DefValue = "~/.scoutmail" // Help and the manual read the same on every machine.
	s.flags.StringVar(&s.File, "config", "",
		"settings file (default: scoutmail.toml in the current folder, or else in the home)")
	parsedVar(s.flags, &s.Zone, "time-zone", "Asia/Tokyo",
		"zone of every date, slot and time written without one", time.LoadLocation)
	parsedVar(s.flags, &s.Currency, "currency", string(scout.Yen),
		"currency of all pay: JPY, USD, EUR or GBP", scout.ParseCurrency)
	share(s.flags, "time-zone", "currency")
	group(s.flags, "General")
	for _, section := range s.sections() {
		section.declare(s.flags)
		group(s.flags, section.title)
	}
	return s
}

// Flags returns the settings as command-line flags.
func (s *Settings) Flags() *pflag.FlagSet { return s.flags }

// Validate checks the settings against each other and their limits.
func (s *Settings) Validate() error {
	var errs []error
	for _, section := range s.sections() {
		errs = append(errs, section.validate())
	}
	return errors.Join(errs...)
}

func defaultHome() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ".scoutmail"
	}
	return filepath.Join(home, ".scoutmail")
}
