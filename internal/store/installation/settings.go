// Package installation stores what makes the processes on one database one installation: the settings that they
// share, which of them are running, and which database this is.
package installation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// versionsKept bounds how many earlier sets of settings are recognised.
const versionsKept = 100

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the store on a pool or a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }

// Profile sums up a process's settings. Two workers with the same one send the same mail.
type Profile struct {
	// Digest is that of the shared settings.
	Digest string
	// Secret is a fingerprint of the secret, or empty if there is none.
	Secret string
	// Sends reports that the settings allow mail, and Signs that they have a DKIM key.
	Sends, Signs bool
}

// Settings are one version of the installation's settings.
type Settings struct {
	// Version is 0 until the first worker has started.
	Version int64
	Profile Profile
	Shared  scout.SharedSettings
}

type settingsRow struct {
	Version  int64  `db:"version"`
	Profile  []byte `db:"profile"`
	Settings []byte `db:"settings"`
}

// Settings returns the version in force.
func (s *Store) Settings(ctx context.Context) (current Settings, err error) {
	rows, err := sqldb.Select[settingsRow](ctx, s.db,
		`SELECT version, profile, settings FROM shared_settings ORDER BY version DESC LIMIT 1`)
	if err != nil || len(rows) == 0 {
		return current, err
	}
	row := rows[0]
	current.Version = row.Version
	err = errors.Join(json.Unmarshal(row.Profile, &current.Profile), json.Unmarshal(row.Settings, &current.Shared))
	return current, err
}

// HasSecret reports whether a secret is the one in force. None is until a worker has started with one.
func (s *Store) HasSecret(ctx context.Context, secret string) (bool, error) {
	database, err := s.Database(ctx)
	if err != nil {
		return false, err
	}
	current, err := s.Settings(ctx)
	return secret != "" && database.Fingerprint(secret) == current.Profile.Secret, err
}

// LastVersionWith returns the last version that had a profile's settings and secret, or 0.
func (s *Store) LastVersionWith(ctx context.Context, p Profile) (version int64, err error) {
	err = s.db.GetContext(ctx, &version, `SELECT COALESCE(MAX(version), 0) FROM shared_settings
		WHERE JSON_CONTAINS(profile, JSON_OBJECT('Digest', ?, 'Secret', ?))`, p.Digest, p.Secret)
	return version, err
}

// Replace puts the version after old in force, and audits what differs. If another process has replaced old
// already, it does nothing.
func (s *Store) Replace(ctx context.Context, actor string, old Settings, p Profile, shared scout.SharedSettings) error {
	profile, profileErr := json.Marshal(p)
	settings, settingsErr := json.Marshal(shared)
	if err := errors.Join(profileErr, settingsErr); err != nil {
		return err
	}
	err := s.db.InTx(ctx, func(tx *sqldb.DB) error {
		version := old.Version + 1
		err := sqldb.ExecAll(ctx, tx,
			sqldb.Stmt(`INSERT INTO shared_settings (version, profile, settings) VALUES (?, ?, ?)`,
				version, string(profile), string(settings)),
			sqldb.Stmt(`DELETE FROM shared_settings WHERE version <= ?`, version-versionsKept))
		if err != nil || old.Version == 0 {
			return err
		}
		for _, c := range changes(old, p, shared) {
			by := audit.Staff{Actor: actor, Note: c.note}
			if err := audit.Add(ctx, tx, by, "change setting", scout.Subject{}, c.key); err != nil {
				return err
			}
		}
		return nil
	})
	if sqldb.IsMySQLError(err, sqldb.ErrDuplicateKey) {
		return nil
	}
	return err
}

type change struct{ key, note string }

func changes(old Settings, p Profile, shared scout.SharedSettings) (changes []change) {
	for _, key := range shared.Unlike(old.Shared).Keys() {
		changes = append(changes, change{key, fmt.Sprintf("%s → %s", old.Shared[key], shared[key])})
	}
	if p.Secret != old.Profile.Secret {
		changes = append(changes, change{key: "secret"})
	}
	if p.Signs != old.Profile.Signs {
		changes = append(changes, change{"dkim_key_file", fmt.Sprintf("signed: %t → %t", old.Profile.Signs, p.Signs)})
	}
	return changes
}
