package agreement

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"scoutmail/internal/config"
	"scoutmail/internal/digest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/installation"
	"scoutmail/internal/store/sqldb"
)

const (
	checkInterval = time.Second
	// returnTime is how long the other processes get to show themselves again after an outage of MySQL.
	returnTime = 10 * time.Second
)

// Member is a worker or server among the others. Its methods must not be called at the same time.
type Member struct {
	Store *installation.Store
	// ID is random, and no other process has it.
	ID   string
	Kind installation.Kind
	// Own are the settings that the process was started with.
	Own *config.Settings
	// CheckSending returns why some settings allow no mail.
	CheckSending func(*config.Settings) error
	Log          *slog.Logger

	self     installation.Process
	shared   scout.SharedSettings
	presence *installation.Presence
	// waitUntil is when the list of running processes can be trusted again.
	waitUntil time.Time
	standing  Standing
}

// Standing is how a process stands to the installation.
type Standing struct {
	// Settings are those to use.
	Settings *config.Settings
	// Problem is why the process cannot agree. It must then send nothing.
	Problem error

	adopted scout.SharedSettings
	// unusable is why the adopted settings do not work here, and unfit is why they allow no mail.
	unusable, unfit error
}

// Join enters the installation. It may be called again if it fails.
func (m *Member) Join(ctx context.Context) (Standing, error) {
	database, err := m.Store.Database(ctx)
	if err != nil {
		return Standing{}, err
	}
	current, err := m.Store.Settings(ctx)
	if err != nil {
		return Standing{}, err
	}
	host, _ := os.Hostname()
	m.shared = m.Own.Shared(digest.ReadTemplates)
	m.self = installation.Process{Kind: m.Kind, Host: host, PID: os.Getpid(), StartedUnder: current.Version}
	m.self.Profile = installation.Profile{
		Digest: m.shared.Digest(), Secret: database.Fingerprint(m.Own.Mail.Secret),
		Sends: m.Kind == installation.Worker && m.CheckSending(m.Own) == nil, Signs: m.Own.Mail.DKIMKeyFile != "",
	}
	for _, secret := range m.Own.Serve.OldSecrets {
		m.self.OldSecrets = append(m.self.OldSecrets, database.Fingerprint(secret))
	}
	_, err = m.check(ctx)
	return m.standing, err
}

// Watch keeps the process listed until ctx is done, and reports each new standing. While MySQL is away, the last
// one holds.
func (m *Member) Watch(ctx context.Context, report func(Standing)) {
	defer m.leave()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(checkInterval):
		}
		checking, cancel := context.WithTimeout(ctx, sqldb.IdleLimit)
		changed, err := m.check(checking)
		cancel()
		if err != nil && ctx.Err() == nil {
			m.Log.Warn("cannot compare the settings with the installation's; trying again", "error", err)
		}
		if changed {
			report(m.standing)
		}
	}
}

func (m *Member) leave() {
	if m.presence != nil {
		m.presence.Leave()
		m.presence = nil
	}
}

// stayPresent enters again after the connection was lost.
func (m *Member) stayPresent(ctx context.Context) (err error) {
	if m.presence != nil && m.presence.Renew(ctx) {
		return nil
	}
	m.leave()
	if m.presence, err = m.Store.Enter(ctx, m.ID); m.standing.Settings != nil {
		m.waitUntil = time.Now().Add(returnTime)
	}
	return err
}

// check brings the standing up to date, and reports whether it has changed.
func (m *Member) check(ctx context.Context) (changed bool, err error) {
	if err := m.stayPresent(ctx); err != nil {
		return false, err
	}
	s, err := m.look(ctx)
	if err == nil && s.takesOver() && time.Now().After(m.waitUntil) {
		s, err = m.takeOver(ctx, s.current)
	}
	if err != nil {
		return false, err
	}
	changed = m.settle(s)
	// A process must be able to start while MySQL is read-only. The next check lists it.
	if err := m.presence.Publish(ctx, m.self); !sqldb.IsOutage(err) {
		return changed, err
	}
	return changed, nil
}

func (m *Member) look(ctx context.Context) (s situation, err error) {
	s.self = m.self
	if s.current, err = m.Store.Settings(ctx); err != nil || s.current.Profile == m.self.Profile {
		return s, err
	}
	if s.running, err = m.Store.Processes(ctx); err != nil {
		return s, err
	}
	isMissing := func(key string) bool { return !m.Own.Given(key) }
	s.lacksSetting = slices.ContainsFunc(m.shared.Unlike(s.current.Shared).Keys(), isMissing)
	s.lastUsed, err = m.Store.LastVersionWith(ctx, m.self.Profile)
	return s, err
}

func (m *Member) takeOver(ctx context.Context, old installation.Settings) (situation, error) {
	// It is listed first, or another worker would find nobody standing for the new settings.
	if err := m.presence.Publish(ctx, m.self); err != nil {
		return situation{}, err
	}
	if err := m.Store.Replace(ctx, m.self.String(), old, m.self.Profile, m.shared); err != nil {
		return situation{}, err
	}
	s, err := m.look(ctx)
	if err == nil && old.Version != 0 && s.current.Profile == m.self.Profile {
		m.Log.Info("this worker's settings are now the installation's", "changed", m.shared.Unlike(old.Shared).Keys())
	}
	return s, err
}

// settle works out the standing, and reports and logs a change.
func (m *Member) settle(s situation) (changed bool) {
	adopted := binding(s.current).Unlike(m.shared)
	if m.standing.Settings == nil || !maps.Equal(adopted, m.standing.adopted) {
		m.adopt(adopted)
		changed = true
	}
	problem := s.checkKeys()
	switch {
	case problem != nil:
	case m.standing.unusable != nil:
		problem = m.standing.unusable
	case s.current.Profile.Sends:
		problem = m.standing.unfit
	}
	m.standing.Problem = nil
	text := ""
	if problem != nil {
		text = problem.Error()
		m.standing.Problem = fmt.Errorf("this process cannot agree with the installation: %w", problem)
	}
	if text != m.self.Problem {
		m.self.Problem, changed = text, true
		if problem != nil {
			m.Log.Error("this process cannot agree with the installation, so it is not ready", "error", problem)
		}
	}
	return changed
}

func (m *Member) adopt(adopted scout.SharedSettings) {
	settings, err := m.Own.With(adopted)
	m.standing = Standing{Settings: settings, adopted: adopted, unusable: err}
	if m.Kind == installation.Worker {
		m.standing.unusable = errors.Join(err, settings.Validate())
		m.standing.unfit = m.CheckSending(settings)
	}
	m.self.Overridden = adopted.Keys()
	for _, key := range m.self.Overridden {
		m.Log.Warn("using the installation's setting in place of this process's own",
			"setting", key, "installation", adopted[key].String(), "own", m.shared[key].String())
	}
}
