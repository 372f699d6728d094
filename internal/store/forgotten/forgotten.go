package forgotten

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Whatever writes an id, an address or a candidate's number asks here first, under the lock that it writes under.
// That is what keeps an import, a plan or an old opt-out link from bringing a forgotten person back.

func IDDigest(id string) []byte { return digestOf("id:" + id) }

func AddressDigest(address string) []byte { return digestOf("address:" + address) }

func digestOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

// AddressIsForgotten is addressDigest in SQL, for a row of candidates.
const AddressIsForgotten = `EXISTS (SELECT 1 FROM forgotten WHERE digest = CAST(UNHEX(SHA2(CONCAT('address:', address), 256)) AS BINARY(32)))`

// WithoutForgotten returns the subjects with every forgotten id and address made empty.
func (s *Store) WithoutForgotten(ctx context.Context, subjects []scout.Subject) ([]scout.Subject, error) {
	return Without(ctx, s.db, subjects)
}

func Without(ctx context.Context, db *sqldb.DB, subjects []scout.Subject) ([]scout.Subject, error) {
	var anyone bool
	if err := sqlx.GetContext(ctx, db, &anyone, `SELECT EXISTS (SELECT 1 FROM forgotten)`); err != nil || !anyone {
		return subjects, err
	}
	subjects = slices.Clone(subjects)
	for page := range slices.Chunk(subjects, sqldb.BatchRows) {
		digests, found := make([][]byte, 0, 2*len(page)), map[string]bool{}
		for _, who := range page {
			digests = append(digests, IDDigest(who.CandidateID), AddressDigest(who.Address))
		}
		if err := sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
			var digest string
			err := rows.Scan(&digest)
			found[digest] = true
			return err
		}, `SELECT digest FROM forgotten WHERE digest IN (?)`, digests); err != nil {
			return nil, err
		}
		for i := range page {
			if found[string(digests[2*i])] {
				page[i].CandidateID = ""
			}
			if found[string(digests[2*i+1])] {
				page[i].Address = ""
			}
		}
	}
	return subjects, nil
}

// Remembered applies withoutForgotten to the subject of each item, and leaves out those that then name nobody.
func Remembered[T any](ctx context.Context, db *sqldb.DB, items []T, subject func(*T) *scout.Subject) ([]T, error) {
	subjects := make([]scout.Subject, len(items))
	for i := range items {
		subjects[i] = *subject(&items[i])
	}
	subjects, err := Without(ctx, db, subjects)
	kept := make([]T, 0, len(items))
	for i, who := range subjects {
		if item := items[i]; who != (scout.Subject{}) {
			*subject(&item) = who
			kept = append(kept, item)
		}
	}
	return kept, err
}

// ReviseAbout is revise for a change about one subject. It takes what is forgotten out of who, and does
// nothing if that leaves nobody.
func ReviseAbout(ctx context.Context, db *sqldb.DB, who *scout.Subject, change func(tx *sqldb.DB, next int64) (bool, error)) error {
	return db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		left, err := Without(ctx, tx, []scout.Subject{*who})
		if err != nil || left[0] != *who && left[0] == (scout.Subject{}) {
			return false, err
		}
		*who = left[0]
		return change(tx, next)
	})
}

// Between returns the numbers of the forgotten from first to last.
func Between(ctx context.Context, db *sqldb.DB, first, last scout.CandidateNum) (map[scout.CandidateNum]bool, error) {
	nums := map[scout.CandidateNum]bool{}
	return nums, sqldb.EachRow(ctx, db, func(rows *sqlx.Rows) error {
		var num scout.CandidateNum
		err := rows.Scan(&num)
		nums[num] = true
		return err
	}, `SELECT candidate FROM erasures WHERE candidate BETWEEN ? AND ?`, first, last)
}

// NumbersOf returns the numbers that those of the ids that are forgotten used to have.
func NumbersOf(ctx context.Context, db *sqldb.DB, ids []string) (map[string]uint32, error) {
	digests, idOf, nums := make([][]byte, len(ids)), make(map[string]string, len(ids)), map[string]uint32{}
	for i, id := range ids {
		digests[i] = IDDigest(id)
		idOf[string(digests[i])] = id
	}
	return nums, sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			digest string
			num    uint32
		)
		err := rows.Scan(&digest, &num)
		nums[idOf[digest]] = num
		return err
	}, `SELECT digest, candidate FROM forgotten WHERE digest IN (?)`, digests)
}
