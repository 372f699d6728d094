// Package agreement keeps an installation's processes on one set of the settings that decide what is mailed.
//
// The set is stored in MySQL, and only a worker replaces it: with its own, once no running process stands for the
// stored one. Until then every process uses the stored values in place of its own. Secrets are never stored, so a
// process whose secret does not fit cannot agree.
package agreement

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/installation"
)

// binding returns the settings that every process must use. An installation that cannot send yet has left some
// empty, and a server or a preview may fill those in.
func binding(current installation.Settings) scout.SharedSettings {
	settings := maps.Clone(current.Shared)
	if !current.Profile.Sends {
		maps.DeleteFunc(settings, func(_ string, value scout.SettingValue) bool { return value.Text == "" })
	}
	return settings
}

// situation is all that the rules know.
type situation struct {
	self    installation.Process
	current installation.Settings
	running []installation.Process
	// lastUsed is the last version in which the installation had self's settings, or 0.
	lastUsed int64
	// lacksSetting reports that self was not given a setting whose default the installation does not use.
	lacksSetting bool
}

// takesOver reports whether self's settings should become the installation's now.
func (s situation) takesOver() bool {
	own, current := s.self.Profile, s.current.Profile
	switch {
	case s.self.Kind != installation.Worker, own == current, s.checkServers() != nil:
		return false
	case own.Sends != current.Sends:
		return own.Sends
	}
	return !slices.ContainsFunc(s.running, s.standsForCurrent)
}

// standsForCurrent reports whether a running process keeps the installation's settings in force against self.
func (s situation) standsForCurrent(p installation.Process) bool {
	if p.Kind == installation.Worker {
		return p.Profile == s.current.Profile
	}
	// A server does not hold up new settings. It stands only against those that look like an accident: some are
	// missing, or they were in use before the server was started with the present ones.
	stale := s.lastUsed != 0 && s.lastUsed <= p.StartedUnder
	return (stale || s.lacksSetting) && s.hasCurrentSettings(p) && !s.hasCurrentSettings(s.self)
}

func (s situation) hasCurrentSettings(p installation.Process) bool {
	return p.Profile.Digest == s.current.Profile.Digest && p.Profile.Secret == s.current.Profile.Secret
}

// checkKeys returns why self's keys do not fit the installation.
func (s situation) checkKeys() error {
	own, current := s.self.Profile, s.current.Profile
	if err := s.checkServers(); err != nil || !current.Sends {
		return err
	}
	switch {
	case s.self.Kind == installation.Server && !opens(s.self, current.Secret):
		return errors.New("secret is not the installation's, and old_secrets does not have that either")
	case s.self.Kind == installation.Server:
		return nil
	case own.Secret == "":
		return errors.New("secret is not set")
	case own.Secret != current.Secret && !s.rotates():
		return errors.New("secret is not the installation's; to change it, put the old one in old_secrets")
	case current.Signs && !own.Signs:
		return errors.New("dkim_key_file is not set, and the installation signs its mail")
	}
	return nil
}

// checkServers refuses a worker's new secret while a running server could not open its links.
func (s situation) checkServers() error {
	secret := s.self.Profile.Secret
	if s.self.Kind != installation.Worker || secret == "" || secret == s.current.Profile.Secret {
		return nil
	}
	for _, p := range s.running {
		if p.Kind == installation.Server && !opens(p, secret) {
			return fmt.Errorf("secret is not that of %s, which would refuse this worker's opt-out links", p)
		}
	}
	return nil
}

// rotates reports whether a running process has self's secret as the successor of the installation's.
func (s situation) rotates() bool {
	succeeds := func(p installation.Process) bool {
		return p.Profile.Secret == s.self.Profile.Secret && opens(p, s.current.Profile.Secret)
	}
	return succeeds(s.self) || slices.ContainsFunc(s.running, succeeds)
}

// opens reports whether a process can read links that were made with a secret.
func opens(p installation.Process, secret string) bool {
	return p.Profile.Secret == secret || slices.Contains(p.OldSecrets, secret)
}
