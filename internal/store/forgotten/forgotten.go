package forgotten

import (
	"context"
	"crypto/sha256"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// IDDigest is what is kept of a forgotten candidate's id.
func IDDigest(id string) []byte { return digestOf("id:" + id) }

// AddressDigest is what is kept of a forgotten address.
func AddressDigest(address string) []byte { return digestOf("address:" + address) }

func digestOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

// AddressIsForgotten is an SQL condition on a row of candidates. It must hash as AddressDigest does.
const AddressIsForgotten = `EXISTS (SELECT 1 FROM forgotten
	WHERE digest = CAST(UNHEX(SHA2(CONCAT('address:', address), 256)) AS BINARY(32)))`

// Without returns the subjects with every forgotten id and address made empty.
func (s *Store) Without(ctx context.Context, subjects []scout.Subject) ([]scout.Subject, error) {
	return Without(ctx, s.db, subjects)
}

// Without empties every forgotten id and address in a copy of subjects, inside another part's transaction.
func Without(ctx context.Context, db *sqldb.DB, subjects []scout.Subject) ([]scout.Subject, error) {
	var anyone bool
	if err := db.GetContext(ctx, &anyone, `SELECT EXISTS (SELECT 1 FROM forgotten)`); err != nil || !anyone {
		return subjects, err
	}
	subjects = slices.Clone(subjects)
	for page := range slices.Chunk(subjects, sqldb.BatchRows) {
		digests := make([][]byte, 0, 2*len(page))
		for _, who := range page {
			digests = append(digests, IDDigest(who.CandidateID), AddressDigest(who.Address))
		}
		found, err := lookUp(ctx, db, digests)
		if err != nil {
			return nil, err
		}
		for i := range page {
			if _, forgotten := found[string(digests[2*i])]; forgotten {
				page[i].CandidateID = ""
			}
			if _, forgotten := found[string(digests[2*i+1])]; forgotten {
				page[i].Address = ""
			}
		}
	}
	return subjects, nil
}

// Filter applies Without to the subject of each item, and leaves out those that then name nobody.
func Filter[T any](ctx context.Context, db *sqldb.DB, items []T, subject func(*T) *scout.Subject) ([]T, error) {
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

// ReviseAbout is DB.Revise for a change about one subject. It empties the forgotten id or address in who, and
// does nothing if neither is left.
func ReviseAbout(
	ctx context.Context, db *sqldb.DB, who *scout.Subject, change func(tx *sqldb.DB, next int64) (bool, error),
) error {
	return db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		left, err := Without(ctx, tx, []scout.Subject{*who})
		if err != nil || left[0] != *who && left[0] == (scout.Subject{}) {
			return false, err
		}
		*who = left[0]
		return change(tx, next)
	})
}

// Between returns the numbers of forgotten candidates, from first to last inclusive.
func Between(ctx context.Context, db *sqldb.DB, first, last scout.CandidateNum) (map[scout.CandidateNum]bool, error) {
	nums, err := sqldb.Select[scout.CandidateNum](ctx, db,
		`SELECT candidate FROM erasures WHERE candidate BETWEEN ? AND ?`, first, last)
	set := make(map[scout.CandidateNum]bool, len(nums))
	for _, num := range nums {
		set[num] = true
	}
	return set, err
}

// NumbersOf returns the candidate number that each forgotten id had. It leaves out the other ids.
func NumbersOf(ctx context.Context, db *sqldb.DB, ids []string) (map[string]uint32, error) {
	digests := make([][]byte, len(ids))
	for i, id := range ids {
		digests[i] = IDDigest(id)
	}
	found, err := lookUp(ctx, db, digests)
	nums := map[string]uint32{}
	for i, id := range ids {
		if num, forgotten := found[string(digests[i])]; forgotten {
			nums[id] = num
		}
	}
	return nums, err
}

// lookUp returns the candidate number of each digest that is stored.
func lookUp(ctx context.Context, db *sqldb.DB, digests [][]byte) (map[string]uint32, error) {
	type row struct {
		Digest    string `db:"digest"`
		Candidate uint32 `db:"candidate"`
	}
	found := map[string]uint32{}
	err := sqldb.Each(ctx, db, func(r row) { found[r.Digest] = r.Candidate },
		`SELECT digest, candidate FROM forgotten WHERE digest IN (?)`, digests)
	return found, err
}
