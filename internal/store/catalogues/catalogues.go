// Package catalogues stores a platform's own fields and labels. Each change stores all of them under its revision.
package catalogues

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// Store reads and writes the versions of the catalogue.
type Store struct{ db *sqldb.DB }

// New returns the store of a pool or a transaction.
func New(db *sqldb.DB) *Store { return &Store{db: db} }

// The kinds under which imports of the catalogue's two parts are logged.
const (
	FieldsKind = "fields"
	LabelsKind = "labels"
)

// format is the version of the JSON in catalogues.content.
const format = 1

type content struct {
	Format int                 `json:"format"`
	Fields []scout.Declaration `json:"fields"`
	Labels []scout.Label       `json:"labels"`
}

// maxCached leaves room for the catalogues of the runs and slots that one process serves at a time.
const maxCached = 8

// cache holds catalogues by the digest of their content, so an entry is right for any database and never goes stale.
var cache = struct {
	sync.Mutex
	byDigest map[string]*scout.Catalogue
}{byDigest: map[string]*scout.Catalogue{}}

// Current returns the catalogue as it is now.
func (s *Store) Current(ctx context.Context) (*scout.Catalogue, error) {
	return s.At(ctx, sqldb.StillCurrent)
}

// At returns the catalogue as of a revision. It usually costs one small query, and returns the same pointer as before.
func (s *Store) At(ctx context.Context, revision int64) (*scout.Catalogue, error) {
	type version struct {
		Revision int64  `db:"revision"`
		Digest   string `db:"digest"`
	}
	found, err := sqldb.Select[version](ctx, s.db,
		`SELECT revision, digest FROM catalogues WHERE revision <= ? ORDER BY revision DESC LIMIT 1`, revision)
	if err != nil || len(found) == 0 {
		return scout.BuiltIn, err
	}
	cache.Lock()
	catalogue := cache.byDigest[found[0].Digest]
	cache.Unlock()
	if catalogue != nil {
		return catalogue, nil
	}
	if catalogue, err = s.read(ctx, found[0].Revision); err != nil {
		return nil, fmt.Errorf("the fields and labels of revision %d: %w", found[0].Revision, err)
	}
	cache.Lock()
	defer cache.Unlock()
	if len(cache.byDigest) == maxCached {
		clear(cache.byDigest)
	}
	cache.byDigest[found[0].Digest] = catalogue
	return catalogue, nil
}

func (s *Store) read(ctx context.Context, revision int64) (*scout.Catalogue, error) {
	var encoded []byte
	const query = `SELECT content FROM catalogues WHERE revision = ?`
	if err := s.db.GetContext(ctx, &encoded, query, revision); err != nil {
		return nil, err
	}
	var stored content
	if err := json.Unmarshal(encoded, &stored); err != nil {
		return nil, err
	}
	if err := scout.CheckFormat("the catalogue", stored.Format, format); err != nil {
		return nil, err
	}
	return scout.NewCatalogue(stored.Fields, stored.Labels)
}

// Put replaces the fields and labels, and takes the stored records to fit them.
func (s *Store) Put(ctx context.Context, catalogue *scout.Catalogue) error {
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		return true, insert(ctx, tx, next, catalogue)
	})
}

// Replace is Put for an import. It fails if the catalogue is no longer the one that the import started from, or if
// check does, which runs under the revision lock.
func (s *Store) Replace(
	ctx context.Context, mode imports.Mode, before, after *scout.Catalogue, check func(*sqldb.DB) error,
) error {
	return imports.ReviseIn(ctx, s.db, mode, func(tx *sqldb.DB, next int64) (bool, error) {
		current, err := New(tx).Current(ctx)
		if err != nil {
			return false, err
		}
		if current != before && !reflect.DeepEqual(contentOf(current), contentOf(before)) {
			return false, imports.ErrOvertaken
		}
		if err := check(tx); err != nil {
			return false, err
		}
		return true, insert(ctx, tx, next, after)
	})
}

func contentOf(catalogue *scout.Catalogue) content {
	return content{Format: format, Fields: catalogue.Declarations, Labels: catalogue.LabelRows}
}

func insert(ctx context.Context, tx *sqldb.DB, revision int64, catalogue *scout.Catalogue) error {
	encoded, err := json.Marshal(contentOf(catalogue))
	if err != nil {
		return err
	}
	digest := sha256.Sum256(encoded)
	const query = `INSERT INTO catalogues (revision, digest, content) VALUES (?, ?, ?)`
	_, err = tx.ExecContext(ctx, query, revision, digest[:], encoded)
	return err
}
