package forgotten

import (
	"context"
	"errors"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Without empties every forgotten id and address in a copy of subjects, unless a new member has taken it.
func Without(ctx context.Context, db *sqldb.DB, subjects []scout.Subject) ([]scout.Subject, error) {
	found, err := New(db).Find(ctx, subjects)
	if err != nil {
		return nil, err
	}
	subjects = slices.Clone(subjects)
	for i, hashes := range found {
		subjects[i] = hashes.Without(subjects[i])
	}
	return subjects, nil
}

// Without empties the subject's names whose hashes stand.
func (h Hashes) Without(who scout.Subject) scout.Subject {
	if h.ID.Stands() {
		who.CandidateID = ""
	}
	if h.Address.Stands() {
		who.Address = ""
	}
	return who
}

// Remaining applies Without to the subject of someone's choice, and reports whether that leaves anyone. A process
// that lacks the key gets the subject back, because it is worse to lose a refusal than to store a name again.
func Remaining(ctx context.Context, db *sqldb.DB, who scout.Subject) (_ scout.Subject, anyone bool, err error) {
	left, err := WithoutIfKeyed(ctx, db, []scout.Subject{who})
	if err != nil {
		return who, false, err
	}
	return left[0], left[0] == who || left[0] != scout.Subject{}, nil
}

// WithoutIfKeyed is Without for work that must go on in a process that lacks the key. That gets the subjects back.
func WithoutIfKeyed(ctx context.Context, db *sqldb.DB, subjects []scout.Subject) ([]scout.Subject, error) {
	left, err := Without(ctx, db, subjects)
	if errors.Is(err, ErrNoKey) {
		return subjects, nil
	}
	return left, err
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
		left, anyone, err := Remaining(ctx, tx, *who)
		if err != nil || !anyone {
			return false, err
		}
		*who = left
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

// Drop returns the items that are not about a forgotten candidate.
func Drop[T any](ctx context.Context, db *sqldb.DB, items []T, numOf func(T) scout.CandidateNum) ([]T, error) {
	if len(items) == 0 {
		return nil, nil
	}
	nums := make([]scout.CandidateNum, len(items))
	for i, item := range items {
		nums[i] = numOf(item)
	}
	gone, err := sqldb.Select[scout.CandidateNum](ctx, db,
		`SELECT candidate FROM erasures WHERE candidate IN (?)`, nums)
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(gone, numOf(item)) }), err
}

// NumbersOf returns the candidate number that each forgotten id had. It leaves out the ids of members.
func NumbersOf(ctx context.Context, db *sqldb.DB, ids []string) (map[string]uint32, error) {
	subjects := make([]scout.Subject, len(ids))
	for i, id := range ids {
		subjects[i].CandidateID = id
	}
	found, err := New(db).Find(ctx, subjects)
	nums := map[string]uint32{}
	for i, hashes := range found {
		if hashes.ID.Stands() {
			nums[ids[i]] = hashes.ID.Candidate
		}
	}
	return nums, err
}
