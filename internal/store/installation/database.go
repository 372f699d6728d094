package installation

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
)

// Database tells one database from any other.
type Database struct {
	// Tag is random. Backups and copies of a database have its tag.
	Tag string `db:"tag"`
	// Place names the server and the database. A copy has another, and so has the same database after a failover.
	Place    string `db:"place"`
	ReadOnly bool   `db:"read_only"`
}

// Fingerprint tells secrets apart, and gives none away. It is empty for no secret.
func (d Database) Fingerprint(secret string) string {
	if secret == "" {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("scoutmail fingerprint " + d.Tag))
	return fmt.Sprintf("%.8x", mac.Sum(nil))
}

// Database says which database this is.
func (s *Store) Database(ctx context.Context) (d Database, err error) {
	err = s.db.GetContext(ctx, &d, `SELECT tag, @@read_only AS read_only,
		CONCAT(DATABASE(), ' on ', @@hostname, ':', @@port, ' (server ', @@server_uuid, ')') AS place
		FROM installation WHERE id = 1`)
	return d, err
}

// IdleSeconds returns how long the server lets this connection be silent. A proxy may have ignored what was asked.
func (s *Store) IdleSeconds(ctx context.Context) (seconds int, err error) {
	err = s.db.GetContext(ctx, &seconds, `SELECT @@wait_timeout`)
	return seconds, err
}
