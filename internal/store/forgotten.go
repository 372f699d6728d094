package store

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// Whatever writes an id, an address or a candidate's number asks here first, under the lock that it writes under.
// That is what keeps an import, a plan or an old opt-out link from bringing a forgotten person back.

func idDigest(id string) []byte           { return digestOf("id:" + id) }
func addressDigest(address string) []byte { return digestOf("address:" + address) }

func digestOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

// addressIsForgotten is addressDigest in SQL, for a row of candidates.
const addressIsForgotten = `EXISTS (SELECT 1 FROM forgotten WHERE digest = CAST(UNHEX(SHA2(CONCAT('address:', address), 256)) AS BINARY(32)))`

// WithoutForgotten returns the subjects with every forgotten id and address made empty.
func (s *Store) WithoutForgotten(ctx context.Context, subjects []scout.Subject) ([]scout.Subject, error) {
	return withoutForgotten(ctx, s.db, subjects)
}

func withoutForgotten(ctx context.Context, db sqlx.QueryerContext, subjects []scout.Subject) ([]scout.Subject, error) {
	var anyone bool
	if err := sqlx.GetContext(ctx, db, &anyone, `SELECT EXISTS (SELECT 1 FROM forgotten)`); err != nil || !anyone {
		return subjects, err
	}
	subjects = slices.Clone(subjects)
	for page := range slices.Chunk(subjects, patchRows) {
		digests, found := make([][]byte, 0, 2*len(page)), map[string]bool{}
		for _, who := range page {
			digests = append(digests, idDigest(who.CandidateID), addressDigest(who.Address))
		}
		if err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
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

// remembered applies withoutForgotten to the subject of each item, and leaves out those that then name nobody.
func remembered[T any](ctx context.Context, db sqlx.QueryerContext, items []T, subject func(*T) *scout.Subject) ([]T, error) {
	subjects := make([]scout.Subject, len(items))
	for i := range items {
		subjects[i] = *subject(&items[i])
	}
	subjects, err := withoutForgotten(ctx, db, subjects)
	kept := make([]T, 0, len(items))
	for i, who := range subjects {
		if item := items[i]; who != (scout.Subject{}) {
			*subject(&item) = who
			kept = append(kept, item)
		}
	}
	return kept, err
}

// reviseAbout is revise for a change about one subject. It takes what is forgotten out of who, and does
// nothing if that leaves nobody.
func (s *Store) reviseAbout(ctx context.Context, who *scout.Subject, change func(tx *sqlx.Tx, next int64) (bool, error)) error {
	return s.revise(ctx, func(tx *sqlx.Tx, next int64) (bool, error) {
		left, err := withoutForgotten(ctx, tx, []scout.Subject{*who})
		if err != nil || left[0] != *who && left[0] == (scout.Subject{}) {
			return false, err
		}
		*who = left[0]
		return change(tx, next)
	})
}

// forgottenNums returns the numbers of the forgotten from first to last.
func forgottenNums(ctx context.Context, db sqlx.QueryerContext, first, last scout.CandidateNum) (map[scout.CandidateNum]bool, error) {
	nums := map[scout.CandidateNum]bool{}
	return nums, eachRow(ctx, db, func(rows *sqlx.Rows) error {
		var num scout.CandidateNum
		err := rows.Scan(&num)
		nums[num] = true
		return err
	}, `SELECT candidate FROM erasures WHERE candidate BETWEEN ? AND ?`, first, last)
}

// skipForgottenCandidates undoes the accepted rows that have a forgotten id or address.
func skipForgottenCandidates(ctx context.Context, db sqlx.QueryerContext, entries []*entry[scout.Candidate]) error {
	subjects := make([]scout.Subject, len(entries))
	for i, e := range entries {
		if e.changed {
			subjects[i] = scout.Subject{CandidateID: e.id, Address: scout.Address(e.after.Email)}
		}
	}
	left, err := withoutForgotten(ctx, db, subjects)
	for i, who := range left {
		if who != subjects[i] {
			entries[i].changed, entries[i].skipped = false, true
		}
	}
	return err
}

// numbersOfForgotten returns the numbers that those of the ids that are forgotten used to have.
func numbersOfForgotten(ctx context.Context, db sqlx.QueryerContext, ids []string) (map[string]uint32, error) {
	digests, idOf, nums := make([][]byte, len(ids)), make(map[string]string, len(ids)), map[string]uint32{}
	for i, id := range ids {
		digests[i] = idDigest(id)
		idOf[string(digests[i])] = id
	}
	return nums, eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			digest string
			num    uint32
		)
		err := rows.Scan(&digest, &num)
		nums[idOf[digest]] = num
		return err
	}, `SELECT digest, candidate FROM forgotten WHERE digest IN (?)`, digests)
}
