package agreement

import (
	"context"
	"fmt"
	"slices"

	"scoutmail/internal/config"
	"scoutmail/internal/digest"
	"scoutmail/internal/store/installation"
)

// Overrides say which of its own settings a command keeps. Either may be nil.
type Overrides struct {
	// PreferOwn picks the settings in which a variable or the file wins too.
	PreferOwn func(key string) bool
	// Refuses picks the settings for which a flag that differs is an error, since it would mislead.
	Refuses func(key string) bool
}

// Follow gives a command the installation's settings, and returns what its user should be told.
//
// A flag wins, as a what-if. A variable or the file wins where PreferOwn says so. It also wins if no worker is at
// work, since it is then most likely a change that the next worker will bring.
func Follow(
	ctx context.Context, db *installation.Store, settings *config.Settings, overrides Overrides,
) (notes []string, err error) {
	current, err := db.Settings(ctx)
	if err != nil {
		return nil, err
	}
	running, err := db.Processes(ctx)
	if err != nil {
		return nil, err
	}
	isAtWork := func(p installation.Process) bool { return p.Kind == installation.Worker && p.Problem == "" }
	noWorker := !slices.ContainsFunc(running, isAtWork)
	own := settings.Shared(digest.ReadTemplates)
	for _, key := range own.Unlike(binding(current)).Keys() {
		ours, theirs := own[key], current.Shared[key]
		if settings.GivenAsFlag(key) && overrides.Refuses != nil && overrides.Refuses(key) {
			return nil, fmt.Errorf("this command cannot change %s to %s: the installation has %s. "+
				"Leave the flag out, or restart every worker and server with it", key, ours, theirs)
		}
		preferred := noWorker || overrides.PreferOwn != nil && overrides.PreferOwn(key)
		if settings.GivenAsFlag(key) || settings.Given(key) && preferred {
			notes = append(notes, fmt.Sprintf("For this command only, %s is %s. The installation has %s.",
				key, ours, theirs))
			continue
		}
		if settings.Given(key) {
			notes = append(notes, fmt.Sprintf("Using the installation's %s, %s, and not %s. "+
				"To change it, restart every worker and server.", key, theirs, ours))
		}
		if err := settings.Adopt(key, theirs); err != nil {
			return nil, err
		}
	}
	if secret := settings.Mail.Secret; secret != "" && current.Profile.Secret != "" {
		database, err := db.Database(ctx)
		if err != nil {
			return nil, err
		}
		if database.Fingerprint(secret) != current.Profile.Secret {
			notes = append(notes, "This command's secret is not the one that signs the installation's links.")
		}
	}
	for _, p := range running {
		if p.Problem != "" {
			notes = append(notes, fmt.Sprintf("Not ready: %s, because %s.", p, p.Problem))
		}
	}
	return notes, nil
}
