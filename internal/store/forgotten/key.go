package forgotten

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"

	"scoutmail/internal/store/installation"
	"scoutmail/internal/store/sqldb"
)

// ErrNoKey reports that none of this process's secrets opens the key of the hashes.
var ErrNoKey = errors.New("this process cannot tell who was forgotten: set SCOUTMAIL_SECRET as the workers have it, " +
	"and if it has changed, put the earlier one in SCOUTMAIL_OLD_SECRETS")

// key makes the stored hashes useless to someone who has only the database. It is random and never changes, because
// a hash cannot be made again without its text. It is stored sealed with the secret, which may change.
//
// It is nil until a process that has the installation's secret meets a hash.
type key []byte

// digest returns what is kept of a text.
func (k key) digest(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return k.apply(sum[:])
}

// apply turns a plain hash into a keyed one.
func (k key) apply(plain []byte) []byte {
	if k == nil {
		return plain
	}
	mac := hmac.New(sha256.New, k)
	mac.Write(plain)
	return mac.Sum(nil)
}

func sealer(secret string) (cipher.AEAD, error) {
	derived, err := hkdf.Key(sha256.New, []byte(secret), nil, "scoutmail key of the forgotten", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// openKey returns the stored key, and whether the current secret opened it.
func openKey(ctx context.Context, db *sqldb.DB) (_ key, byCurrent bool, err error) {
	stored, err := sqldb.Select[[]byte](ctx, db, `SELECT sealed FROM forgotten_keys`)
	if err != nil || len(stored) == 0 {
		return nil, false, err
	}
	for i, secret := range db.Secrets {
		seal, err := sealer(secret)
		if err != nil {
			return nil, false, err
		}
		for _, sealed := range stored {
			if opened, err := seal.Open(nil, nil, sealed, nil); err == nil {
				return opened, i == 0, nil
			}
		}
	}
	return nil, false, ErrNoKey
}

// SealKey gives the hashes a key if they have none, and lets the current secret open it from now on. It does nothing
// if there is no secret or no hash.
func (s *Store) SealKey(ctx context.Context) error {
	anyone, err := anyHash(ctx, s.db)
	if err != nil || !anyone || len(s.db.Secrets) == 0 {
		return err
	}
	if _, due, err := keyToSeal(ctx, s.db); err != nil || !due {
		return err
	}
	return s.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
		_, err := sealKey(ctx, tx)
		return false, err
	})
}

// keyToSeal returns the stored key, and whether this process should seal it. Only the installation's secret may be
// the first, because a key that a mistyped secret had sealed would shut out every other process.
func keyToSeal(ctx context.Context, db *sqldb.DB) (_ key, due bool, err error) {
	k, sealed, err := openKey(ctx, db)
	if err != nil || sealed || len(db.Secrets) == 0 {
		return k, false, err
	}
	if k != nil {
		return k, true, nil
	}
	due, err = installation.New(db).HasSecret(ctx, db.Secrets[0])
	return nil, due, err
}

// sealKey needs the revision's lock, under which every write looks the hashes up.
func sealKey(ctx context.Context, tx *sqldb.DB) (key, error) {
	k, due, err := keyToSeal(ctx, tx)
	if err != nil || !due {
		return k, err
	}
	if k == nil {
		k = make(key, sha256.Size)
		_, _ = rand.Read(k) // It never fails.
		if err := k.applyToStored(ctx, tx); err != nil {
			return nil, err
		}
	}
	seal, err := sealer(tx.Secrets[0])
	if err != nil {
		return nil, err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO forgotten_keys (sealed) VALUES (?)`, seal.Seal(nil, nil, k, nil))
	return k, err
}

func (k key) applyToStored(ctx context.Context, tx *sqldb.DB) error {
	plain, err := sqldb.Select[Hash](ctx, tx, `SELECT digest, candidate, rejoined FROM forgotten`)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM forgotten`); err != nil {
		return err
	}
	keyed := sqldb.NewBulk(ctx, tx, `INSERT INTO forgotten (digest, candidate, rejoined)`, ``)
	for _, h := range plain {
		keyed.Add(k.apply(h.Digest), h.Candidate, h.Rejoined)
	}
	return keyed.Flush()
}
